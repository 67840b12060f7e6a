// Where bodies are drawn between snapshots, against the formulas of docs/time.md.
import { type MessageInitShape, create } from "@bufbuild/protobuf";
import assert from "node:assert/strict";
import { test } from "node:test";
import { SnapshotSchema } from "../../src/generated/orrery/v1/snapshot_pb.js";
import { States } from "../../src/states/states.js";
import { assertNear, seeded } from "./numbers.js";
import { plainBytes } from "./plain_bytes.js";

type Fields = MessageInitShape<typeof SnapshotSchema>;

interface State {
    id?: number;
    x?: number;
    rotation?: number[];
    asleep?: boolean;
}

/** A stream of 60 ticks a second. A state is of body 1 unless it says otherwise. */
class Stream {
    readonly states: States;

    constructor(first: State[], samplesKept = 8, unitsPerMetre = 1) {
        this.states = new States(
            { tickRate: 60, unitsPerMetre, precision: undefined },
            samplesKept,
        );
        this.send(0, first, { keyframe: true, addedBodies: first.map(({ id = 1 }) => ({ id })) });
    }

    send(tick: number, states: State[], fields: Fields = {}): void {
        const plain = plainBytes({
            ids: states.map(({ id = 1 }) => id),
            positions: states.flatMap(({ x = 0 }) => [x, 0, 0]),
            rotations: states.flatMap(({ rotation = [0, 0, 0, 1] }) => rotation),
            asleep: states.filter(({ asleep }) => asleep).map(({ id = 1 }) => id),
        });
        const snapshot = create(SnapshotSchema, fields);
        snapshot.tick = BigInt(tick);
        this.states.apply(snapshot, plain);
    }

    xAt(ticks: number[], id = 1): number[] {
        const { history, latest } = this.states;
        return ticks.map((tick) => {
            history.draw(tick);
            return history.positions[3 * latest.slotOf(id)] ?? NaN;
        });
    }

    rotationAt(tick: number): Float32Array {
        this.states.history.draw(tick);
        return this.states.history.rotations.subarray(0, 4);
    }
}

function turned(angle: number): number[] {
    return [...[2, -3, 6].map((part) => (part / 7) * Math.sin(angle / 2)), Math.cos(angle / 2)];
}

test("a body is on the line between its states, and holds at the newest", () => {
    const stream = new Stream([{ x: 0 }]);
    stream.send(2, [{ x: 1 }]);
    stream.send(5, [{ x: -0.5 }]);
    assertNear(stream.xAt([-1, 0, 0.5, 2, 3, 5, 9]), [0, 0, 0.25, 1, 0.5, -0.5, -0.5], 1e-7);
});

test("it turns evenly on the shorter arc, whatever the quaternions' signs", () => {
    for (const angle of [0, 0.01, 0.199, 0.21, 1, 3.1]) {
        for (const sign of [1, -1]) {
            const stream = new Stream([{ rotation: turned(1) }]);
            stream.send(10, [{ rotation: turned(1 + angle).map((part) => sign * part) }]);
            for (let tick = 0; tick < 10; tick++) {
                const tolerance = (0.002 * Math.PI) / 180 / 2;
                assertNear(stream.rotationAt(tick), turned(1 + (angle * tick) / 10), tolerance);
            }
        }
    }
});

test("a body that snapshots leave out has stood still until the last of them", () => {
    const stream = new Stream([{ x: 0 }]);
    stream.send(2, []);
    stream.send(4, []);
    stream.send(6, [{ x: 1 }]);
    assertNear(stream.xAt([1, 4, 5]), [0, 0, 0.5], 1e-7);
});

