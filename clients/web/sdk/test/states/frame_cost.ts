// Measures frames that each bring a snapshot of a busy room, and draw between two earlier ones.
import assert from "node:assert/strict";
import { getHeapStatistics } from "node:v8";
import type { Snapshot } from "../../src/generated/orrery/v1/snapshot_pb.js";
import { States } from "../../src/states/states.js";
import { Tracker } from "../../src/time/tracker.js";
import { plainBytes } from "./plain_bytes.js";
import { DEFAULT_PRECISION, writtenByC } from "./streams.js";

export const KINDS = ["compact", "plain"] as const;
const ROOM = { tickRate: 60, snapshotRate: 30, unitsPerMetre: 1, precision: DEFAULT_PRECISION };
/** Encoding is slow, and any floats cost the same to read, so these few are used in turn. */
const PLAIN_SNAPSHOTS = 8;

export interface FrameCost {
    decodeMs: number;
    drawMs: number;
    /** Of all the process's threads. */
    cpuMs: number;
    /** With what the measuring takes. It is below 0 if garbage was collected. */
    heapBytes: number;
}

function asPlain(stream: Snapshot[]): Uint8Array[] {
    const states = new States(ROOM, 2);
    return stream.map((snapshot) => {
        states.apply(snapshot, undefined, snapshot.compact);
        const ids = states.latest.ids();
        const positions = [...states.latest.positions.subarray(0, 3 * ids.length)];
        const rotations = [...states.latest.rotations.subarray(0, 4 * ids.length)];
        return plainBytes({ ids, positions, rotations });
    });
}

export function measureFrames(
    kind: (typeof KINDS)[number],
    bodies: number,
    count: number,
): FrameCost[] {
    const stream = writtenByC("busy", 0, bodies, count);
    const plains = kind === "plain" ? asPlain(stream.slice(0, PLAIN_SNAPSHOTS)) : [];
    const join = { tick: 0, paused: false, sentMs: 0, receivedMs: 0 };
    const tracker = new Tracker({
        ...ROOM,
        ...join,
        gravity: [0, -9.81, 0],
        interpolationDelayMs: undefined,
    });
    return stream.map((snapshot, i) => {
        const nowMs = (Number(snapshot.tick) * 1000) / ROOM.tickRate;
        const plain = plains[i % PLAIN_SNAPSHOTS];
        const [heapBefore, cpuBefore] = [getHeapStatistics().used_heap_size, process.cpuUsage()];
        const beganMs = performance.now();
        tracker.apply(snapshot, plain, plain ? undefined : snapshot.compact, nowMs);
        const decodedMs = performance.now();
        const { tick } = tracker.frame(nowMs);
        const drawnMs = performance.now();
        const { user, system } = process.cpuUsage(cpuBefore);
        const heapBytes = getHeapStatistics().used_heap_size - heapBefore;
        assert(i === 0 || tick < snapshot.tick, "nothing was interpolated");
        const cpuMs = (user + system) / 1000;
        return { decodeMs: decodedMs - beganMs, drawMs: drawnMs - decodedMs, cpuMs, heapBytes };
    });
}
