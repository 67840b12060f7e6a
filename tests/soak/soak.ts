// Churns rooms, clients and bodies on a real server, and fails unless what it holds stays flat.
// `./dev soak` runs it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { setting } from "../../clients/testing/setting";
import { ask, scratchPath } from "../e2e/operator";
import { ALLOWED_RISE, baseline, type Gauge, judge, type Sample, takeSample } from "./flatness";
import { Residents } from "./residents";
import { hostRoom, playMatch, revisit } from "./rooms";
import { pick, Site } from "./site";
import { browse, stall, visit } from "./visits";

/** Far beyond the longest stay. A turn that takes longer has hung. */
const LONGEST_TURN_MS = 120_000;
const TOTALS =
    /^(process_cpu|orrery_(rooms_|goodbyes|snapshots|storage_(written|failures))).* [1-9]/;

const minutes = Number(setting("ORRERY_TEST_SOAK_MINUTES"));
assert(minutes > 0, "the soak's length is a number of minutes");
const heapFile = scratchPath("heap");
const site = await Site.open({
    LD_PRELOAD: setting("ORRERY_TEST_HEAP_PROBE"),
    HEAP_PROBE_FILE: heapFile,
    // What a thread's cache holds counts as allocated, and a quiet thread's takes long to fill.
    GLIBC_TUNABLES: "glibc.malloc.tcache_count=0",
});
const residents = new Residents(site);
await residents.moveIn();
const endMs = performance.now() + minutes * 60_000;

/** Starts a turn after each period, whether or not the last has ended. A failure ends the run. */
async function every(periodMs: number, act: (turn: number) => Promise<void> | void): Promise<void> {
    const underWay = new Set<Promise<void>>();
    for (let turn = 0; performance.now() < endMs; turn++) {
        const alarm = setTimeout(() => assert.fail(`${String(act)} hangs`), LONGEST_TURN_MS);
        const acting: Promise<void> = Promise.resolve(act(turn)).then(() => {
            clearTimeout(alarm);
            underWay.delete(acting);
        });
        underWay.add(acting);
        await sleep(periodMs);
    }
    await Promise.all(underWay);
}

const samples: Sample[] = [];
function sample(): void {
    samples.push(takeSample(site.server.pid, site.dataFolder, heapFile));
    if (samples.length % 60 !== 0) return;
    const gauges = Object.keys(ALLOWED_RISE) as Gauge[];
    const baselines = gauges.map((gauge) => `${gauge} ${baseline(samples.slice(-60), gauge)}`);
    console.log(`minute ${samples.length / 60}: ${baselines.join(", ")}`);
}

process.on("uncaughtExceptionMonitor", () => {
    console.error(`The end of the server's log:\n${site.server.log().slice(-2000)}`);
});
await Promise.all([
    every(1000, sample),
    every(40, (turn) => residents.replaceBody(turn)),
    every(250, (turn) => visit(site, turn, 1000)),
    every(3000, (turn) => stall(site, turn, pick([5000, 10_000, 35_000], turn))),
    every(400, (turn) => browse(site, turn)),
    every(1000, (turn) => hostRoom(site, turn, 2000)),
    every(3000, (turn) => playMatch(site, turn, 2000)),
    every(2000, (turn) => revisit(site, turn, 2000)),
]);
await residents.moveOut();
const metrics = (await ask(site.server, "GET /metrics")).text.split("\n");
await site.server.stop();

console.table(Object.fromEntries([...site.counts].sort()));
console.log(metrics.filter((line) => TOTALS.test(line)).join("\n"));
const { user, system } = process.cpuUsage();
console.log(`The clients took ${Math.round((user + system) / 1e6)} s of CPU.`);
const verdicts = judge(samples);
console.table(verdicts);
assert.deepEqual(site.server.log().match(/^\S+ error .*/gm), null, "the server has logged errors");
const risen = verdicts.filter(({ isFlat }) => !isFlat).map(({ gauge }) => gauge);
console.log(risen.length === 0 ? "All is flat." : `These have grown: ${risen.join(", ")}`);
process.exitCode = risen.length === 0 ? 0 : 1;
