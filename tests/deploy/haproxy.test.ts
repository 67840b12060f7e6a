// deploy/haproxy/haproxy.cfg in front of separate servers, which their rooms' names tell apart.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage } from "node:http";
import { get } from "node:https";
import { connect as connectPlainly, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { connect as connectTls } from "node:tls";
import { WebSocket } from "ws";
import { RINK, until } from "../e2e/operator";
import {
    ADDRESS,
    checkout,
    placeOf,
    proxyVariables,
    secret,
    startNode,
    startProxy,
    untilReady,
    type Proxy,
} from "./site";

const TRUST = { ca: secret("tls.crt"), servername: "localhost" };
// ClientMessage{hello: {version: 1}}, and ClientMessage{sequence: 1, list_rooms: {}}.
const REQUESTS = [Buffer.of(0x12, 2, 0x08, 1), Buffer.of(0x08, 1, 0x32, 0)];

const roomIn = (answer: string) => /room-\d/.exec(answer)?.[0];
const openTls = (port: number) => connectTls({ host: ADDRESS, port, ...TRUST });
const openPlain = (port: number) => connectPlainly({ host: ADDRESS, port });

/** The room of the server that a socket leads to, or "nothing" if it closes first. */
function askOverTcp(socket: Socket, requests = REQUESTS): Promise<string> {
    return new Promise<string>((resolve) => {
        let answer = "";
        socket.write(Buffer.concat(requests.flatMap((each) => [Buffer.of(each.length), each])));
        socket.on("data", (bytes) => {
            const room = roomIn((answer += bytes.toString("latin1")));
            if (room) resolve(room);
        });
        socket.on("error", () => undefined);
        socket.on("close", () => {
            resolve("nothing");
        });
    }).finally(() => socket.destroy());
}

/** With the Origin of the viewer's page, which passes only if Host has come through unchanged. */
function askOverWebSocket(proxy: Proxy, path: string): Promise<string> {
    const url = new URL(path, proxy.url);
    const socket = new WebSocket(url, { ...TRUST, family: 4, origin: url.origin });
    return new Promise<string>((resolve, reject) => {
        socket.on("open", () => {
            for (const request of REQUESTS) socket.send(request);
        });
        socket.on("message", (bytes: Buffer) => {
            const room = roomIn(bytes.toString("latin1"));
            if (room) resolve(room);
        });
        socket.on("error", reject);
    }).finally(() => {
        socket.terminate();
    });
}

/** `path` is sent as it is written. */
async function fetchFrom(proxy: Proxy, path: string) {
    // Given the URL too, Node 18 takes the path from that.
    const { hostname, port } = new URL(proxy.url);
    const request = get({ ...TRUST, hostname, port, family: 4, agent: false, path });
    const [answer] = (await once(request, "response")) as [IncomingMessage];
    return { status: answer.statusCode, body: await text(answer) };
}

async function addNode(t: TestContext, index: number, variables = {}) {
    const node = await startNode(index, ["--room", `room-${index}=${RINK}`], variables);
    t.after(() => node.stop());
}

async function addProxy(t: TestContext, nodeCount: number, variables = {}) {
    const proxy = await startProxy(nodeCount, variables);
    t.after(() => proxy.stop());
    return proxy;
}

await test("HAProxy has no warning for any number of nodes", () => {
    for (const nodeCount of [1, 2, 3, 4]) {
        const env = { ...process.env, ...proxyVariables(nodeCount) };
        execFileSync("haproxy", ["-c", "-dW", "-f", checkout("deploy/haproxy/haproxy.cfg")], {
            env,
        });
    }
});

await test("each node has a route of its own, and no other route passes for one", async (t) => {
    const nodes = [0, 1, 2, 3];
    for (const index of nodes) await addNode(t, index);
    const proxy = await addProxy(t, nodes.length);
    for (const index of [...nodes, 3, 1, 1]) {
        assert.equal(await askOverTcp(openTls(7410 + index)), `room-${index}`);
        assert.equal(await askOverTcp(openPlain(7410 + index)), `room-${index}`);
        assert.equal(await askOverWebSocket(proxy, `/nodes/${index}/ws`), `room-${index}`);
    }
    assert.equal(await askOverTcp(openTls(7414)), "nothing");
    assert.equal(await askOverTcp(openPlain(7414)), "nothing");
    await assert.rejects(askOverWebSocket(proxy, "/nodes/4/ws"), /404/);
});

await test("a node that is not ready keeps its own routes, and gets nobody else", async (t) => {
    await addNode(t, 0);
    // Node 1's HTTP port answers every request as /readyz does in a drain.
    await addNode(t, 1, { ORRERY_HTTP_PORT: "0" });
    const draining = createHttpServer(({ url = "" }, answer) => {
        answer.writeHead(503).end(`draining at ${url}`);
    });
    await once(draining.listen(placeOf(1).http, ADDRESS), "listening");
    t.after(() => draining.close());
    const proxy = await addProxy(t, 2);
    await untilReady(0);

    assert.equal(await askOverTcp(openTls(7411)), "room-1");
    assert.equal(await askOverTcp(openPlain(7411)), "room-1");
    assert.equal((await fetchFrom(proxy, "/nodes/1/ws")).body, "draining at /ws");
    for (let turn = 0; turn < 4; turn++) {
        assert.equal(await askOverTcp(openTls(7400)), "room-0");
        assert.equal(await askOverWebSocket(proxy, "/ws"), "room-0");
    }
});

await test("the route of a node that is gone leads to no other", async (t) => {
    await addNode(t, 0);
    const proxy = await addProxy(t, 2);
    const [overTcp, overHttp] = await Promise.all([
        askOverTcp(openTls(7411)),
        fetchFrom(proxy, "/nodes/1/ws"),
    ]);
    assert.deepEqual([overTcp, overHttp.status], ["nothing", 503]);
});

await test("the viewer and the API are public, and metrics and health checks are not", async (t) => {
    await addNode(t, 0);
    const proxy = await addProxy(t, 1);
    await untilReady(0);
    const { body: page } = await fetchFrom(proxy, "/");
    const files = page.match(/(?<=(?:src|href)=")[\w./-]+\.\w+(?=")/g);
    assert(files, "the page names no file");
    for (const file of [...files, "orrery.js", "api/rooms", "api/rooms/room-0"]) {
        const { pathname } = new URL(file, proxy.url);
        assert.equal((await fetchFrom(proxy, pathname)).status, 200, file);
    }
    for (const path of [
        ...["/metrics", "/metrics?a.js", "//metrics", "/%6detrics", "/api/../metrics"],
        ...["/nodes/0/metrics", "/nodes/0/ws/../../../metrics", `${proxy.url}metrics`],
        ...["/healthz", "/readyz"],
    ])
        assert.equal((await fetchFrom(proxy, path)).status, 404, path);
});

await test("only the listed networks may do without TLS", async (t) => {
    await addNode(t, 0);
    await addProxy(t, 1, { PROXY_PLAIN_FROM: `127.0.0.2 ${ADDRESS}/32` });
    await untilReady(0);
    for (const port of [7400, 7410]) {
        const openListed = () => connectPlainly({ host: ADDRESS, port, localAddress: ADDRESS });
        assert.equal(await askOverTcp(openPlain(port)), "nothing");
        assert.equal(await askOverTcp(openTls(port)), "room-0");
        assert.equal(await askOverTcp(openListed()), "room-0");
    }
});

await test("a hello of 22 bytes, which starts as TLS does, is not taken for it", async (t) => {
    await addNode(t, 0);
    await addProxy(t, 1);
    const hello = Buffer.concat([Buffer.of(0x12, 20, 0x08, 1, 0x1a, 16), Buffer.alloc(16, "a")]);
    assert.equal(await askOverTcp(openPlain(7410), [hello, ...REQUESTS.slice(1)]), "room-0");
});

await test("one address has only so many connections, over all ports", async (t) => {
    // The held connections say no hello.
    await addNode(t, 0, { ORRERY_HANDSHAKE_TIMEOUT_MS: "300000" });
    const proxy = await addProxy(t, 1, { PROXY_MAX_ADDRESS_CONNECTIONS: "2" });
    const held = [openTls(7410), openTls(7410)];
    t.after(() => {
        for (const socket of held) socket.destroy();
    });
    await Promise.all(held.map((socket) => once(socket, "secureConnect")));
    assert.equal(await askOverTcp(openTls(7410)), "nothing");
    await assert.rejects(fetchFrom(proxy, "/"));
    held.pop()?.end();
    await until(async () => (await askOverTcp(openTls(7410))) === "room-0");
});
