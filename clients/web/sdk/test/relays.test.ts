// `orrery-server relay`, between a real origin and the SDK.
import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "@orrery/client";
import type { Room, Scene } from "@orrery/client";
import { type Server, startServer } from "../../../testing/server";
import { advance, assertNear, ball, cli, GROUND, heard, refused } from "./harness";
import { type Rig, skipTime, test, until } from "./harness";

/** The default precision of a position is a little under this. */
const GRID_M = 0.001;
const DRIFTING: Scene = {
    gravity: [0, 0, 0],
    bodies: [ball("ball", [0, 0, 0], { velocity: [1, 0, 0] })],
};

const relayOf = (rig: Rig, origin: string, ...flags: string[]) =>
    rig.server("relay", "--origin", origin, ...flags);
const portOf = (server: Server) => Number(server.address.split(":")[1]);

async function metric(server: Server, name: string): Promise<number> {
    const text = await (await fetch(`${server.url}metrics`)).text();
    return Number(new RegExp(`^${name} (\\S+)$`, "m").exec(text)?.[1]);
}

function positionOf(room: Room, name: string) {
    room.frame();
    return room.body(name)?.pose.position;
}

test("spectators behind two relays see all that one at the origin sees", async (rig) => {
    const bodies = [GROUND, ball("ball", [0, 1, 0], { contactEvents: true })];
    const scene = { metadata: { mode: "duel" }, bodies: [...bodies, ball("far", [50, 0.5, 0])] };
    const { server, admin } = await rig.pausedRoom(scene);
    await admin.setGameState("score", [1, 0]);
    await admin.setGameState("plan", "secret", { hidden: true });
    await rig.join(server.url, "ann");
    const first = await relayOf(rig, server.address);
    const second = await relayOf(rig, first.address);
    const terms = { role: "spectator", interpolationDelayMs: 0 } as const;
    const direct = await rig.join(server.url, "direct", terms);
    const compact = await rig.join(second.url, "compact", terms);
    const plain = await rig.join(second.url, "plain", { ...terms, encoding: "plain" });
    const interest = { body: "ball", radius: 5 };
    const near = await rig.join(first.url, "near", { ...terms, interest });
    const record = (room: Room) => [heard(room, "contactBegan"), heard(room, "message")] as const;
    const [[contacts, messages], [relayedContacts, relayedMessages]] = [
        record(direct),
        record(compact),
    ];

    await rig.join(server.url, "bob");
    await admin.send("whisper", 1, { to: "ann" });
    await admin.send("goal", { by: "ann" });
    await admin.setGameState("score", [2, 0]);
    await advance(admin, 30, direct, compact, plain, near);

    assert.deepEqual(positionOf(compact, "ball"), positionOf(direct, "ball"));
    assertNear(positionOf(plain, "ball"), [0, 0.5, 0], 20 * GRID_M);
    assert.deepEqual([near.body("ball")?.name, near.body("far")], ["ball", undefined]);
    const briefly = (all: typeof contacts) => all.map(([{ tick, impulse }]) => [tick, impulse]);
    assert.equal(contacts.length, 1);
    assert.deepEqual(briefly(relayedContacts), briefly(contacts));
    assert.equal(messages.length, 1);
    assert.deepEqual(relayedMessages, messages);
    assert.deepEqual([...compact.players.keys()], ["ann", "bob"]);
    assert.deepEqual([...compact.gameState], [["score", [2, 0]]]);
    assert.deepEqual(await compact.getGameState(), compact.gameState);
    await refused(compact.getGameState({ hidden: true }), "forbidden");
    assert.deepEqual([compact.paused, compact.info.metadata], [true, { mode: "duel" }]);
    assert.equal((await admin.refreshInfo()).spectators, 2);
    assert.match(await cli("--server", second.address, "watch", "test", "--count", "1"), /ball/);
});

test("a relay keeps the origin's time, and each spectator's rate", async (rig) => {
    const { server, admin } = await rig.pausedRoom(DRIFTING);
    const relay = await relayOf(rig, server.address);
    const slow = await rig.join(relay.url, "slow", { snapshotRate: 10, interpolationDelayMs: 0 });
    const seen: [number, number][] = [];
    slow.on("snapshot", (tick) => seen.push([tick, positionOf(slow, "ball")?.[0] ?? NaN]));
    await admin.resume();
    await until(() => seen.length > 5 && slow.commandTick > slow.tick);
    for (const [tick, x] of seen) assertNear([x], [tick / 60], 2 * GRID_M);
    // One for the resume, one that may come early, and then one in six ticks at most.
    assert(seen.length <= 2 + slow.tick / 6, seen.join(" "));
    const { tick } = await admin.pause();
    await until(() => slow.paused && slow.tick === tick && slow.commandTick === tick);
});

