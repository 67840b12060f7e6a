// What the soak measures of a process, and when that counts as flat.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/**
 * How far each may rise. What is allocated shows a leak most sharply: resident memory also follows
 * the highest peak so far of each thread's heap. A relief thread starts when a busy machine
 * first needs it, and stays.
 */
export const ALLOWED_RISE = {
    allocatedKiB: 384,
    residentKiB: 1024,
    descriptors: 2,
    threads: 2,
    dataKiB: 1024,
};

export type Gauge = keyof typeof ALLOWED_RISE;
export type Sample = Record<Gauge, number>;

/** `heapFile` is that of heap_probe.c. */
export function takeSample(pid: number, dataFolder: string, heapFile: string): Sample {
    // The count in `status` is only approximate.
    const memory = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
    const sizes = readdirSync(dataFolder).map((name) => statSync(join(dataFolder, name)).size);
    return {
        allocatedKiB: Number(readFileSync(heapFile).readBigUInt64LE() / 1024n),
        residentKiB: Number(/^Rss: +(\d+)/m.exec(memory)?.[1]),
        descriptors: readdirSync(`/proc/${pid}/fd`).length,
        threads: readdirSync(`/proc/${pid}/task`).length,
        dataKiB: Math.round(sizes.reduce((sum, size) => sum + size, 0) / 1024),
    };
}

/** The value that nine in ten samples reach. A leak raises it, and a busy moment does not. */
export function baseline(samples: Sample[], gauge: Gauge): number {
    const sorted = samples.map((sample) => sample[gauge]).sort((a, b) => a - b);
    const value = sorted[Math.floor(sorted.length / 10)];
    assert(value !== undefined, "there are too few samples");
    return value;
}

export interface Verdict {
    gauge: Gauge;
    early: number;
    late: number;
    isFlat: boolean;
}

/** The first third is warm-up. Compares the baselines of the first and the last fifth of the rest. */
export function judge(samples: Sample[]): Verdict[] {
    const warm = samples.slice(Math.floor(samples.length / 3));
    const fifth = Math.floor(warm.length / 5);
    return (Object.keys(ALLOWED_RISE) as Gauge[]).map((gauge) => {
        const early = baseline(warm.slice(0, fifth), gauge);
        const late = baseline(warm.slice(-fifth), gauge);
        return { gauge, early, late, isFlat: late - early <= ALLOWED_RISE[gauge] };
    });
}
