// The mirror and its events, against the real server.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Contact, Room } from "@orrery/client";
import { setting } from "../../../testing/setting";
import { advance, assertNear, ball, cli, GROUND, heard, refused, run } from "./harness";
import { test, until } from "./harness";

const SCENES = join(setting("ORRERY_TEST_SOURCE_DIR"), "server/scenes");

interface StateLine {
    tick: number;
    bodies: (Record<"position" | "rotation" | "velocity" | "angular_velocity", number[]> & {
        id: number;
        name?: string;
        awake: boolean;
    })[];
}

/** The mirror holds 32-bit floats, so the line is rounded to them. */
function assertShows(room: Room, json: string): void {
    const line = JSON.parse(json) as StateLine;
    const floats = (...vectors: number[][]) => vectors.flat().map((x) => Math.fround(x) + 0);
    assert.equal(room.tick, line.tick);
    assert.equal(room.bodies.size, line.bodies.length);
    for (const { id, name, awake, position, rotation, velocity, ...rest } of line.bodies) {
        const body = room.body(id);
        assert(body, `no body ${id}`);
        const mirrored = floats(body.position, body.rotation, body.velocity, body.angularVelocity);
        assert.deepEqual(
            [body.name, body.awake, mirrored],
            [name, awake, floats(position, rotation, velocity, rest.angular_velocity)],
        );
    }
}

const names = (room: Room) => Array.from(room.bodies.values(), ({ name }) => name).sort();
const pair = ([{ a, b }]: [Contact]) => [a.name, b.name].sort().join();

const SYSTEMS = { rigid: "ragdolls", particles: "bridge", planar: "blocks" };
for (const [system, scene] of Object.entries(SYSTEMS)) {
    test(`the mirror of a ${system} room equals orrery watch's, in both encodings`, async (rig) => {
        const file = readFileSync(join(SCENES, `${scene}.json`));
        const { server, admin } = await rig.pausedRoom(file);
        assert.equal(admin.info.system, system);
        const compact = await rig.join(server.url, "ann", { velocities: true });
        for (let round = 0; round < 3; round++) {
            await admin.command({ remove: { body: Math.max(...admin.bodies.keys()) } });
            await advance(admin, 40, compact);
            assert([...compact.bodies.values()].some(({ awake }) => awake));
            for (const [encoding, room] of Object.entries({ plain: admin, compact })) {
                const flags = ["--server", server.address, "--encoding", encoding, "--count", "1"];
                assertShows(room, await cli("watch", "test", "--json", ...flags));
            }
        }
    });
}

test("each built-in scene, sent by the SDK, runs as the server runs its file", async (rig) => {
    const server = await rig.server("--max-command-burst", "10000");
    const client = await rig.connect(server.url);
    const paths = readdirSync(SCENES).map((name) => join(SCENES, name));
    // Rules are seeded by their room.
    const scenes = paths.filter(
        (path) => path.endsWith(".json") && !readFileSync(path).includes('"rules"'),
    );
    assert(scenes.length >= 10);
    for (const path of scenes) {
        await client.createRoom("test", readFileSync(path), { paused: true });
        const terms = { role: "admin", encoding: "plain", velocities: true } as const;
        const room = await client.join({ room: "test", ...terms });
        await advance(room, 20);
        const simulation = run(setting("ORRERY_TEST_SERVER"), ["simulate", path, "--ticks", "20"]);
        assertShows(room, (await simulation).stdout);
        await room.leave();
        await client.closeRoom("test");
    }
});