test("one that a budget held back moves all the while, coasts two gaps and comes back", () => {
    const stream = new Stream([{ id: 1 }, { id: 2, asleep: true }]);
    stream.send(2, [], { partial: true });
    stream.send(
        4,
        [1, 2].map((id) => ({ id, x: 1 })),
        { partial: true },
    );
    assertNear([...stream.xAt([1]), ...stream.xAt([1, 3], 2)], [0.25, 0, 0.5], 1e-7);
    assertNear(stream.xAt([4, 6, 12, 16, 20, 40]), [1, 1.5, 3, 2, 1, 1], 1e-6);
    assertNear(stream.xAt([40], 2), [1], 0);
});

test("a teleport is a jump, at any scale, and a bullet's flight is not", () => {
    for (const metre of [1, 100]) {
        const stream = new Stream([{ id: 1, asleep: true }, { id: 2 }], 8, metre);
        for (const tick of [2, 4])
            stream.send(tick, [{ x: 10 * metre }, { id: 2, x: 5 * tick * metre }]);
        assertNear([...stream.xAt([1]), ...stream.xAt([1], 2)], [0, 5 * metre], 0);
        assertNear([...stream.xAt([2]), ...stream.xAt([3], 2)], [10 * metre, 15 * metre], 0);
    }
});

test("a change in a paused room shows at its tick", () => {
    const stream = new Stream([{ x: 0 }]);
    stream.send(2, [{ x: 1 }]);
    stream.send(2, [{ x: 1.5 }]);
    assertNear(stream.xAt([1, 2]), [0.5, 1.5], 0);
});

test("a new body in the slot of an old one has none of its past", () => {
    const stream = new Stream([{ x: 0 }]);
    stream.send(2, [{ x: 1 }]);
    stream.send(4, [], { removedBodies: [{ id: 1 }] });
    stream.send(6, [{ id: 2, x: 1.5 }], { addedBodies: [{ id: 2 }] });
    assert.deepEqual([stream.states.latest.slotOf(1), stream.states.latest.slotOf(2)], [-1, 0]);
    assertNear(stream.xAt([1, 5], 2), [1.5, 1.5], 0);
});

test("a later keyframe drops the bodies that it lacks, and the rest move on smoothly", () => {
    const stream = new Stream([{ id: 1 }, { id: 2 }]);
    stream.send(2, [{ id: 2, x: 1 }], { keyframe: true, addedBodies: [{ id: 2 }] });
    assert.deepEqual(stream.states.latest.ids(), [2]);
    assertNear(stream.xAt([1], 2), [0.5], 0);
});

test("a tick before all that is kept draws the oldest state", () => {
    const stream = new Stream([{ x: 0 }], 3);
    for (let tick = 1; tick <= 10; tick++) stream.send(tick, [{ x: tick / 2 }]);
    assertNear(stream.xAt([1, 8.5]), [4, 4.25], 0);
});

test("a tick that goes back is refused", () => {
    const stream = new Stream([{}]);
    stream.send(4, []);
    assert.throws(() => {
        stream.send(3, []);
    }, /tick 3 follows tick 4/);
});

test("bodies that stop and start at random are drawn as from a full record", () => {
    const random = seeded(3);
    const ids = Array.from({ length: 30 }, (_, i) => i + 1);
    const stream = new Stream(ids.map((id) => ({ id })));
    const record = [ids.map(() => 0)];
    for (let n = 1; n < 200; n++) {
        const last = record[n - 1] ?? [];
        const xs = last.map((x) => (random() < 0.3 ? x + random() - 0.5 : x));
        record.push(xs);
        const moved = ids.filter((id) => xs[id - 1] !== last[id - 1]);
        stream.send(
            2 * n,
            moved.map((id) => ({ id, x: xs[id - 1] ?? NaN })),
        );
        const [from, to, part] = [record[n - 3], record[n - 2], random()];
        if (!from || !to) continue;
        const drawn = ids.flatMap((id) => stream.xAt([2 * (n - 3 + part)], id));
        assertNear(
            drawn,
            from.map((x, i) => x + part * ((to[i] ?? NaN) - x)),
            1e-6,
        );
    }
});
