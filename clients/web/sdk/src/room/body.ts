// A body of the mirror: its description, and a view of its state in the tracker's arrays.
import { BodySchema, ShapeSchema } from "../generated/orrery/v1/body_pb.js";
import type * as pb from "../generated/orrery/v1/body_pb.js";
import type { Motion } from "../generated/scene.js";
import { toPlain } from "../mapping.js";
import type { Body, Frame, Pose, Quat, Shape, Vec3 } from "../things.js";
import type { Tracker } from "../time/tracker.js";

/** Where the states are. Both are replaced as time goes on. */
export interface States {
    tracker: Tracker;
    drawn: Frame | undefined;
    /** How many frames have been drawn. */
    frames: number;
}

function vectorAt(numbers: Float32Array, slot: number): Vec3 {
    const at = 3 * slot;
    return [numbers[at] ?? 0, numbers[at + 1] ?? 0, numbers[at + 2] ?? 0];
}

function rotationAt(numbers: Float32Array, slot: number): Quat {
    const at = 4 * slot;
    return [numbers[at] ?? 0, numbers[at + 1] ?? 0, numbers[at + 2] ?? 0, numbers[at + 3] ?? 1];
}

export function shapeOf(id: number, shape: pb.Shape): Shape {
    return { id, ...(toPlain(ShapeSchema, shape) as object) };
}

/** All but its shapes. */
export function descriptionOf(body: pb.Body): object {
    const description = toPlain(BodySchema, body) as { shapes?: unknown };
    delete description.shapes;
    return description;
}

export class MirrorBody implements Body {
    declare readonly name?: string;
    declare readonly motion: Motion;
    slot = -1;
    readonly #states: States;
    #description: object = {};
    /** No frame up to this one had it in this slot. */
    #placedAtFrame = 0;
    /** Where it was when it went. */
    #last: Pose | undefined;

    constructor(
        readonly id: number,
        public shapes: readonly Shape[],
        states: States,
    ) {
        this.#states = states;
    }

    get position(): Vec3 {
        return this.#last?.position ?? vectorAt(this.#states.tracker.latest.positions, this.slot);
    }

    get rotation(): Quat {
        return this.#last?.rotation ?? rotationAt(this.#states.tracker.latest.rotations, this.slot);
    }

    get velocity(): Vec3 {
        return vectorAt(this.#states.tracker.latest.velocities, this.slot);
    }

    get angularVelocity(): Vec3 {
        return vectorAt(this.#states.tracker.latest.angularVelocities, this.slot);
    }

    get awake(): boolean {
        return Boolean(this.#states.tracker.latest.awake[this.slot]);
    }

    get pose(): Pose {
        const { drawn, frames } = this.#states;
        if (!drawn || this.slot < 0 || frames === this.#placedAtFrame) {
            return { position: this.position, rotation: this.rotation };
        }
        return {
            position: vectorAt(drawn.positions, this.slot),
            rotation: rotationAt(drawn.rotations, this.slot),
        };
    }

    /** Replaces all but its shapes, and says whether that differs. */
    describe(description: object): boolean {
        if (JSON.stringify(description) === JSON.stringify(this.#description)) return false;
        for (const key of Object.keys(this.#description)) Reflect.deleteProperty(this, key);
        Object.assign(this, description);
        this.#description = description;
        return true;
    }

    place(): void {
        this.slot = this.#states.tracker.slotOf(this.id);
        this.#placedAtFrame = this.#states.frames;
    }

    retire(): void {
        this.#last = { position: this.position, rotation: this.rotation };
        this.slot = -1;
    }
}
