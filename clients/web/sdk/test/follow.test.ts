// Following a cluster's redirects and a room that moves, among nodes that the test plays.
import assert from "node:assert/strict";
import { test as unitTest } from "node:test";
import { create } from "@bufbuild/protobuf";
import type { Client, ConnectionState, ConnectOptions } from "@orrery/client";
import { movedTo, type Peer, startScriptedNode, UNAVAILABLE } from "../../../testing/scripted_node";
import { RedirectSchema } from "../src/generated/orrery/v1/protocol_pb.js";
import { BackOff } from "../src/net/back_off.js";
import { Route } from "../src/net/route.js";
import { heard, refused, type Rig, skipTime, test, until } from "./harness";

const YARD = { room: "yard", encoding: "plain" } as const;

function statesOf(client: Client): ConnectionState[] {
    const states: ConnectionState[] = [];
    client.on("state", (state) => states.push(state));
    return states;
}

/** A client that is connected to node `a`. */
async function cluster(rig: Rig, options: ConnectOptions = {}, scheme = "ws") {
    const [a, b] = [await startScriptedNode(), await startScriptedNode()];
    const address = scheme === "tcp" ? `tcp://${a.address}` : a.url;
    const client = await rig.connect(address, { timeoutMs: 600_000, ...options });
    rig.defer(async () => {
        a.close();
        b.close();
        // Then it does not wait for an answer to its leave.
        await until(() => client.state !== "connected");
    });
    return { a, b, client, first: await a.accept(), states: statesOf(client) };
}

async function inRoom(rig: Rig, options?: ConnectOptions, scheme?: string) {
    const parts = await cluster(rig, options, scheme);
    const [room, join] = await Promise.all([parts.client.join(YARD), parts.first.admit("a")]);
    return { ...parts, room, join };
}

/** The join comes first: time that was skipped in the handshake would count as silence. */
async function refuseJoinAfter(ms: number, peer: Peer, refusal: typeof UNAVAILABLE) {
    const join = await peer.take("join");
    skipTime(ms);
    peer.reply(join, { case: "error", value: refusal });
}

for (const scheme of ["ws", "tcp"]) {
    test(`a join is redirected over ${scheme}, with later requests behind it`, async (rig) => {
        const options = { token: "secret", reconnectForMs: 0 };
        const { b, client, first, states } = await cluster(rig, options, scheme);
        const earlier = client.closeRoom("earlier");
        const joining = client.join({ template: "duel", encoding: "plain" });
        const later = client.closeRoom("later");
        const closing = await first.take("closeRoom");
        const asked = await first.refuse("join", movedTo(b));
        first.reply(closing);
        await earlier;

        const second = await b.accept();
        const { sequence, template, room } = await second.admit("b");
        assert.deepEqual([template, room, second.hello?.token], ["duel", "", "secret"]);
        assert(sequence > asked.sequence);
        second.reply(await second.take("closeRoom"));
        await later;
        assert.deepEqual([(await joining).info.node, first.unread, states], ["b", [], []]);
    });

    test(`a move over ${scheme} keeps the seat, the bodies and the requests`, async (rig) => {
        const { b, first, room, join, states } = await inRoom(rig, { reconnectForMs: 0 }, scheme);
        const removed = heard(room, "bodyRemoved");
        const [step, materials] = [room.step(), room.listMaterials()];
        const sent = [await first.take("step"), await first.take("listMaterials")];
        // The acknowledgement of this is due once the next connection is being made.
        first.say({ case: "snapshot", value: { tick: 6n } });
        first.goodbye(movedTo(b));

        const second = await b.accept();
        const pause = room.pause();
        const rejoin = await second.admit("b", 7n);
        assert.deepEqual([rejoin.seat, rejoin.sequence], ["key", join.sequence]);
        const resent = [await second.take("step"), await second.take("listMaterials")];
        assert.deepEqual(resent, sent);
        for (const request of [...resent, await second.take("pause")]) second.reply(request);
        await Promise.all([step, materials, pause]);
        assert.deepEqual([room.tick, room.info.node, removed, states], [7, "b", [], []]);
    });
}

test("a move may name no node, and its rejoin be put off and sent on", async (rig) => {
    const { a, first, room } = await inRoom(rig, { reconnectForMs: 0 });
    first.goodbye(movedTo());
    await (await a.accept()).refuse("join", movedTo({ url: "/b/ws" }));
    const behind = await a.accept();
    await behind.refuse("join", UNAVAILABLE);
    const last = await a.accept();
    assert.deepEqual([behind.path, last.path], ["/b/ws", "/ws"]);
    assert.equal((await last.admit("a", 9n)).seat, "key");
    await until(() => room.tick === 9);
});

