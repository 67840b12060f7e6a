// What a frame costs when it brings a snapshot in which 4,000 bodies move, and draws them all.
// Usage: node clients/testing/run.js clients/web/sdk/test/states/frames.bench.ts
import { cpus } from "node:os";
import { quantile } from "../../src/time/pacing.js";
import { KINDS, measureFrames } from "./frame_cost.js";

const [BODIES, WARM_UP_FRAMES, FRAMES] = [4000, 100, 600];

const rows = KINDS.map((kind) => {
    const costs = measureFrames(kind, BODIES, WARM_UP_FRAMES + FRAMES).slice(WARM_UP_FRAMES);
    const ms = (pick: (cost: (typeof costs)[number]) => number, share: number) =>
        quantile(costs.map(pick), share).toFixed(3);
    const cpuMs = costs.reduce((sum, cost) => sum + cost.cpuMs, 0) / FRAMES;
    return [
        kind,
        ms((cost) => cost.decodeMs, 0.5),
        ms((cost) => cost.drawMs, 0.5),
        ms((cost) => cost.decodeMs + cost.drawMs, 0.5),
        ms((cost) => cost.decodeMs + cost.drawMs, 0.99),
        cpuMs.toFixed(3),
        String(
            quantile(
                costs.map((cost) => cost.heapBytes),
                0.5,
            ),
        ),
    ];
});

console.log(
    `The SDK with ${BODIES} moving bodies: Node ${process.version}, ${cpus()[0]?.model ?? ""}`,
);
console.log(`Medians of ${FRAMES} frames, in ms of wall time unless a column says otherwise.`);
const heads = ["stream", "decode", "draw", "both", "both, p99", "mean CPU", "heap bytes"];
for (const row of [heads, ...rows]) console.log(row.map((cell) => cell.padStart(12)).join(""));