test("bodies, joints and forces are announced as they come, change and go", async (rig) => {
    const { admin } = await rig.pausedRoom({ bodies: [GROUND] });
    const log: string[] = [];
    for (const event of [
        ...(["bodyAdded", "bodyChanged", "bodyRemoved", "forceAdded", "forceRemoved"] as const),
        ...(["jointAdded", "jointChanged", "jointRemoved"] as const),
    ]) {
        admin.on(event, (...[thing]) => log.push(`${event} ${String(thing.name)}`));
    }
    assert.deepEqual(log.splice(0), ["bodyAdded ground"]);

    const { id } = await admin.spawn(ball("bob", [0, 3, 0], { colour: "#102030" }));
    await admin.command({
        addJoint: { name: "pin", a: id, hinge: { anchor: [0, 4, 0], axis: [1, 0, 0] } },
    });
    await admin.command({ addForce: { name: "air", body: id, drag: { linear: 0.5 } } });
    await advance(admin, 1);
    assert.deepEqual(log.splice(0), ["bodyAdded bob", "jointAdded pin", "forceAdded air"]);
    const bob = admin.body(id);
    assert.deepEqual([bob?.colour, bob?.mass, admin.joint("pin")?.a], ["#102030", 2, id]);

    await admin.command({ setShape: { body: id, to: { sphere: { radius: 1 } } } });
    await advance(admin, 1);
    await admin.command({ setBody: { body: id, tag: "big" } });
    await admin.command({ setJoint: { joint: "pin", motor: { speed: 2, maxForce: 9 } } });
    await advance(admin, 1);
    assert.deepEqual(log.splice(0), ["bodyChanged bob", "bodyChanged bob", "jointChanged pin"]);
    assert.deepEqual([bob?.tag, bob?.shapes[0]?.sphere?.radius], ["big", 1]);
    assert.equal(admin.joint("pin")?.hinge?.motor?.speed, 2);

    await admin.command({ remove: { body: id } });
    await advance(admin, 1);
    assert.deepEqual(log, ["jointRemoved pin", "forceRemoved air", "bodyRemoved bob"]);
    assert.equal(admin.body("bob"), undefined);
    assertNear(bob?.position, [0, 3, 0], 0.01);
});

test("a falling ball passes a sensor and lands when gravity says, and a joint breaks", async (rig) => {
    const hoop = { sphere: { radius: 0.25 }, sensor: true };
    const { server, admin } = await rig.pausedRoom({
        gravity: [0, -10, 0],
        bodies: [
            GROUND,
            ball("ball", [0, 5.5, 0], { contactEvents: true }),
            { name: "hoop", motion: "static", position: [0, 3.5, 0], shapes: [hoop] },
            ball("lamp", [9, 3, 0]),
        ],
        joints: [{ name: "thread", a: "lamp", breakForce: 1, ball: { anchor: [9, 4, 0] } }],
    });
    const [entered, left] = [heard(admin, "sensorEntered"), heard(admin, "sensorLeft")];
    const [began, broke] = [heard(admin, "contactBegan"), heard(admin, "jointBroke")];
    await advance(admin, 90);
    const ticks = [entered, left, began].map((calls) => calls[0]?.[0].tick ?? NaN);
    const ticksToFall = (metres: number) => 60 * Math.sqrt((2 * metres) / 10);
    assertNear(ticks, [1.25, 2.75, 5].map(ticksToFall), 2);
    assert.deepEqual([entered.map(pair), left.map(pair)], [["ball,hoop"], ["ball,hoop"]]);
    assert.equal(began.map(pair)[0], "ball,ground");
    assertNear(began[0]?.[0].point, [0, 0, 0], 0.2);
    assert.deepEqual([broke.length, broke[0]?.[0].name, admin.joints.size], [1, "thread", 0]);

    // One who comes late hears the contact begin, and so can hear it end.
    await advance(admin, 120);
    const late = await rig.join(server.url, "ann");
    const [ongoing, ended] = [heard(late, "contactBegan"), heard(late, "contactEnded")];
    await admin.command({ remove: { body: "ball" } });
    await advance(admin, 1, late);
    assert.deepEqual([ongoing.map(pair), ended.map(pair)], [["ball,ground"], ["ball,ground"]]);
});

