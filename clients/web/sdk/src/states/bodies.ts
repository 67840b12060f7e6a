// Gives each body a slot, and holds the newest state of each in columns.
import { grown } from "./arrays.js";

export class BodyStates {
    positions = new Float32Array(0);
    rotations = new Float32Array(0);
    velocities = new Float32Array(0);
    angularVelocities = new Float32Array(0);
    awake = new Uint8Array(0);
    /** Every slot is below this. */
    slotCount = 0;

    private readonly slots = new Map<number, number>();
    private readonly free: number[] = [];

    /** -1 for a body that it does not hold. */
    slotOf(id: number): number {
        return this.slots.get(id) ?? -1;
    }

    ids(): number[] {
        return [...this.slots.keys()];
    }

    /** Returns the slot of a new body, which rests at the origin until it has a state. */
    add(id: number): number {
        const slot = this.free.pop() ?? this.newSlot();
        this.slots.set(id, slot);
        this.positions.fill(0, 3 * slot, 3 * slot + 3);
        this.rotations.fill(0, 4 * slot, 4 * slot + 3);
        this.rotations[4 * slot + 3] = 1;
        this.velocities.fill(0, 3 * slot, 3 * slot + 3);
        this.angularVelocities.fill(0, 3 * slot, 3 * slot + 3);
        this.awake[slot] = 0;
        return slot;
    }

    /** Returns the slot that it had, or -1. */
    remove(id: number): number {
        const slot = this.slotOf(id);
        if (this.slots.delete(id)) this.free.push(slot);
        return slot;
    }

    private newSlot(): number {
        const count = ++this.slotCount;
        this.positions = grown(this.positions, 3 * count);
        this.rotations = grown(this.rotations, 4 * count);
        this.velocities = grown(this.velocities, 3 * count);
        this.angularVelocities = grown(this.angularVelocities, 3 * count);
        this.awake = grown(this.awake, count);
        return count - 1;
    }
}
