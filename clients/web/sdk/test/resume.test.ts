// Lost connections, against the real server behind a relay.
import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, type ConnectOptions, type JoinOptions, type Scene } from "@orrery/client";
import { setting } from "../../../testing/setting";
import { advance, assertNear, ball, heard, refused, type Rig, run, test, until } from "./harness";

const PUSH = { impulse: { body: "ball", linear: [2, 0, 0] } };

/** Ann plays through a relay; the admin's link is sound. */
async function game(
    rig: Rig,
    given: { tcp?: boolean; scene?: Scene; connect?: ConnectOptions; join?: JoinOptions } = {},
) {
    const bodies = [ball("ball", [0, 0, 0]), ball("far", [0, 50, 0])];
    const { server, admin } = await rig.pausedRoom({ gravity: [0, 0, 0], bodies, ...given.scene });
    const tcpPort = Number(server.address.split(":")[1]);
    const relay = await rig.relay(given.tcp ? tcpPort : server.httpPort);
    const address = given.tcp ? `tcp://${relay.address}` : relay.url;
    const client = await rig.connect(address, { user: "ann", ...given.connect });
    const states: string[] = [];
    client.on("state", (state, cause) => states.push(cause ? `${state}: ${cause.code}` : state));
    const room = await client.join({ room: "test", ...given.join });
    const goDown = async () => {
        relay.refusing = true;
        relay.cut();
        await until(() => client.state !== "connected");
    };
    return { server, admin, relay, client, room, states, goDown };
}

for (const tcp of [false, true]) {
    test(`over ${tcp ? "TCP" : "WebSocket"}, a request applies once whichever half was lost`, async (rig) => {
        const { admin, relay, room, states, goDown } = await game(rig, { tcp });
        relay.lose("client");
        const replyLost = [room.command(PUSH), room.spawn(ball("new", [0, 9, 0]))];
        await until(() => admin.body("new"));
        relay.lose("server");
        const requestLost = room.command(PUSH);
        await goDown();
        const madeWhileDown = room.command(PUSH);
        await advance(admin, 1);
        relay.refusing = false;

        const replies = await Promise.all([...replyLost, requestLost, madeWhileDown]);
        assert.deepEqual(
            replies.map(({ tick }) => tick),
            [0, 0, 1, 1],
        );
        await advance(admin, 1, room);
        assertNear(admin.body("ball")?.velocity, [3, 0, 0], 1e-6);
        assert.equal(replies[1].id, room.body("new")?.id);
        assert.deepEqual(states, ["reconnecting: connection_lost", "connected"]);
    });
}

test("300 impulses through seeded cuts and losses add up exactly", async (rig) => {
    const { admin, relay, client, room } = await game(rig);
    let seed = 7;
    const random = (below: number) => (seed = (seed * 48271) % (2 ** 31 - 1)) % below;
    const nudge = { impulse: { body: "ball", linear: [0.25, 0, 0] } };
    const commands = [];
    for (let round = 0; round < 15; round++) {
        const attempts = relay.attempts;
        const lossAt = random(20);
        for (let i = 0; i < 20; i++) {
            if (i === lossAt) relay.lose(random(2) ? "client" : "server");
            commands.push(room.command(nudge));
            if (random(4) === 0) await admin.getGameState();
        }
        relay.cut();
        // Some cuts fall in the midst of a resume.
        const settles = random(2) === 0;
        await until(() => relay.attempts > attempts && (!settles || client.state === "connected"));
    }
    await Promise.all(commands);
    await advance(admin, 1, room);
    assert.equal(admin.body("ball")?.velocity[0], (300 * 0.25) / 2);
});

for (const role of ["player", "spectator"] as const) {
    test(`a ${role} who comes back hears only of what changed meanwhile`, async (rig) => {
        const { server, admin, relay, room, goDown } = await game(rig, { join: { role } });
        const kept = room.body("ball");
        const log: string[] = [];
        room.on("bodyAdded", ({ name }) => log.push(`+${String(name)}`));
        room.on("bodyChanged", ({ name }) => log.push(`~${String(name)}`));
        room.on("bodyRemoved", ({ name }) => log.push(`-${String(name)}`));
        room.on("gameState", (key) => log.push(key));
        room.on("playerJoined", ({ user }) => log.push(user));
        log.length = 0;
        await goDown();
        await admin.command({ remove: { body: "far" } });
        await admin.spawn(ball("new", [0, 9, 0]));
        await admin.command(PUSH);
        await admin.setGameState("score", 1);
        await rig.join(server.url, "bob");
        await advance(admin, 60);
        relay.refusing = false;
        await until(() => room.tick === 60);
        assert.deepEqual(log, ["bob", "-far", "+new", "score"]);
        assert.equal(room.body("ball"), kept);
        assertNear(kept?.position, [1, 0, 0], 0.002);
    });
}

test("a guest keeps their name, seat and latest interest", async (rig) => {
    const { admin, relay, client, room, goDown } = await game(rig, {
        connect: { user: undefined },
    });
    await room.setInterest({ point: [0, 50, 0], radius: 5 });
    const changes = heard(admin, "playerChanged");
    await goDown();
    await until(() => changes.length === 1);
    relay.refusing = false;
    await advance(admin, 1, room);
    await until(() => changes.length === 2);
    assert.deepEqual(
        changes.flat(),
        [true, false].map((away) => ({ user: room.user, away })),
    );
    assert.equal(client.user, room.user);
    assert.deepEqual([...room.bodies.keys()], [2]);
});

