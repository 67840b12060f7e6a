// deploy/prometheus, against promtool, the programs that it watches, and the manual.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { startServer } from "../../clients/testing/server";
import { ask, scratchPath } from "../e2e/operator";
import { checkout, proxyMetrics, startClusterNode, startProxy, startRedis } from "./site";

const read = (path: string) => readFileSync(checkout(path), "utf8");
const RULES = read("deploy/prometheus/alerts.yml");

await test("promtool accepts the configuration, and the alerts fire when they should", () => {
    execFileSync("promtool", ["check", "config", checkout("deploy/prometheus/prometheus.yml")]);
    execFileSync("promtool", ["test", "rules", checkout("tests/deploy/alerts_test.yml")]);
});

await test("each alert is tested as it fires, and is in the manual", () => {
    const namesIn = (text: string, pattern: RegExp) => [...new Set(text.match(pattern))].sort();
    const alerts = namesIn(RULES, /(?<=alert: )\w+/g);
    assert(alerts.length > 0);
    assert.deepEqual(
        namesIn(read("tests/deploy/alerts_test.yml"), /(?<=alertname: )\w+$/gm),
        alerts,
    );
    assert.deepEqual(namesIn(read("docs/operations.md"), /(?<=`)Orrery[A-Z]\w+/g), alerts);
});

await test("a node, a relay or HAProxy has each series that an alert names", async () => {
    const redis = await startRedis(scratchPath("redis"));
    const node = await startClusterNode(0, []);
    const relay = await startServer(["relay", "--origin", node.address]);
    const proxy = await startProxy(1);
    const scrapes = [
        (await ask(node, "GET /metrics")).text,
        (await ask(relay, "GET /metrics")).text,
    ];
    const series = [...scrapes, await proxyMetrics()].join("").split("\n");
    for (const each of [proxy, relay, node, redis]) await each.stop();

    const selectors = RULES.match(/\b(orrery|haproxy)_\w+(\{[^}]*\})?/g);
    assert(selectors);
    const isMissing = (selector: string) =>
        !series.some((line) => line.startsWith(`${selector} `) || line.startsWith(`${selector}{`));
    assert.deepEqual(selectors.filter(isMissing), []);
});
