// A cluster as deploy/ sets it up, from the outside.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { openBrowser } from "../../clients/testing/browser";
import { setting } from "../../clients/testing/setting";
import { Tab } from "../../clients/web/viewer/test/page/tab";
import { ask, RINK, scratchPath, until } from "../e2e/operator";
import { ADDRESS, secretPath, startClusterNode, startProxy, startRedis, untilReady } from "./site";

// It is not persistent, so only a move can save it. The puck keeps any speed that it is given.
const SCENE = {
    gravity: [0, 0, 0],
    sleep: false,
    players: { grace: 300 },
    bodies: [{ name: "puck", shared: true, mass: 1, shapes: [{ sphere: { radius: 0.5 } }] }],
};

const cli = (...words: string[]) =>
    execFileSync(setting("ORRERY_TEST_CLI"), words, { encoding: "utf8" }).trim();
const tokenOf = (user: string) =>
    cli("token", "--secret-file", secretPath("token-secret"), "--user", user, "--role", "player");

const AS_BOB = ["--server", `${ADDRESS}:7400`, "--token", tokenOf("bob")];

/** A new Redis takes no rooms for as long as its first node's lease, so that one's is short. */
async function openCluster() {
    const first = await startClusterNode(0, ["--lease-ms", "300", "--room", `other=${RINK}`]);
    await until(async () => (await ask(first, "GET /readyz")).status === 200);
    await first.stop();
}

await test("a Chromium page plays through HAProxy with TLS and follows a migration", async (t) => {
    writeFileSync(scratchPath("rink.json"), JSON.stringify(SCENE));
    const flags = ["--room", `rink=${scratchPath("rink.json")}`];
    const running: { stop(): Promise<void> }[] = [];
    t.after(async () => {
        for (const each of running.reverse()) await each.stop();
    });
    running.push(await startRedis(scratchPath("redis")));
    await openCluster();
    const proxy = await startProxy(2);
    const browser = await openBrowser();
    running.push(proxy, { stop: () => browser.close() });
    // Alone at first, so that the room is its own.
    const owner = await startClusterNode(0, flags);
    running.push(owner);
    await untilReady(0);
    await until(() => cli(...AS_BOB, "rooms").includes("rink"));

    const tab = await Tab.open(browser, proxy.url, { ignoreHTTPSErrors: true });
    await tab.enter("rink", `&token=${tokenOf("ann")}`);
    const seat = await tab.page.evaluateHandle(() => orrery.room);
    const push = (linear: [number, number, number]) =>
        seat.evaluate(
            (room, linear) => room.command({ impulse: { body: "puck", linear } }),
            linear,
        );
    await push([1, 0, 0]);

    running.push(await startClusterNode(1, flags));
    await untilReady(0, 1);
    await owner.stop("SIGTERM");
    await push([0, 0, 2]);
    await tab.until(() => Number(orrery.room.body("puck")?.position[2]) > 0);

    // Each push counts once. `orrery` sees that through the same proxy, with no TLS.
    await untilReady(1);
    const watch = ["watch", "rink", "--json", "--count", "1", "--encoding", "plain"];
    const line = cli(...AS_BOB, ...watch);
    const { bodies } = JSON.parse(line) as { bodies: { velocity: number[] }[] };
    assert.deepEqual(bodies[0]?.velocity, [1, 0, 2]);

    assert(await seat.evaluate((room) => room === orrery.room && !room.closed));
    assert(tab.requests.includes(`${proxy.url.replace("https", "wss")}nodes/1/ws`));
    assert.deepEqual(tab.faults, []);
});
