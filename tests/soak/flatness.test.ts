// The soak's criterion, on made-up runs of 30 minutes.
import assert from "node:assert/strict";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { scratchPath } from "../e2e/operator";
import { type Gauge, judge, type Sample, takeSample } from "./flatness";

const STEADY: Sample = {
    allocatedKiB: 6000,
    residentKiB: 24_000,
    descriptors: 40,
    threads: 9,
    dataKiB: 9000,
};

/** The gauges that are not flat, when `gauge` has `extra` added at each second. */
function risen(gauge: Gauge, extra: (second: number) => number): Gauge[] {
    const samples = Array.from({ length: 1800 }, (_, second) => ({
        ...STEADY,
        [gauge]: STEADY[gauge] + Math.floor(extra(second)),
    }));
    return judge(samples).flatMap((verdict) => (verdict.isFlat ? [] : [verdict.gauge]));
}

test("a slow leak of anything is not flat", () => {
    const leaks = {
        allocatedKiB: 0.5,
        residentKiB: 2.2,
        descriptors: 1 / 150,
        threads: 1 / 300,
        dataKiB: 1.2,
    };
    for (const [gauge, perSecond] of Object.entries(leaks) as [Gauge, number][]) {
        const found = risen(gauge, (second) => second * perSecond);
        assert.deepEqual(found, [gauge]);
    }
});

test("growth in the warm-up and a late busy spell are flat", () => {
    const warming = risen("residentKiB", (second) => 20 * Math.min(second, 600));
    const busy = risen("descriptors", (second) => (second > 1650 ? 100 : 0));
    assert.deepEqual([warming, busy], [[], []]);
});

test("too short a run has no verdict", () => {
    assert.throws(() => judge([STEADY, STEADY]), /too few samples/);
});

test("a sample shows the memory and the descriptors that a process has taken", () => {
    writeFileSync(scratchPath("heap"), BigUint64Array.of(3n << 20n));
    const measure = () => takeSample(process.pid, scratchPath(""), scratchPath("heap"));
    const before = measure();
    const [memory, file] = [Buffer.alloc(32 << 20, 1), openSync("/dev/null", "r")];
    const after = measure();
    closeSync(file);
    assert.equal(after.allocatedKiB, 3072);
    assert.equal(after.descriptors, before.descriptors + 1);
    assert(after.residentKiB - before.residentKiB > memory.length / 2048);
});
