// Connecting, commands, queries and refusals, against the real server.
import assert from "node:assert/strict";
import { connect, type Command, type ConnectOptions, type JoinOptions } from "@orrery/client";
import { advance, assertNear, ball, GROUND, heard, refused, test, until } from "./harness";

const WEIGHTLESS = { gravity: [0, 0, 0], bodies: [ball("ball", [0, 0, 0])] };

test("the viewer's address, a bare one, a ws URL and a tcp URL all connect", async (rig) => {
    const { url, socketUrl, httpPort, address } = await rig.server();
    const addresses = [url, `${url}#room=yard`, `127.0.0.1:${httpPort}`, socketUrl];
    for (const each of [...addresses, `tcp://${address}`]) {
        const client = await rig.connect(each, { user: "ann" });
        assert.deepEqual([client.user, client.role, client.state], ["ann", "admin", "connected"]);
        const { rooms, templates } = await client.list();
        assert.equal(rooms.find(({ name }) => name === "billiards")?.system, "planar");
        assert.deepEqual(templates, ["ball"]);
    }
});

test("a first connection that fails says why, and is tried once", async (rig) => {
    const relay = await rig.relay(0);
    relay.refusing = true;
    await refused(connect(relay.url), "unreachable", /^cannot reach 127\.0\.0\.1:\d+: /);
    assert.equal(relay.attempts, 1);
    await refused(connect(`ftp://${relay.address}`), "invalid", /^address: /);
    await refused(connect(relay.url, { usr: "ann" } as ConnectOptions), "invalid", /mean "user"/);
    await refused(connect(relay.url, { timeoutMs: NaN }), "invalid", /^timeoutMs: /);
});

test("an impulse of 10 on 2 kg gives 5 m/s, by name, by id and by the mirror's body", async (rig) => {
    const { admin } = await rig.pausedRoom(WEIGHTLESS);
    const body = admin.body("ball");
    assert(body);
    const applied = await admin.command({ impulse: { body: "ball", linear: [10, 0, 0] } });
    assert.deepEqual(applied, { tick: 0, warnings: [] });
    await admin.command({ impulse: { body: body.id, linear: [0, 10, 0] } });
    await admin.command({ impulse: { body, linear: [0, 0, -10] } });
    await advance(admin, 30);
    assertNear(body.velocity, [5, 5, -5], 1e-6);
    assertNear(body.position, [2.5, 2.5, -2.5], 1e-4);
});

test("a command for a future tick resolves when that tick has come", async (rig) => {
    const { admin } = await rig.pausedRoom(WEIGHTLESS);
    let tick: number | undefined;
    const command = admin.command({ tick: 10, impulse: { body: "ball", linear: [120, 0, 0] } });
    void command.then((applied) => (tick = applied.tick));
    await advance(admin, 9);
    assert.equal(tick, undefined);
    await advance(admin, 3);
    assert.equal(tick, 10);
    assertNear(admin.body("ball")?.position, [2, 0, 0], 1e-4);
});

test("the server's refusals carry its code and its words, and the room goes on", async (rig) => {
    const { server, client, admin } = await rig.pausedRoom(WEIGHTLESS);
    const player = await rig.join(server.url, "ann");
    const spectator = await rig.join(server.url, "bob", { role: "spectator" });
    const push = { impulse: { body: "ball", linear: [1, 0, 0] } };
    await refused(spectator.command(push), "forbidden");
    await refused(player.command({ remove: { body: "bell" } }), "no_such_body", /bell/);
    await refused(player.spawn({ shapes: [{ sphere: { radius: -1 } }] }), "invalid", /radius/);
    await refused(client.join({ room: "yard" }), "wrong_state");
    await refused(client.createRoom("test", {}), "name_taken");
    await refused((await rig.connect(server.url)).join({ room: "nowhere" }), "no_such_room");
    await player.command(push);
    await advance(admin, 1);
    assertNear(admin.body("ball")?.velocity, [0.5, 0, 0], 1e-6);
});