test("messages, public state and the roster reach those whom they are for", async (rig) => {
    const { server, admin } = await rig.pausedRoom({});
    const [joined, left] = [heard(admin, "playerJoined"), heard(admin, "playerLeft")];
    const [ann, bob] = [await rig.join(server.url, "ann"), await rig.join(server.url, "<b>")];
    await ann.send("ready", { team: ["é", 1] });
    await admin.send("hand", 7, { to: "ann" });
    await admin.send("go");
    await admin.setGameState("deck", [1, 2], { hidden: true });
    await admin.setGameState("score", { ann: 1 });
    await advance(admin, 1, ann, bob);

    // These listeners come after the messages.
    const inbox = (room: Room) => heard(room, "message").map(([message]) => message);
    const go = { type: "go", value: null, user: "admin", tick: 0 };
    const ready = { type: "ready", value: { team: ["é", 1] }, user: "ann", tick: 0 };
    assert.deepEqual(inbox(admin), [ready, go]);
    assert.deepEqual(inbox(ann), [{ ...go, type: "hand", value: 7 }, go]);
    assert.deepEqual(inbox(bob), [go]);

    assert.deepEqual([...bob.gameState], [["score", { ann: 1 }]]);
    assert.deepEqual([...(await admin.getGameState({ hidden: true }))], [["deck", [1, 2]]]);
    await refused(bob.getGameState({ hidden: true }), "forbidden");
    const changes = heard(bob, "gameState");
    await admin.setGameState("score", undefined);
    await ann.leave();
    await advance(admin, 1, bob);
    assert.deepEqual(changes.flat(), ["score", { ann: 1 }, "score", undefined]);
    const users = [joined, left].map((calls) => calls.map(([{ user }]) => user));
    assert.deepEqual(users, [["ann", "<b>"], ["ann"]]);
    assert.deepEqual([...bob.players.keys()], ["<b>"]);
});

test("an interest brings only what is near, and moves when it is set", async (rig) => {
    const bodies = [0, 10, 20, 30].map((x) => ball(`at-${x}`, [x, 0, 0]));
    const { server, admin } = await rig.pausedRoom({ gravity: [0, 0, 0], bodies });
    const room = await rig.join(server.url, "ann", { interest: { point: [0, 0, 0], radius: 12 } });
    assert.deepEqual(names(room), ["at-0", "at-10"]);
    const removed = heard(room, "bodyRemoved");
    await room.setInterest({ body: "at-20", radius: 12 });
    await advance(admin, 1, room);
    assert.deepEqual(names(room), ["at-10", "at-20", "at-30"]);
    assert.deepEqual([removed.length, removed[0]?.[1]], [1, "left_view"]);
    await room.setInterest({});
    await advance(admin, 1, room);
    assertNear(room.body("at-0")?.position, [0, 0, 0], 1e-3);
});

test("frames draw a steady body where it was at the frame's tick, between snapshots", async (rig) => {
    const { server, admin } = await rig.pausedRoom({
        gravity: [0, 0, 0],
        bodies: [ball("ball", [0, 0, 0], { velocity: [6, 0, 0] })],
    });
    const room = await rig.join(server.url, "ann", { snapshotRate: 10 });
    const body = room.body("ball");
    assert(body);
    await admin.resume();
    const between = new Set<number>();
    await until(() => {
        const { tick, positions } = room.frame();
        assertNear(body.pose.position, [(6 * tick) / 60, 0, 0], 0.01);
        assert.equal(positions[3 * body.slot], body.pose.position[0]);
        assert(tick <= room.tick);
        if (!Number.isInteger(tick)) between.add(tick);
        return between.size >= 20;
    });
});

test("a driven character walks on the server, and is drawn where it ends up", async (rig) => {
    const { url } = await rig.server();
    const room = await (await rig.connect(url, { user: "ann" })).join({ template: "ball" });
    await until(() => room.body("player:ann"));
    const hero = room.body("player:ann");
    assert(hero);
    assert.equal(room.drive("ball", { velocity: [1, 0, 0] }), undefined);
    const [startX] = hero.position;
    const drive = (speed: number) => {
        room.frame();
        const pose = room.drive(hero, { velocity: [speed, 0, 0] });
        assertNear(hero.pose.position, pose?.position ?? [NaN], 1e-5);
        return hero.pose.position[0] - hero.position[0];
    };
    await until(() => drive(3) > 0 && hero.position[0] > startX + 0.5);
    await until(() => Math.abs(drive(0)) < 0.01);
});
