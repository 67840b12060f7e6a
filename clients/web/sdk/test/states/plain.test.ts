// The reader of plain states.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import assert from "node:assert/strict";
import { test } from "node:test";
import { BodyStates } from "../../src/states/bodies.js";
import { readPlainStates } from "../../src/states/plain.js";
import { seeded } from "./numbers.js";
import { type Columns, plainBytes } from "./plain_bytes.js";

const TWO = {
    ids: [7, 4294967295],
    positions: [1, 2, 3, 4, 5, 6],
    rotations: [1, 0, 0, 0, 0, 1, 0, 0],
    velocities: [7, 8, 9, 10, 11, 12],
    angularVelocities: [-1, -2, -3, -4, -5, -6],
    asleep: [7],
};

function read(message: Uint8Array): Record<string, number[]> {
    const bodies = new BodyStates();
    for (const id of TWO.ids) bodies.add(id);
    readPlainStates(message, bodies);
    return {
        ids: bodies.ids(),
        positions: [...bodies.positions],
        rotations: [...bodies.rotations],
        velocities: [...bodies.velocities],
        angularVelocities: [...bodies.angularVelocities],
        asleep: bodies.ids().filter((id) => !bodies.awake[bodies.slotOf(id)]),
    };
}

test("each column reaches its bodies", () => {
    assert.deepEqual(read(plainBytes(TWO)), TWO);
});

test("a column may come in pieces or unpacked, among fields of a later release", () => {
    const writer = new BinaryWriter().tag(1, WireType.Varint).uint32(7);
    writer.tag(2, WireType.Bit32).float(1).tag(99, WireType.LengthDelimited).string("new");
    writer.raw(plainBytes({ ...TWO, ids: TWO.ids.slice(1), positions: TWO.positions.slice(1) }));
    assert.deepEqual(read(writer.finish()), TWO);
});

test("malformed columns are refused with their cause", () => {
    const flaws: [Columns, RegExp][] = [
        [{ ids: [7, 8] }, /body 8 is unknown/],
        [{ ids: [7, 7] }, /body 7 is out of order/],
        [{ asleep: [9] }, /body 9 is unknown/],
        [{ positions: [1, 2, 3] }, /12 bytes does not fit 2 bodies/],
        [{ velocities: [1, 2, 3, 4, 5, NaN] }, /not finite/],
    ];
    for (const [flaw, cause] of flaws)
        assert.throws(() => read(plainBytes({ ...TWO, ...flaw })), cause);
});

test("damaged bytes give an error or finite numbers", () => {
    const random = seeded(1);
    let refused = 0;
    for (let trial = 0; trial < 2000; trial++) {
        const bytes = plainBytes(TWO).map((byte) => (random() < 0.03 ? 256 * random() : byte));
        let numbers: number[] = [];
        try {
            numbers = Object.values(read(bytes)).flat();
        } catch {
            refused++;
        }
        assert(numbers.every(Number.isFinite), `trial ${trial}`);
    }
    assert(refused > 200 && refused < 1800, `${refused} were refused`);
});
