// The `orrery` command in a cluster, whose nodes the test plays.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test, type TestContext } from "node:test";
import { promisify } from "node:util";
import { movedTo, startScriptedNode, UNAVAILABLE } from "../../clients/testing/scripted_node.js";
import { setting } from "../../clients/testing/setting.js";
import { ErrorCode } from "../../clients/web/sdk/src/generated/orrery/v1/protocol_pb.js";

const ROOMS = [
    { name: "yard", tickRate: 60, unitsPerMetre: 1, node: "node-b" },
    { name: "pit", tickRate: 60, unitsPerMetre: 1, node: "c" },
];

/** `orrery` connects to node `a` first. */
async function cluster(t: TestContext) {
    const [a, b] = [await startScriptedNode(), await startScriptedNode()];
    t.after(() => {
        a.close();
        b.close();
    });
    const orrery = (...words: string[]) =>
        promisify(execFile)(setting("ORRERY_TEST_CLI"), ["--server", a.address, ...words]);
    return { a, b, orrery };
}

test("a command follows a redirect and then a move, and is sent again as it was", async (t) => {
    const { a, b, orrery } = await cluster(t);
    const spawning = orrery("spawn", "yard", "{}", "--token", "secret");
    const first = await a.accept();
    await first.refuse("join", UNAVAILABLE);
    await first.refuse("join", movedTo(b));
    const second = await b.accept();
    await second.admit("b");
    const spawn = await second.take("command");
    second.goodbye(movedTo(a));

    const third = await a.accept();
    assert.deepEqual([(await third.admit("a")).seat, third.hello?.token], ["key", "secret"]);
    assert.deepEqual(await third.take("command"), spawn);
    third.reply(spawn, { case: "id", value: 7 });
    third.reply(await third.take("leave"));
    assert.deepEqual(await spawning, { stdout: "7\n", stderr: "" });
});

test("watch goes on past a dead node with no word of it", async (t) => {
    const { a, b, orrery } = await cluster(t);
    b.close();
    const watching = orrery("watch", "yard", "--json", "--count", "2", "--encoding", "plain");
    await (await a.accept()).refuse("join", movedTo(b));
    const second = await a.accept();
    await second.admit("a", 5n);
    second.goodbye(movedTo());
    await (await a.accept()).admit("c", 6n);
    const { stdout, stderr } = await watching;
    assert.deepEqual([stdout.match(/"tick":\d+/g), stderr], [['"tick":5', '"tick":6'], ""]);
});

test("rooms shows each room's node", async (t) => {
    const { a, orrery } = await cluster(t);
    const list = async (...flags: string[]) => {
        const listing = orrery("rooms", ...flags);
        const peer = await a.accept();
        peer.reply(await peer.take("listRooms"), { case: "roomList", value: { rooms: ROOMS } });
        return (await listing).stdout;
    };
    assert.match(await list(), /^ROOM {2}NODE {4}SYSTEM.*\nyard {2}node-b {2}.*\npit {3}c {7}\w/);
    const { rooms } = JSON.parse(await list("--json")) as { rooms: { node: string }[] };
    assert.deepEqual(
        rooms.map(({ node }) => node),
        ["node-b", "c"],
    );
});

test("drain exits 0 once it is answered, 1 if it is refused and 2 for wrong usage", async (t) => {
    const { a, orrery } = await cluster(t);
    const draining = orrery("drain", "node-b");
    const peer = await a.accept();
    const drain = await peer.take("drain");
    assert.deepEqual({ ...drain.request.value }, { $typeName: "orrery.v1.Drain", node: "node-b" });
    peer.reply(drain);
    assert.deepEqual(await draining, { stdout: "", stderr: "" });

    const refusing = assert.rejects(orrery("drain"), { code: 1, stderr: /between nodes/ });
    const { request } = await (await a.accept()).refuse("drain", UNAVAILABLE);
    assert.deepEqual({ ...request.value }, { $typeName: "orrery.v1.Drain" });
    await refusing;
    await assert.rejects(orrery("drain", "a", "b"), { code: 2 });
});

/** A run whose one player sends one command, which a move cuts off as the measurement ends. */
async function loadThroughAMove(t: TestContext) {
    const { a, b, orrery } = await cluster(t);
    const load = "load yard --clients 1 --seconds 0.1 --impulse-rate 10 --encoding plain --json";
    const running = orrery(...load.split(" "));
    const control = await a.accept();
    const answerListing = async () => {
        const roomList = { case: "roomList", value: { rooms: ROOMS } } as const;
        control.reply(await control.take("listRooms"), roomList);
    };
    const before = await a.accept();
    await before.admit("a");
    await answerListing();
    await before.take("command");
    before.goodbye(movedTo(b));
    const after = await b.accept();
    await after.admit("b");
    return { running, after, command: await after.take("command"), answerListing };
}

test("load counts moves, and waits to count the commands that are left in doubt", async (t) => {
    for (const isForgotten of [false, true]) {
        const { running, after, command, answerListing } = await loadThroughAMove(t);
        await answerListing();
        const forgotten = { case: "error", value: { code: ErrorCode.FORGOTTEN } } as const;
        after.reply(command, isForgotten ? forgotten : undefined);
        const counts = (await running).stdout.match(
            /"(commands|reconnects|unanswered|moves)":\d+/g,
        );
        const unanswered = `"unanswered":${Number(isForgotten)}`;
        assert.deepEqual(counts, ['"commands":1', '"reconnects":0', unanswered, '"moves":1']);
    }
});

test("load fails if a command is answered twice", async (t) => {
    const { running, after, command } = await loadThroughAMove(t);
    after.reply(command);
    after.reply(command);
    await assert.rejects(running, { code: 1, stderr: /no request \d+ awaits a reply/ });
});