test("a leave that a move cuts off gives the seat up on the next node", async (rig) => {
    const { b, first, room } = await inRoom(rig);
    const leaving = room.leave();
    await first.take("leave");
    first.goodbye(movedTo(b));
    const second = await b.accept();
    await second.admit("b");
    second.reply(await second.take("leave"));
    await leaving;
    assert(room.closed);
});

test("a slow move is told as a drop, and the seat is kept", async (rig) => {
    const { a, b, first, states } = await inRoom(rig);
    first.goodbye(movedTo(b));
    await refuseJoinAfter(20_000, await b.accept(), UNAVAILABLE);
    assert.equal((await (await a.accept()).admit("a")).seat, "key");
    await until(() => states.length === 2);
    assert.deepEqual(states, ["reconnecting", "connected"]);
});

test("a client that does not reconnect gives a move ten seconds", async (rig) => {
    const { b, client, first } = await inRoom(rig, { reconnectForMs: 0 });
    const causes: unknown[] = [];
    client.on("state", (state, cause) => causes.push([state, cause?.code]));
    first.goodbye(movedTo(b));
    await refuseJoinAfter(10_000, await b.accept(), UNAVAILABLE);
    await until(() => causes.length);
    assert.deepEqual(causes, [["closed", "unavailable"]]);
});

test("a room that stays unavailable fails its join after ten seconds", async (rig) => {
    const { client, first } = await cluster(rig);
    const joining = refused(client.join(YARD), "unavailable", /between nodes/);
    const listing = client.list();
    await first.refuse("join", UNAVAILABLE);
    await refuseJoinAfter(10_000, first, UNAVAILABLE);
    await joining;
    first.reply(await first.take("listRooms"));
    await listing;
});

test("a dead owner leads back to the first address, for ten seconds", async (rig) => {
    const { a, b, client, first, states } = await cluster(rig, { reconnectForMs: 0 });
    b.close();
    const joining = refused(client.join(YARD), "unavailable", /cannot reach/);
    await first.refuse("join", movedTo(b));
    const second = await a.accept();
    assert.deepEqual(states, []);
    await refuseJoinAfter(10_000, second, movedTo(b));
    await joining;
});

test("an owner that hangs leads back to the first address", async (rig) => {
    const { a, b, client, first } = await cluster(rig);
    b.paused = true;
    const joining = client.join(YARD);
    await first.refuse("join", movedTo(b));
    await until(() => b.ignored > 0);
    skipTime(3000);
    await (await a.accept()).admit("a");
    assert.equal((await joining).info.node, "a");
});

test("a redirect with no URL fails the join, and the client goes on", async (rig) => {
    const { b, client, first } = await cluster(rig);
    const joining = refused(client.join(YARD), "moved", /no WebSocket URL/);
    await first.refuse("join", movedTo({ address: b.address }));
    await joining;
    const [room] = await Promise.all([client.join(YARD), first.admit("a")]);
    assert.equal(room.info.node, "a");
});

unitTest("a redirect is resolved against the first URL, and never leaves TLS", () => {
    const follow = (first: string, redirect: { address?: string; url?: string }) => {
        const route = new Route(new URL(first));
        route.follow(create(RedirectSchema, { address: "other:1", url: "wss://other/x/ws" }));
        return route.follow(create(RedirectSchema, redirect))?.message ?? route.url.href;
    };
    assert.equal(follow("wss://edge:8/game/ws", { url: "/b/ws" }), "wss://edge:8/b/ws");
    assert.equal(follow("wss://edge/ws", { url: "wss://b/ws" }), "wss://b/ws");
    assert.equal(follow("tcp://edge:1", { address: "[::1]:7" }), "tcp://[::1]:7");
    assert.match(follow("wss://edge/ws", { url: "ws://b/ws" }), /not encrypted/);
    assert.match(follow("ws://edge/ws", { url: "ws://b/ws" }), /not encrypted/);
    assert.match(follow("wss://edge/ws", { url: "tcp://b:1" }), /no WebSocket URL/);
    assert.match(follow("tcp://edge:1", { url: "/b/ws" }), /no TCP address/);
});

unitTest("the ninth hop in a row is unavailable, and then the two addresses take turns", () => {
    const route = new Route(new URL("ws://first/ws"));
    const redirect = create(RedirectSchema, { url: "ws://node/ws" });
    const codes = Array.from({ length: 9 }, () => route.follow(redirect)?.code);
    assert.deepEqual(codes, [...Array<undefined>(8), "unavailable"]);
    for (const host of ["first", "node", "first"]) {
        route.alternate();
        assert.equal(route.url.host, host);
    }
});

unitTest("while a cluster answers, it is asked every half second though a node is dead", () => {
    const backOff = new BackOff();
    for (let i = 0; i < 20; i++) assert(backOff.brieflyMs() + backOff.farMs() <= 500);
});
