// The JSON API of the real server, compared with what the protocol does for the same token.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
    ask,
    assertRefused,
    cli,
    RINK,
    scratchPath,
    until,
    withServer,
    type Answer,
} from "./operator";

const body = readFileSync(RINK, "utf8");
const SECRET = "0123456789abcdef0123456789abcdef";
writeFileSync(scratchPath("secret"), SECRET);
const WITH_SECRET = ["--secret-file", scratchPath("secret")];

function sign(claims: object, secret = SECRET): string {
    const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const exp = Math.floor(Date.now() / 1000) + 3600;
    const signed = `${encode({ alg: "HS256" })}.${encode({ sub: "ann", exp, ...claims })}`;
    return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

const namesIn = ({ json }: Answer) => (json.rooms as { name: string }[]).map(({ name }) => name);

await test("a room that is made over HTTP is there on TCP, until it is deleted", () =>
    withServer(["--template", `game=${RINK}`], async (server) => {
        const made = await ask(server, "PUT /api/rooms/new?paused=true", { body });
        assert.deepEqual([made.status, made.json], [201, { room: "new", warnings: [] }]);
        assert((await cli(server, "step", "new")).ok);
        const { name, state, tick, bodies } = (await ask(server, "GET /api/rooms/new")).json;
        assert.deepEqual([name, state, tick, bodies], ["new", "paused", 1, 2]);
        const list = await ask(server, "GET /api/rooms");
        assert.deepEqual([namesIn(list), list.json.templates], [["new", "rink"], ["game"]]);
        assertRefused(await ask(server, "PUT /api/rooms/new", { body }), 409, "name_taken");

        assert.equal((await ask(server, "DELETE /api/rooms/new")).status, 204);
        assertRefused(await ask(server, "GET /api/rooms/new"), 404, "no_such_room");
        assertRefused(await ask(server, "DELETE /api/rooms/new"), 404, "no_such_room");
        assert.match((await cli(server, "step", "new")).text, /no such room/);
    }));

await test("a name is kept byte for byte, and a bad one is refused", () =>
    withServer([], async (server) => {
        for (const name of ['<b>"é"</b>\\', "a/b?c=%2F+ #", "x".repeat(128)]) {
            const path = `/api/rooms/${encodeURIComponent(name)}`;
            assert.equal((await ask(server, `PUT ${path}`, { body })).json.room, name);
            assert.equal((await ask(server, `GET ${path}`)).json.name, name);
            assert((await cli(server, "close", name)).ok);
        }
        for (const name of ["a%0Ab", "%FF", "x".repeat(129)])
            for (const method of ["GET", "PUT", "DELETE"])
                assertRefused(await ask(server, `${method} /api/rooms/${name}`), 400, "invalid");
        assertRefused(await ask(server, "PUT /api/rooms/a?pause=1"), 400, "invalid", /paused=true/);
    }));

await test("a scene is read as a file is, and a refusal names the place", () =>
    withServer([], async (server) => {
        const put = (scene: string) => ask(server, "PUT /api/rooms/new", { body: scene });
        const shaped = (shape: object) => JSON.stringify({ bodies: [{ shapes: [shape] }] });
        const place = /bodies\[0\]\.shapes\[0\]\.sphere\.radius/;
        assertRefused(await put(shaped({ sphere: { radius: -1 } })), 422, "invalid", place);
        assertRefused(await put('{\n"bodies": [}'), 422, "invalid", /2:\d+|line 2/);
        assertRefused(await put(""), 422, "invalid");
        assertRefused(await put(body.replace('"ice"', '"crate"')), 422, "name_taken");

        // A script that is on the server's disk, but that the operator has not loaded.
        writeFileSync(scratchPath("rules.lua"), "");
        assert.equal((await put(JSON.stringify({ rules: scratchPath("rules.lua") }))).status, 422);

        const vertices = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
        const mesh = { vertices, indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] };
        const made = await put(`\uFEFF${shaped({ mesh })}\r\n`);
        assert.equal(made.status, 201);
        assert.match(String(made.json.warnings), /^bodies\[0\]\.shapes\[0\]\.mesh: .*convex hull/);
    }));

await test("a scene that comes zipped or in a form gets 415, and any other type is read", () =>
    withServer([], async ({ url }) => {
        const put = async (sent: RequestInit) =>
            (await fetch(`${url}api/rooms/new`, { method: "PUT", ...sent })).status;
        const form = new FormData();
        form.set("file", new Blob([body]));
        assert.equal(await put({ body: form }), 415);
        const zipped = Uint8Array.from(gzipSync(body));
        assert.equal(await put({ body: zipped, headers: { "Content-Encoding": "gzip" } }), 415);
        const headers = { "Content-Type": "application/x-www-form-urlencoded" };
        assert.equal(await put({ body, headers }), 201);
    }));

await test("of requests that race for one name, one wins", () =>
    withServer([], async (server) => {
        const race = async (line: string) => {
            const entrants = [1, 2, 3, 4].map(() => ask(server, line, { body: "{}" }));
            return (await Promise.all(entrants)).map(({ status }) => status).sort();
        };
        assert.deepEqual(await race("PUT /api/rooms/new"), [201, 409, 409, 409]);
        assert.deepEqual(await race("DELETE /api/rooms/new"), [204, 404, 404, 404]);
    }));