test("a value that the schema cannot hold is refused with its place", async (rig) => {
    const { client, admin } = await rig.pausedRoom(WEIGHTLESS);
    const cases: [unknown, RegExp][] = [
        [{ impluse: {} }, /^unknown field "impluse"; did you mean "impulse"\?$/],
        [{ impulse: { linear: [0, NaN] } }, /^impulse\.linear\[1\]: must be a finite .* NaN$/],
        [{ impulse: { body: 1.5 } }, /^impulse\.body\.id: must be a whole number/],
        [{ spawn: { motion: "still" } }, /^spawn\.motion: must be one of "dynamic", /],
        [{ spawn: {}, remove: {} }, /^give "spawn" or "remove", not both$/],
        [undefined, /^must be an object/],
    ];
    for (const [command, message] of cases) {
        await refused(admin.command(command as Command), "invalid", message);
    }
    await refused(admin.send("big", 1n), "invalid", /^value: /);
    await refused(client.join({ rom: "yard" } as JoinOptions), "invalid", /mean "room"/);
    assert.throws(() => admin.on("bodyAded" as "bodyAdded", () => 0), /no event "bodyAded"/);
});

test("a request over the server's size limit fails alone", async (rig) => {
    const { admin } = await rig.pausedRoom(WEIGHTLESS);
    const before = admin.setGameState("before", 1);
    const huge = admin.setGameState("huge", "x".repeat(70_000));
    const after = admin.setGameState("after", 2);
    await Promise.all([before, refused(huge, "limit"), after]);
    assert.deepEqual(Object.fromEntries(await admin.getGameState()), { before: 1, after: 2 });
});

test("3,000 commands at once all apply, in order", async (rig) => {
    const server = await rig.server("--max-command-burst", "10000");
    const client = await rig.connect(server.url);
    const room = await client.join({ room: "yard", role: "admin", snapshotRate: 0 });
    const answered: number[] = [];
    const counts = Array.from({ length: 3000 }, (_, i) => i);
    await Promise.all(counts.map((i) => room.setGameState("n", i).then(() => answered.push(i))));
    assert.deepEqual(answered, counts);
    assert.equal((await room.getGameState()).get("n"), 2999);
    assert.equal(room.bodies.size, 0);
});

test("queries give what geometry says", async (rig) => {
    const { admin } = await rig.pausedRoom({
        bodies: [
            GROUND,
            ball("ball", [0, 3, 0]),
            ball("hero", [5, 0.9, 0], {
                character: {},
                shapes: [{ capsule: { radius: 0.4, halfHeight: 0.5 } }],
            }),
        ],
        joints: [{ name: "rod", a: "ball", rod: { anchor: [0, 5, 0] } }],
        materials: [{ name: "felt", friction: 0.25 }],
    });
    await advance(admin, 5);
    const down = { origin: [0, 10, 0], direction: [0, -1, 0] };
    const hit = await admin.castRay(down);
    assert.equal(hit?.bodyName, "ball");
    assertNear([hit.distance, ...hit.point, ...hit.normal], [6.5, 0, 3.5, 0, 0, 1, 0], 0.01);
    assert.equal((await admin.castRay({ ...down, filter: { ignore: "ball" } }))?.body, 1);
    assert.equal(await admin.castRay({ ...down, maxDistance: 6 }), undefined);

    const shape = { sphere: { radius: 1 }, position: [0, 10, 0] };
    const cast = await admin.castShape({ shape, direction: [0, -1, 0] });
    assertNear([cast?.distance ?? NaN], [5.5], 0.01);
    const { hits } = await admin.overlap({ shape: { ...shape, position: [0, 4, 0] } });
    assert.deepEqual(hits, [{ body: 2, shape: 2, bodyName: "ball" }]);

    assertNear([(await admin.getJoint("rod")).position ?? NaN], [2], 0.01);
    assert.equal((await admin.getGround("hero"))?.bodyName, "ground");
    assert.equal((await admin.listMaterials()).find(({ name }) => name === "felt")?.friction, 0.25);
    assert.equal((await admin.refreshInfo()).tick, 5);
});