test("a relay lists the origin's rooms, and refuses all but watching", async (rig) => {
    const { server, client } = await rig.pausedRoom(DRIFTING);
    const relay = await relayOf(rig, server.address);
    const guest = await rig.connect(relay.url);
    const names = async (of: typeof guest) => (await of.list()).rooms.map(({ name }) => name);
    assert.deepEqual(await names(guest), await names(client));
    assert.equal(await metric(relay, "orrery_rooms_opened_total"), 0);
    const ask = async (method: string, name: string) =>
        (await fetch(`${relay.url}api/rooms${name}`, { method })).status;
    const statuses = [ask("GET", ""), ask("GET", "/test"), ask("GET", "/x"), ask("PUT", "/x")];
    assert.deepEqual(await Promise.all(statuses), [200, 200, 404, 403]);

    const words = /this is a relay/;
    await refused(guest.join({ room: "test", role: "player" }), "forbidden", words);
    await refused(guest.join({ template: "duel" }), "forbidden", words);
    await refused(guest.createRoom("mine", DRIFTING), "forbidden", words);
    await refused(guest.closeRoom("test"), "forbidden", words);
    await refused(guest.join({ room: "other" }), "no_such_room");
    const room = await guest.join({ room: "test" });
    await refused(room.spawn(ball("mine", [0, 9, 0])), "forbidden", words);
    await refused(room.resume(), "forbidden", words);

    const closed = heard(room, "closed");
    await client.closeRoom("test");
    await until(() => closed.length);
    assert.equal(closed[0]?.[0].code, "room_closed");
    await refused(guest.join({ room: "test" }), "no_such_room");
});

test("a relay lets a room go after its last spectator, and takes it up again", async (rig) => {
    const { server, admin } = await rig.pausedRoom(DRIFTING);
    const relay = await relayOf(rig, server.address);
    const crowd = await Promise.all(["a", "b", "c"].map((user) => rig.join(relay.url, user)));
    assert.equal((await admin.refreshInfo()).spectators, 1);
    await Promise.all(crowd.map((room) => room.leave()));
    await until(
        async () => relay.log().includes("closed") && !(await admin.refreshInfo()).spectators,
    );
    await advance(admin, 3);
    assert.equal((await rig.join(relay.url, "d")).tick, 3);
});

test("spectators stay through a restart of the origin that sets the tick back", async (rig) => {
    const before = await rig.pausedRoom(DRIFTING);
    const proxy = await rig.relay(portOf(before.server));
    const relay = await relayOf(rig, proxy.address);
    const second = await relayOf(rig, relay.address);
    await rig.join(before.server.url, "ann");
    await Promise.all(Array.from({ length: 600 }, () => before.admin.step()));
    const client = await rig.connect(second.url);
    const room = await client.join({ room: "test", interpolationDelayMs: 0 });
    const drops: string[] = [];
    client.on("state", (state) => drops.push(state));
    await before.admin.resume();
    await until(() => room.tick > 605);

    const after = await rig.pausedRoom({ gravity: [0, 0, 0], bodies: [ball("other", [1, 2, 3])] });
    await rig.join(after.server.url, "bob");
    proxy.target = portOf(after.server);
    await before.server.stop("SIGKILL");
    await until(() => room.body("other"));
    assert.deepEqual([room.tick, room.bodies.size, [...room.players.keys()]], [0, 1, ["bob"]]);
    assertNear(positionOf(room, "other"), [1, 2, 3], 2 * GRID_M);
    await after.admin.resume();
    await until(() => room.tick > 30);
    assert(room.tick < 600);
    assert.deepEqual([drops, await metric(relay, "orrery_relay_drops_total")], [[], 1]);

    // With no origin it stands still, and can still be joined.
    await after.server.stop();
    await until(() => room.paused);
    assert.equal((await rig.join(relay.url, "late")).tick, room.tick);
    // A join is tried again for ten seconds.
    const lost = await rig.connect(relay.url, { timeoutMs: 600_000 });
    const hurrying = setInterval(skipTime, 100, 2500);
    await refused(lost.join({ room: "other" }), "unavailable", /origin/).finally(() => {
        clearInterval(hurrying);
    });

    // One that is not the room that they joined ends it.
    const closed = heard(room, "closed");
    proxy.target = portOf((await rig.pausedRoom({ ...DRIFTING, tickRate: 30 })).server);
    await until(() => closed.length);
    assert.match(closed[0]?.[0].message ?? "", /another kind of room/);
});