test("a link that goes silent is replaced while the server still holds it", async (rig) => {
    const { admin, relay, room, states } = await game(rig, { connect: { timeoutMs: 2000 } });
    relay.lose("client");
    await room.command(PUSH);
    await advance(admin, 1, room);
    assertNear(admin.body("ball")?.velocity, [1, 0, 0], 1e-6);
    assert.equal(states[0], "reconnecting: connection_lost");
});

test("once the grace is over the room closes, and only what was sent is in doubt", async (rig) => {
    const { admin, relay, client, room, goDown } = await game(rig, {
        scene: { players: { grace: 0.05 } },
    });
    const left = heard(admin, "playerLeft");
    relay.lose("client");
    const sent = refused(room.command(PUSH), "connection_lost", /may have applied/);
    await goDown();
    const unsent = refused(room.command(PUSH), "seat_lost");
    await until(() => left.length > 0);
    relay.refusing = false;
    await Promise.all([sent, unsent]);
    assert.equal(heard(room, "closed")[0]?.[0].code, "seat_lost");
    assert.equal((await client.join({ room: "test" })).bodies.size, 2);
});

test("a client gives up after reconnectForMs, and settles every promise", async (rig) => {
    const { relay, room, states, goDown } = await game(rig, { connect: { reconnectForMs: 100 } });
    relay.lose("server");
    const sent = refused(room.command(PUSH), "connection_lost");
    await goDown();
    await sent;
    assert.deepEqual(states, ["reconnecting: connection_lost", "closed: unreachable"]);
    assert(room.closed);
});

test("making a room is not repeated, and a room left while down is not rejoined", async (rig) => {
    const { relay, client, room, goDown } = await game(rig);
    relay.lose("server");
    const made = refused(client.createRoom("other", {}), "connection_lost");
    await goDown();
    await Promise.all([made, room.leave()]);
    relay.refusing = false;
    await refused(client.join({ room: "other" }), "no_such_room");
});

test("a spectator follows a room onto a restarted server", async (rig) => {
    const { server, admin, relay, room } = await game(rig, { join: { role: "spectator" } });
    await advance(admin, 30, room);
    const next = await rig.pausedRoom({ bodies: [ball("other", [1, 2, 3])] });
    relay.target = next.server.httpPort;
    await server.stop();
    await until(() => room.body("other"));
    assert.deepEqual([room.tick, room.bodies.size], [0, 1]);
    room.frame();
    assertNear(room.body("other")?.pose.position, [1, 2, 3], 0.002);
});

test("a player resumes in a persistent room that has lost its newest ticks", async (rig) => {
    const [data, copy] = [rig.folder(), join(rig.folder(), "copy")];
    const scene = { persistent: true, gravity: [0, 0, 0], bodies: [ball("ball", [0, 0, 0])] };
    const { server, admin } = await rig.pausedRoom(scene, "--data", data);
    const relay = await rig.relay(server.httpPort);
    const room = await rig.join(relay.url, "ann", { velocities: true });
    await room.command(PUSH);
    // To start again from this copy is as a crash before the next write.
    await run(setting("ORRERY_TEST_SERVER"), ["backup", "--data", data, copy]);
    const { id } = await admin.spawn(ball("lost", [0, 5, 0]));
    await advance(admin, 30, room);
    room.frame();
    relay.lose("client");
    const spawned = room.spawn(ball("mine", [0, 9, 0]));
    await until(() => admin.body("mine"));

    relay.target = (await rig.server("--data", copy)).httpPort;
    relay.cut();
    assert.equal((await spawned).id, id);
    await until(() => room.body("mine"));
    assert.deepEqual(
        [...room.bodies.values()].map(({ name }) => name),
        ["ball", "mine"],
    );
    assert.deepEqual([room.tick, room.frame().tick], [0, 0]);
    assertNear(room.body("ball")?.velocity, [1, 0, 0], 0.01);
    assertNear(room.body("ball")?.pose.position, [0, 0, 0], 0.002);
});

test("the first guests of a restarted server are not given an earlier guest's name", async (rig) => {
    const firstGuest = async () => (await rig.connect((await rig.server()).url)).user;
    // Two runs agree once in a million times.
    const names = await Promise.all([firstGuest(), firstGuest(), firstGuest()]);
    assert(new Set(names).size > 1, names.join());
});

test("a token function is asked for each connection, and a refused token is final", async (rig) => {
    const folder = rig.folder();
    const secret = randomBytes(32).toString("hex");
    writeFileSync(join(folder, "secret"), secret);
    const server = await rig.server("--secret-file", join(folder, "secret"));
    const relay = await rig.relay(server.httpPort);
    const mint = (lifeS: number) => {
        const claims = { sub: "ann", role: "spectator", exp: Date.now() / 1000 + lifeS };
        const body = [{ alg: "HS256" }, claims]
            .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
            .join(".");
        return `${body}.${createHmac("sha256", secret).update(body).digest("base64url")}`;
    };
    await refused(connect(server.url), "unauthenticated");

    // The second time it is asked, the back end is down.
    const tokens = [mint(3600), undefined, mint(3600), mint(-3600)];
    const token = () => Promise.resolve(tokens.shift() ?? Promise.reject(new Error("down")));
    const client = await rig.connect(relay.url, { token });
    const room = await client.join({ room: "yard" });
    assert.deepEqual([room.user, room.role], ["ann", "spectator"]);
    relay.cut();
    await until(() => tokens.length === 1 && client.state === "connected");
    relay.cut();
    await until(() => client.state === "closed");
    assert.equal(heard(room, "closed")[0]?.[0].code, "unauthenticated");
});
