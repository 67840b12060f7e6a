// Keeps each moving body's recent poses, and draws all bodies at a tick among them.
import { grown } from "./arrays.js";
import type { BodyStates } from "./bodies.js";
import { POSE_SIZE, Rings, packPose, unpackPose } from "./rings.js";

// What is known of a body's newest state.
const [HAS_STATE, AWAKE, COASTS] = [1, 2, 4] as const;
const NO_RING = -1;

/** A body that a budget holds back coasts for up to this many of its last gap. */
const COASTING_GAPS = 2;
/** A move at twice the speed of the one before, and this much more, is a teleport. */
const TELEPORT_M_S = 50;

/** A body has a ring only while it has a move left to draw, so one at rest costs next to nothing. */
export class History {
    /** The tick that was last drawn, and each slot's pose at it. */
    tick = 0;
    positions = new Float32Array(0);
    rotations = new Float32Array(0);

    private readonly rings: Rings;
    /** In units a tick, as are `speeds`. */
    private readonly teleportSpeed: number = 0;

    // By slot.
    private flags = new Uint8Array(0);
    private stateTicks = new Float64Array(0);
    private speeds = new Float32Array(0);
    private ringOf = new Int32Array(0);
    private restingPoses = new Float32Array(0);

    // Of the newest snapshot, the one before it, and the last before it that was not partial.
    private newestTick = 0;
    private previousTick = 0;
    private wholeTick = 0;
    private isCut = false;
    private isPartial = false;

    constructor(
        private readonly bodies: BodyStates,
        room: { tickRate: number; unitsPerMetre: number },
        samplesKept: number,
    ) {
        this.rings = new Rings(samplesKept);
        this.teleportSpeed = (TELEPORT_M_S * room.unitsPerMetre) / room.tickRate;
    }

    /** No motion leads up to a cut: each body jumps there. */
    beginSnapshot(tick: number, isPartial: boolean, isCut: boolean): void {
        if (tick < this.newestTick) throw new Error(`tick ${tick} follows tick ${this.newestTick}`);
        this.isCut = isCut;
        this.previousTick = this.newestTick;
        if (!this.isPartial) this.wholeTick = this.newestTick;
        this.newestTick = tick;
        this.isPartial = isPartial;
    }

    add(slot: number): void {
        const { slotCount } = this.bodies;
        this.positions = grown(this.positions, 3 * slotCount);
        this.rotations = grown(this.rotations, 4 * slotCount);
        this.flags = grown(this.flags, slotCount);
        this.stateTicks = grown(this.stateTicks, slotCount);
        this.speeds = grown(this.speeds, slotCount);
        this.ringOf = grown(this.ringOf, slotCount);
        this.restingPoses = grown(this.restingPoses, POSE_SIZE * slotCount);
        this.flags[slot] = 0;
        this.ringOf[slot] = NO_RING;
        this.settle(slot);
    }

    remove(slot: number): void {
        this.settle(slot);
    }

    /** The body has a new state in this snapshot. */
    record(slot: number): void {
        const awake = this.bodies.awake[slot] ? AWAKE : 0;
        let coasts = 0;
        if (!this.flags[slot]) {
            // It may have come at any speed, as a bullet does.
            this.speeds[slot] = awake ? Infinity : 0;
            this.settle(slot);
        } else if (this.recordMove(slot) && awake) {
            coasts = COASTS;
        }
        this.flags[slot] = HAS_STATE | awake | coasts;
        this.stateTicks[slot] = this.newestTick;
    }

    /** `tick` never goes back. */
    draw(tick: number): void {
        this.tick = tick;
        for (let slot = 0; slot < this.bodies.slotCount; slot++) {
            const ring = this.ringOf[slot] ?? NO_RING;
            if (ring !== NO_RING) this.drawMoving(slot, ring);
        }
    }

    /** Undoes what another has written over a body's pose. `draw` only writes those that move. */
    redraw(slot: number): void {
        if (this.ringOf[slot] === NO_RING) unpackPose(this.restingPoses, slot, this, slot);
    }

    private settle(slot: number): void {
        const ring = this.ringOf[slot] ?? NO_RING;
        if (ring !== NO_RING) this.rings.release(ring);
        this.ringOf[slot] = NO_RING;
        packPose(this.bodies, slot, this.restingPoses, slot);
        this.redraw(slot);
    }

    private ringFor(slot: number): number {
        const held = this.ringOf[slot] ?? NO_RING;
        if (held !== NO_RING) return held;
        const { rings } = this;
        const ring = (this.ringOf[slot] = rings.take());
        const row = rings.push(ring);
        for (let i = 0; i < POSE_SIZE; i++)
            rings.poses[POSE_SIZE * row + i] = this.restingPoses[POSE_SIZE * slot + i] ?? 0;
        return ring;
    }

    /** Returns whether the move spans snapshots that held the body back. */
    private recordMove(slot: number): boolean {
        const { rings, newestTick } = this;
        const ring = this.ringFor(slot);
        const before = rings.row(ring, 0);
        const row = rings.push(ring);
        packPose(this.bodies, slot, rings.poses, row);

        const stateTick = this.stateTicks[slot] ?? 0;
        const wasAwake = ((this.flags[slot] ?? 0) & AWAKE) !== 0;
        const began = wasAwake ? Math.max(stateTick, this.wholeTick) : this.previousTick;
        let squares = 0;
        for (let i = 0; i < 3; i++) {
            const from = rings.poses[POSE_SIZE * before + i] ?? 0;
            const moved = (rings.poses[POSE_SIZE * row + i] ?? 0) - from;
            squares += moved * moved;
        }
        const speed = newestTick > began ? Math.sqrt(squares) / (newestTick - began) : 0;
        const lastSpeed = wasAwake && began === stateTick ? (this.speeds[slot] ?? 0) : 0;
        const isTeleport = this.isCut || speed > 2 * lastSpeed + this.teleportSpeed;
        this.speeds[slot] = speed;
        rings.began[row] = isTeleport ? newestTick : began;
        rings.ended[row] = newestTick;
        return !isTeleport && began < this.previousTick;
    }

    private drawMoving(slot: number, ring: number): void {
        const { rings, tick } = this;
        let later = rings.row(ring, 0);
        if (tick >= (rings.ended[later] ?? 0)) {
            if (!((this.flags[slot] ?? 0) & COASTS && this.coast(slot, ring))) this.settle(slot);
            return;
        }
        for (let age = 1; age < rings.count(ring); age++) {
            const began = rings.began[later] ?? 0;
            const ended = rings.ended[later] ?? 0;
            if (tick >= ended) break;
            const earlier = rings.row(ring, age);
            if (tick > began) {
                rings.part = (tick - began) / (ended - began);
                rings.blend(earlier, later, this, slot);
                return;
            }
            later = earlier;
        }
        unpackPose(rings.poses, later, this, slot);
    }

    /** With no news for long it has stopped, and goes back. Returns false once it is there. */
    private coast(slot: number, ring: number): boolean {
        const { rings } = this;
        const newest = rings.row(ring, 0);
        const ended = rings.ended[newest] ?? 0;
        const gaps = (this.tick - ended) / (ended - (rings.began[newest] ?? 0));
        if (gaps >= 2 * COASTING_GAPS) return false;
        rings.part = 1 + Math.min(gaps, 2 * COASTING_GAPS - gaps);
        rings.blend(rings.row(ring, 1), newest, this, slot);
        return true;
    }
}