test("a delayed room is as far behind at a relay", async (rig) => {
    const { server, admin } = await rig.pausedRoom({ ...DRIFTING, spectatorDelay: 0.25 });
    const room = await rig.join((await relayOf(rig, server.address)).url, "ann");
    assert.equal(room.info.spectatorDelay, 0.25);
    await admin.resume();
    await until(() => room.tick > 0);
    const shown = room.tick;
    assert((await admin.pause()).tick >= shown + 14);
});

test("a spectator who stops acknowledging holds up neither the link nor the others", async (rig) => {
    const { server, admin } = await rig.pausedRoom(DRIFTING);
    const relay = await relayOf(rig, server.address);
    const proxy = await rig.relay(relay.httpPort);
    const stuck = await rig.join(proxy.url, "stuck", { snapshotRate: 60 });
    const other = await rig.join(relay.url, "other");
    proxy.lose("client");
    await admin.resume();
    await until(async () => (await metric(relay, "orrery_snapshots_skipped_total")) > 0);
    const { tick } = await admin.pause();
    await until(() => other.tick === tick);
    assert.equal(stuck.tick, 0);
});

test("a relay checks tokens as its origin does, and shows it one of its own", async (rig) => {
    const folder = rig.folder();
    const save = (name: string, text: string) => {
        writeFileSync(join(folder, name), text);
        return join(folder, name);
    };
    const secret = randomBytes(32).toString("hex");
    const mint = (role: string, more = {}) => {
        const body = [{ alg: "HS256" }, { sub: role, role, exp: Date.now() / 1000 + 600, ...more }]
            .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
            .join(".");
        return `${body}.${createHmac("sha256", secret).update(body).digest("base64url")}`;
    };
    const guarded = ["--secret-file", save("secret", secret)];
    const template = `duel=${save("duel.json", '{"players": {"close_when_empty": 600}}')}`;
    const fog = `fog=${save("fog.json", '{"players": {"view_radius": 5}}')}`;
    const server = await rig.server(...guarded, "--template", template, "--room", fog);
    const host = await rig.connect(server.url, { token: mint("player") });
    await host.join({ room: "match", template: "duel" });
    const relay = await relayOf(rig, server.address, ...guarded);
    const as = (role: string, more = {}) => rig.connect(relay.url, { token: mint(role, more) });

    await refused(connect(relay.url), "unauthenticated");
    await (await as("spectator")).join({ room: "fog" });
    await refused((await as("player")).join({ room: "fog" }), "forbidden", /hides things/);
    for (const claims of [{ rooms: ["match"] }, { templates: ["duel"] }]) {
        const limited = await as("player", claims);
        const listed = (await limited.list()).rooms.map(({ name }) => name);
        assert.deepEqual(listed, ["match"]);
        for (const room of ["fog", "nowhere"])
            await refused(limited.join({ room }), "forbidden", /does not allow/);
        await limited.join({ room: "match" });
    }

    const tokenless = await relayOf(rig, server.address);
    await refused(rig.join(tokenless.url, "ann", { room: "match" }), "forbidden", /own token/);
    const file = save("token", `\ufeff${mint("spectator", { rooms: ["match"] })}\r\n`);
    const filed = await relayOf(rig, server.address, "--origin-token-file", file);
    await rig.join(filed.url, "ann", { room: "match" });
    await refused(rig.join(filed.url, "bob", { room: "fog" }), "forbidden", /own token/);
    save("token", mint("spectator"));
    await until(async () =>
        (await (await fetch(`${filed.url}api/rooms/fog`)).text()).includes("view_radius"),
    );
});

test("a relay that is started wrongly says how", async (rig) => {
    const fails = (words: RegExp, ...flags: string[]) => assert.rejects(startServer(flags), words);
    const origin = ["--origin", "127.0.0.1:1"];
    const missing = join(rig.folder(), "token");
    await fails(/relay needs --origin/, "relay");
    await fails(/--origin is only for relay/, ...origin);
    await fails(/--room is not for relay/, "relay", ...origin, "--room", "a=b");
    await fails(/--origin: must be HOST:PORT/, "relay", "--origin", "host:port");
    await fails(/token: No such file/, "relay", ...origin, "--origin-token-file", missing);
});