test("a room that is left or closed refuses requests, and the client can join another", async (rig) => {
    const { server, client, admin } = await rig.pausedRoom(WEIGHTLESS);
    const player = await rig.join(server.url, "ann");
    const held = refused(player.command({ tick: 9, remove: { body: "ball" } }), "room_closed");
    await player.getGameState();
    const endings = [heard(admin, "closed"), heard(player, "closed")];
    await admin.leave();
    await refused(admin.step(), "closed");
    await client.closeRoom("test");
    await held;
    await until(() => player.closed);
    const codes = endings.map((calls) => calls.map(([{ code }]) => code));
    assert.deepEqual(codes, [["closed"], ["room_closed"]]);
    assert.equal((await client.join({ template: "ball" })).name, "ball-1");
    await client.close();
    await refused(client.list(), "closed");
});

test("a promise, a file, a buffer or a map is not taken for an empty object", async (rig) => {
    const client = await rig.connect((await rig.server()).url);
    const make = (scene: unknown) => client.createRoom("new", scene as never);
    await refused(make(Promise.resolve({})), "invalid", /must be an object, got Promise/);
    await refused(make(new Blob(["{}"])), "invalid", /got Blob/);
    await refused(make(new ArrayBuffer(2)), "invalid", /got ArrayBuffer/);
    await refused(make({ metadata: new Map([["a", "b"]]) }), "invalid", /^metadata: .* got Map/);
    await make(Object.create(null));
});

test("a scene file reads alike however it was saved, and a fault has its line", async (rig) => {
    const client = await rig.connect((await rig.server()).url);
    const text = `// A note.\r\n{"metadata": {"a": "é // , ]"}, /* "b" */ "tick_rate": 30,\r\n}`;
    const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
    const files = [text, Buffer.from(`\uFEFF${text}`), utf16, Buffer.from(utf16).swap16()];
    for (const file of files) {
        await client.createRoom("saved", file);
        const info = (await client.list()).rooms.find(({ name }) => name === "saved");
        assert.deepEqual([info?.metadata, info?.tickRate], [{ a: "é // , ]" }, 30]);
        await client.closeRoom("saved");
    }
    const faulty = `{\r\n  "sleep": true\r\n  "bodies": []}`;
    await refused(client.createRoom("faulty", faulty), "invalid", /^line 3, column 3: /);
    const twice = `{"bodies": [{"name": "}"}, {"name": "b"}],\n"bodies": []}`;
    await refused(client.createRoom("twice", twice), "invalid", /^line 2, column 1: "bodies" is/);
    await refused(client.createRoom("binary", Uint8Array.of(0x89, 0x50)), "invalid", /UTF-8/);
});

test("a replay shows the tick that is sought, and a fork goes on from it", async (rig) => {
    // At 60 Hz the puck's x is its tick.
    const scene = {
        gravity: [0, 0, 0],
        bodies: [ball("puck", [0, 0, 0], { velocity: [60, 0, 0] })],
    };
    const { client, admin } = await rig.pausedRoom(scene, "--data", rig.folder());
    assert.equal(await admin.stopRecording(), undefined);
    const id = await admin.startRecording();
    await advance(admin, 6);
    await admin.spawn(ball("late", [0, 9, 0]));
    await advance(admin, 6);
    assert.equal(await admin.stopRecording(), id);
    await admin.leave();
    const { recordings } = await client.listRecordings({ room: "test" });
    assert.deepEqual(
        recordings.map(({ id, firstTick, lastTick, live }) => [id, firstTick, lastTick, live]),
        [[id, 0, 12, false]],
    );

    await client.createReplay("again", id, { tick: 10, paused: true });
    const replay = await client.join({ room: "again", role: "admin" });
    await until(() => replay.body("late"));
    await Promise.all([replay.setSpeed(2), replay.seek(4)]);
    await until(() => replay.playback?.tick === 4);
    assert.deepEqual(replay.playback, {
        tick: 4,
        firstTick: 0,
        lastTick: 12,
        speed: 2,
        live: false,
    });
    assert.equal(replay.body("late"), undefined);
    await until(() => replay.frame().tick === replay.tick);
    assertNear(replay.body("puck")?.pose.position, [4, 0, 0], 0.01);
    await replay.leave();

    await client.createFork("what-if", id, { tick: 5, paused: true });
    const fork = await client.join({ room: "what-if", role: "admin" });
    await advance(fork, 15);
    assertNear(fork.body("puck")?.position, [20, 0, 0], 0.01);
    await client.closeRoom("again");
    await client.deleteRecording(id);
    await refused(client.createReplay("late", id), "no_such_recording");
});