await test("a request is carried out even if its sender leaves before the answer", () =>
    withServer([], async (server) => {
        const sendAndLeave = async (line: string) => {
            const socket = connect(server.httpPort, "127.0.0.1");
            socket.end(`${line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{}`);
            await once(socket, "finish");
            socket.destroy();
        };
        const awaitStatus = (status: number) =>
            until(async () => (await ask(server, "GET /api/rooms/new")).status === status);
        await sendAndLeave("PUT /api/rooms/new");
        await awaitStatus(200);
        await sendAndLeave("DELETE /api/rooms/new");
        await awaitStatus(404);
        // The server must also stop cleanly with this one under way.
        await sendAndLeave("PUT /api/rooms/last");
    }));

await test("the limits on rooms and scenes hold, and a long list is whole", () =>
    withServer(["--max-rooms", "70", "--max-scene-bytes", "64KiB"], async (server) => {
        const large = { body: "{}".padEnd(65537) };
        assertRefused(await ask(server, "PUT /api/rooms/a", large), 413, "limit", /scene-bytes/);
        const names = Array.from({ length: 69 }, (_, i) => `a${String(i + 10)}`);
        for (const name of names) await ask(server, `PUT /api/rooms/${name}`, { body: "{}" });
        assertRefused(await ask(server, "PUT /api/rooms/b", { body }), 503, "limit", /max-rooms/);
        assert.deepEqual(namesIn(await ask(server, "GET /api/rooms")), [...names, "rink"]);
    }));

await test("a small scene that would take more than a room's memory to parse is refused", () =>
    withServer(["--max-room-bytes", "8MiB"], async (server) => {
        const put = (scene: string) => ask(server, "PUT /api/rooms/new", { body: scene });
        for (const item of ["{}", "[]", '""', "0"]) {
            const scene = `{"gravity": [${`${item},`.repeat(300_000)}]}`;
            assertRefused(await put(scene), 422, "limit", /to parse.*--max-room-bytes/);
        }
        assert.equal((await put(body.padEnd(1 << 20))).status, 201);
    }));

await test("a user who asks too often is refused, and others are not", () =>
    withServer(
        [...WITH_SECRET, "--max-command-rate", "1", "--max-command-burst", "3"],
        async (server) => {
            const list = (sub: string) =>
                ask(server, "GET /api/rooms", { token: sign({ sub, role: "player" }) });
            let granted = 0;
            let answer = await list("ann");
            for (; answer.status === 200 && granted < 100; granted++) answer = await list("ann");
            assertRefused(answer, 429, "rate_limited", /--max-command-rate/);
            assert(granted >= 3);
            assert.equal(answer.headers.get("Retry-After"), "1");
            assert.equal((await list("bob")).status, 200);
        },
    ));

await test("a missing, forged or expired token is refused on every route", () =>
    withServer(WITH_SECRET, async (server) => {
        const admin = { role: "admin" };
        const lines = ["GET", "PUT", "DELETE"].map((method) => `${method} /api/rooms/rink`);
        for (const line of ["GET /api/rooms", ...lines]) {
            const bare = await ask(server, `${line}?token=${sign(admin)}`);
            assertRefused(bare, 401, "unauthenticated");
            assert.equal(bare.headers.get("WWW-Authenticate"), 'Bearer realm="orrery"');
            for (const token of ["", "x", sign(admin, "other"), sign({ ...admin, exp: 1 })])
                assertRefused(await ask(server, line, { token }), 401, "unauthenticated");
        }
        assert.equal(
            (await ask(server, "GET /api/rooms/rink", { token: sign(admin) })).status,
            200,
        );
        for (const path of ["/healthz", "/readyz", "/metrics"])
            assert.equal((await ask(server, `GET ${path}`)).status, 200);
    }));

await test("a token allows over HTTP just what it allows over TCP", () =>
    withServer(WITH_SECRET, async (server) => {
        const cases = [
            { claims: { role: "spectator" }, sees: true, manages: false },
            { claims: { role: "player", rooms: ["rink", "new"] }, sees: true, manages: false },
            { claims: { role: "admin", rooms: [] }, sees: false, manages: false },
            { claims: { role: "admin", templates: ["game"] }, sees: false, manages: false },
            { claims: { role: "admin", rooms: ["new"] }, sees: false, manages: true },
            { claims: { role: "admin" }, sees: true, manages: true },
        ];
        for (const { claims, sees, manages } of cases) {
            const token = sign(claims);
            const overTcp = (...words: string[]) => cli(server, "--token", token, ...words);
            const overHttp = async (line: string) => (await ask(server, line, { token })).status;
            const listed = namesIn(await ask(server, "GET /api/rooms", { token }));
            assert.deepEqual(listed, sees ? ["rink"] : []);
            assert.equal((await overTcp("rooms")).text.includes("rink"), sees);
            assert.equal(await overHttp("GET /api/rooms/rink"), sees ? 200 : 403);
            if (!sees) assert.equal(await overHttp("GET /api/rooms/absent"), 403);
            if (!sees || !manages) assert.equal(await overHttp("DELETE /api/rooms/rink"), 403);

            const made = await ask(server, "PUT /api/rooms/new", { token, body });
            assert.equal(made.status, manages ? 201 : 403);
            assert.equal((await overTcp("close", "new")).ok, manages);
            const madeOverTcp = await overTcp("create", "new", RINK);
            assert.equal(madeOverTcp.ok, manages);
            if (!manages) assert(madeOverTcp.text.includes(String(made.json.message)));
            assert.equal(await overHttp("DELETE /api/rooms/new"), manages ? 204 : 403);
        }
    }));
