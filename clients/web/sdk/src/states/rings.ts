// A pool of short rings of poses, and the poses in between.
import { grown } from "./arrays.js";

/** A position and a rotation. */
export const POSE_SIZE = 7;

/** Above this, the chord between two rotations is within 0.002 degrees of their arc. */
const SMALL_ARC_COSINE = 0.995;

export interface PoseColumns {
    readonly positions: Float32Array;
    readonly rotations: Float32Array;
}

export function packPose(from: PoseColumns, slot: number, to: Float32Array, row: number): void {
    const at = POSE_SIZE * row;
    for (let i = 0; i < 3; i++) to[at + i] = from.positions[3 * slot + i] ?? 0;
    for (let i = 0; i < 4; i++) to[at + 3 + i] = from.rotations[4 * slot + i] ?? 0;
}

export function unpackPose(from: Float32Array, row: number, to: PoseColumns, slot: number): void {
    const at = POSE_SIZE * row;
    for (let i = 0; i < 3; i++) to.positions[3 * slot + i] = from[at + i] ?? 0;
    for (let i = 0; i < 4; i++) to.rotations[4 * slot + i] = from[at + 3 + i] ?? 0;
}

/** A sample is a row of `poses`, with the ticks at which the move to there began and ended. */
export class Rings {
    poses = new Float32Array(0);
    began = new Float64Array(0);
    ended = new Float64Array(0);
    /** How far `blend` goes. As an argument, a fraction would be allocated at each call. */
    part = 0;

    private heads = new Int32Array(0);
    private counts = new Int32Array(0);
    private free = new Int32Array(0);
    private freeCount = 0;
    private ringCount = 0;

    /** `depth` is the samples in a ring: 2 or more. */
    constructor(private readonly depth: number) {}

    /** Returns an empty ring. */
    take(): number {
        const ring = this.freeCount > 0 ? (this.free[--this.freeCount] ?? 0) : this.newRing();
        this.heads[ring] = 0;
        this.counts[ring] = 0;
        return ring;
    }

    release(ring: number): void {
        this.free[this.freeCount++] = ring;
    }

    count(ring: number): number {
        return this.counts[ring] ?? 0;
    }

    /** The row of a sample. The newest has age 0. */
    row(ring: number, age: number): number {
        const place = (this.heads[ring] ?? 0) - age;
        return ring * this.depth + (place < 0 ? place + this.depth : place);
    }

    /** Returns the row of a new sample, which may replace the oldest. */
    push(ring: number): number {
        const next = (this.heads[ring] ?? 0) + 1;
        this.heads[ring] = next < this.depth ? next : 0;
        this.counts[ring] = Math.min(this.count(ring) + 1, this.depth);
        return this.row(ring, 0);
    }

    /** Goes `part` of the way from one row to another, on the straight line and the shorter arc. */
    blend(fromRow: number, toRow: number, out: PoseColumns, slot: number): void {
        const { poses, part } = this;
        const from = POSE_SIZE * fromRow;
        const to = POSE_SIZE * toRow;
        for (let i = 0; i < 3; i++) {
            const start = poses[from + i] ?? 0;
            out.positions[3 * slot + i] = start + part * ((poses[to + i] ?? 0) - start);
        }
        let cosine = 0;
        for (let i = 3; i < POSE_SIZE; i++) cosine += (poses[from + i] ?? 0) * (poses[to + i] ?? 0);
        let fromWeight = 1 - part;
        let toWeight = part;
        if (Math.abs(cosine) < SMALL_ARC_COSINE) {
            const arc = Math.acos(Math.abs(cosine));
            fromWeight = Math.sin(fromWeight * arc);
            toWeight = Math.sin(toWeight * arc);
        }
        if (cosine < 0) toWeight = -toWeight;
        const x = fromWeight * (poses[from + 3] ?? 0) + toWeight * (poses[to + 3] ?? 0);
        const y = fromWeight * (poses[from + 4] ?? 0) + toWeight * (poses[to + 4] ?? 0);
        const z = fromWeight * (poses[from + 5] ?? 0) + toWeight * (poses[to + 5] ?? 0);
        const w = fromWeight * (poses[from + 6] ?? 0) + toWeight * (poses[to + 6] ?? 0);
        const squares = x * x + y * y + z * z + w * w;
        const scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
        out.rotations[4 * slot] = x * scale;
        out.rotations[4 * slot + 1] = y * scale;
        out.rotations[4 * slot + 2] = z * scale;
        out.rotations[4 * slot + 3] = squares > 0 ? w * scale : 1;
    }

    private newRing(): number {
        const count = ++this.ringCount;
        this.poses = grown(this.poses, count * this.depth * POSE_SIZE);
        this.began = grown(this.began, count * this.depth);
        this.ended = grown(this.ended, count * this.depth);
        this.heads = grown(this.heads, count);
        this.counts = grown(this.counts, count);
        this.free = grown(this.free, count);
        return count - 1;
    }
}
