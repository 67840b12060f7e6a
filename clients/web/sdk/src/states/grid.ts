// Turns the whole numbers of compact states into the room's units.
import type { Precision } from "../generated/orrery/v1/precision_pb.js";
import type { BodyStates } from "./bodies.js";
import type { CompactDecoder } from "./compact.js";

const ASLEEP = 4;

export class Grid {
    readonly positionStep: number = 0;
    private readonly rotationStep: number = 0;
    private readonly velocityStep: number = 0;
    private readonly spinStep: number = 0;

    constructor(precision: Precision) {
        const { position, rotationBits, velocity, angularVelocity } = precision;
        const hasSteps = [position, velocity, angularVelocity].every((x) => x > 0 && x < Infinity);
        if (!hasSteps || rotationBits < 4 || rotationBits > 24)
            throw new Error("the room's precision is out of range");
        this.positionStep = position;
        this.rotationStep = Math.SQRT1_2 / (2 ** (rotationBits - 1) - 1);
        this.velocityStep = velocity;
        this.spinStep = angularVelocity;
    }

    restore(from: CompactDecoder, slot: number, to: BodyStates): void {
        for (let axis = 0; axis < 3; axis++)
            to.positions[3 * slot + axis] = from.value(slot, axis) * this.positionStep;
        this.restoreRotation(from, slot, to.rotations);
        to.awake[slot] = from.form(slot) & ASLEEP ? 0 : 1;
        if (from.cellCount === 6) return;
        for (let axis = 0; axis < 3; axis++) {
            to.velocities[3 * slot + axis] = from.value(slot, 6 + axis) * this.velocityStep;
            to.angularVelocities[3 * slot + axis] = from.value(slot, 9 + axis) * this.spinStep;
        }
    }

    private restoreRotation(from: CompactDecoder, slot: number, rotations: Float32Array): void {
        const a = from.value(slot, 3) * this.rotationStep;
        const b = from.value(slot, 4) * this.rotationStep;
        const c = from.value(slot, 5) * this.rotationStep;
        const squares = a * a + b * b + c * c;
        const scale = squares > 1 ? 1 / Math.sqrt(squares) : 1;
        const largest = from.form(slot) & 3;
        rotations[4 * slot + (largest > 0 ? 0 : 1)] = a * scale;
        rotations[4 * slot + (largest > 1 ? 1 : 2)] = b * scale;
        rotations[4 * slot + (largest > 2 ? 2 : 3)] = c * scale;
        rotations[4 * slot + largest] = squares > 1 ? 0 : Math.sqrt(1 - squares);
    }
}
