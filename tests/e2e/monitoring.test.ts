// Health checks and metrics of the real server, from its start to its stop.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { WebSocket } from "ws";
import { startServer, type Server } from "../../clients/testing/server";
import { setting } from "../../clients/testing/setting";
import {
    ask,
    assertRefused,
    cli,
    openSocket,
    RINK,
    scratchPath,
    until,
    withServer,
    type Answer,
} from "./operator";

const FALLING = JSON.stringify({ bodies: [{ shapes: [{ sphere: { radius: 1 } }] }] });

/** Keyed by name and labels, as they are written. */
async function scrape(server: Server): Promise<Record<string, number>> {
    const { text } = await ask(server, "GET /metrics");
    const samples = [...text.matchAll(/^([^#\s]+) (\S+)$/gm)];
    return Object.fromEntries(samples.map(([, key = "", value]) => [key, Number(value)]));
}

async function findFreePort(): Promise<string> {
    const holder = createServer().listen(0, "127.0.0.1");
    await once(holder, "listening");
    const { port } = holder.address() as AddressInfo;
    await once(holder.close(), "close");
    return String(port);
}

await test("a server that is loading a scene is alive, and not ready", async () => {
    // A pipe holds the start up for as long as nothing is written to it.
    const pipe = scratchPath("scene");
    execFileSync("mkfifo", [pipe]);
    // The server prints its port only once it is ready.
    const port = await findFreePort();
    const early = { url: `http://127.0.0.1:${port}/` };
    const starting = startServer(["--room", `slow=${pipe}`, "--http-port", port]);
    const whileLoading = writeFile(
        pipe,
        (async function* () {
            assert.equal((await ask(early, "GET /healthz")).status, 200);
            for (const path of ["/readyz", "/api/rooms", "/"])
                assertRefused(await ask(early, `GET ${path}`), 503, "wrong_state", /starting/);
            yield FALLING;
        })(),
    );
    const [server] = await Promise.all([starting, whileLoading]);
    // The client may yet try a connection that was closed when the start ended.
    const ready = await ask(server, "GET /readyz").catch(() => undefined);
    assert.equal((ready ?? (await ask(server, "GET /readyz"))).text, "ok\n");
    await server.stop();
});

/** The stop waits a second for a client who does not close. Undefined if we were slower than that. */
async function askWhileStopping(paths: string[]): Promise<Answer[] | undefined> {
    const server = await startServer(["--threads", "1", "--room", `rink=${RINK}`]);
    const lingerer = await openSocket(server);
    await until(async () => (await scrape(server))['orrery_connections{transport="tcp"}'] === 1);
    const stopped = server.stop();
    await once(lingerer, "data");
    const asked = paths.map((path) => ask(server, `GET ${path}`));
    const answers = await Promise.all(asked).catch(() => undefined);
    lingerer.destroy();
    await stopped;
    return answers;
}

await test("a server that is stopping is alive, and not ready", async () => {
    let answers: Answer[] | undefined;
    for (let tries = 0; !answers && tries < 5; tries++)
        answers = await askWhileStopping(["/healthz", "/readyz", "/api/rooms"]);
    assert(answers, "the port never stayed open");
    const [alive, ...others] = answers;
    assert.equal(alive?.status, 200);
    for (const answer of others) assertRefused(answer, 503, "shutting_down");
});

await test("promtool accepts the metrics, the manual lists them, and clients add no series", () =>
    withServer([], async (server) => {
        const before = await scrape(server);
        await ask(server, "PUT /api/rooms/%22%7D", { body: FALLING });
        await ask(server, "GET /api/rooms/absent");
        await cli(server, "--user", "ann", "pause", "absent");
        assert.deepEqual(Object.keys(await scrape(server)), Object.keys(before));

        const { text, headers } = await ask(server, "GET /metrics");
        assert.match(headers.get("Content-Type") ?? "", /^text\/plain; version=0\.0\.4/);
        execFileSync(setting("ORRERY_TEST_PROMTOOL"), ["check", "metrics"], { input: text });
        const manual = readFileSync(
            join(setting("ORRERY_TEST_SOURCE_DIR"), "docs/http.md"),
            "utf8",
        );
        assert.deepEqual(
            text.match(/(?<=^# TYPE )\w+/gm)?.sort(),
            manual.match(/(?<=`)(orrery|process)_\w+(?=`)/g)?.sort(),
        );
    }));

await test("rooms, ticks and refusals show in the metrics", () =>
    withServer([], async (server) => {
        await ask(server, "PUT /api/rooms/falling", { body: FALLING });
        await ask(server, "PUT /api/rooms/still?paused=true", { body: FALLING });
        await until(
            async () => Number((await ask(server, "GET /api/rooms/falling")).json.tick) > 4,
        );
        await ask(server, "DELETE /api/rooms/falling");
        await ask(server, "DELETE /api/rooms/rink");
        await ask(server, "DELETE /api/rooms/rink");
        await ask(server, "GET /nothing");
        await cli(server, "close", "rink");
        await cli(server, "close", "rink");

        const now = await scrape(server);
        assert.equal(now['orrery_rooms{state="paused"}'], 1);
        assert.equal(now['orrery_rooms{state="running"}'], 0);
        assert.equal(now.orrery_rooms_opened_total, 3);
        assert.equal(now.orrery_bodies, 1);
        assert.equal(now['orrery_refusals_total{code="no_such_room"}'], 2);
        assert.equal(now['orrery_http_refusals_total{code="no_such_room"}'], 1);
        assert.equal(now['orrery_http_refusals_total{code="unsupported"}'], 1);
        for (const name of ["orrery_step_duration_seconds", "orrery_tick_lateness_seconds"]) {
            const keys = Object.keys(now).filter((key) => key.startsWith(`${name}_bucket`));
            const counts = keys.map((key) => Number(now[key]));
            assert.deepEqual(
                counts,
                [...counts].sort((a, b) => a - b),
            );
            assert.equal(counts.at(-1), now[`${name}_count`]);
            assert(Number(now[`${name}_count`]) > 4 && Number(now[`${name}_sum`]) > 0);
        }
    }));

await test("connections and bytes are counted as the clients count them", () =>
    withServer([], async (server) => {
        const socket = await openSocket(server);
        const page = new WebSocket(server.socketUrl);
        await once(page, "open");
        const connections = async () => {
            const now = await scrape(server);
            return ["tcp", "websocket"].map((by) => now[`orrery_connections{transport="${by}"}`]);
        };
        await until(async () => String(await connections()) === "1,1");

        // A message of three bytes that cannot be decoded.
        await once(socket.end(Buffer.from([3, 255, 255, 255])).resume(), "close");
        await until(async () => String(await connections()) === "0,1");
        page.close();
        await until(async () => String(await connections()) === "0,0");

        const now = await scrape(server);
        assert.equal(now['orrery_sockets_accepted_total{listener="tcp"}'], 1);
        assert.equal(now['orrery_received_bytes_total{listener="tcp"}'], 4);
        assert.equal(now['orrery_sent_bytes_total{listener="tcp"}'], socket.bytesRead);
        assert.equal(now['orrery_goodbyes_total{code="protocol"}'], 1);
        assert(Number(now['orrery_sent_bytes_total{listener="http"}']) > 0);
    }));
