// The compact decoder, against docs/compact.md and against the C codec.
import { create } from "@bufbuild/protobuf";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setting } from "../../../../testing/setting.js";
import { type Snapshot, SnapshotSchema } from "../../src/generated/orrery/v1/snapshot_pb.js";
import { BitReader } from "../../src/states/bits.js";
import { States } from "../../src/states/states.js";
import { assertNear, seeded } from "./numbers.js";
import { DEFAULT_PRECISION, frameOf, readByC, writtenByC } from "./streams.js";

function newStates(precision = DEFAULT_PRECISION): States {
    return new States({ tickRate: 60, unitsPerMetre: 1, precision }, 4);
}

function bytesOf(bits: string): Uint8Array {
    const bytes = bits.replaceAll(" ", "").match(/.{1,8}/g) ?? [];
    return Uint8Array.from(bytes, (byte) => parseInt(byte.padEnd(8, "0"), 2));
}

/** The manual's `code`, the other way round. */
function code(number: number, shift = 0): string {
    const unary = Math.min(Math.floor(number / 2 ** shift), 2);
    const digits = (number - (unary - 1) * 2 ** shift).toString(2);
    return "0".repeat(unary + digits.length - shift - 1) + digits;
}

function snapshotOf(tick: number, compact: Uint8Array, keyframeIds?: number[]): Snapshot {
    const addedBodies = keyframeIds?.map((id) => ({ id }));
    const keyframe = keyframeIds !== undefined;
    return create(SnapshotSchema, { tick: BigInt(tick), compact, keyframe, addedBodies });
}

/** As `readByC` gives it. */
function lineOf(states: States, snapshot: Snapshot): string {
    const { decoder, latest } = states;
    try {
        states.apply(snapshot, undefined, frameOf(snapshot));
    } catch (error) {
        assert.match(String(error), /^Error: compact frame: /);
        return "error";
    }
    const ids = new Map(latest.ids().map((id) => [latest.slotOf(id), id]));
    const slots = frameOf(snapshot) ? [...decoder.changed.subarray(0, decoder.changedCount)] : [];
    const cells = [...Array(decoder.cellCount).keys()];
    const numbersOf = (slot: number) => cells.map((cell) => decoder.value(slot, cell));
    return slots
        .map((slot) => `${[ids.get(slot), decoder.form(slot), ...numbersOf(slot)].join(" ")};`)
        .join("");
}

function readHere(stream: Snapshot[]): string[] {
    const states = newStates();
    return stream.map((snapshot) => lineOf(states, snapshot));
}

test("the manual's example gives the states that it describes", () => {
    const manual = readFileSync(`${setting("ORRERY_TEST_SOURCE_DIR")}/docs/compact.md`, "utf8");
    const stream = [...manual.matchAll(/^Tick (\d+)[^]*?^Bytes: `(.*)`/gm)].map(
        ([, tick, hex = ""], i) =>
            snapshotOf(
                Number(tick),
                Buffer.from(hex.replaceAll(" ", ""), "hex"),
                i === 0 ? [2, 5] : undefined,
            ),
    );
    assert.deepEqual(readHere(stream), [
        "2 3 0 8 0 0 0 0;5 3 -1 8 0 0 0 0;",
        "5 3 2 8 0 0 0 0;",
        "5 7 6 8 0 0 0 0;",
    ]);
});

test("a code of any size and shift is read from any place in a byte", () => {
    assert.deepEqual([code(9), code(8, 2)], ["000001000", "00100"]);
    const reader = new BitReader();
    for (let shift = 0; shift < 32; shift++) {
        for (let size = 0; size <= 32; size++) {
            for (let lead = 1; lead <= 8; lead++) {
                const numbers = [2 ** size - 1, Math.floor(2 ** size * 0.5)];
                reader.start(
                    bytesOf("1".repeat(lead) + numbers.map((n) => code(n, shift)).join("")),
                );
                reader.bits(lead);
                assert.deepEqual([reader.unsignedCode(shift), reader.unsignedCode(shift)], numbers);
                reader.finish();
            }
        }
    }
});

test("it gives the C decoder's integers for streams with every kind of event", () => {
    const seen = new Set<string>();
    for (let seed = 0; seed < 8; seed++) {
        const stream = writtenByC("eventful", seed, seed < 4 ? 100 : 5, 200);
        const [ours, theirs] = [readHere(stream), readByC(stream)];
        for (const [i, snapshot] of stream.entries()) {
            assert.notEqual(theirs[i], "error");
            assert.equal(ours[i], theirs[i], `seed ${seed}, snapshot ${i}`);
            const header = (snapshot.compact[0] ?? 0) >> 6;
            seen.add(`${snapshot.keyframe ? "keyframe" : "change"} ${header}`);
            if (snapshot.removedBodies.length > 0) seen.add("removal");
            if (!snapshot.keyframe && snapshot.addedBodies.length > 0) seen.add("spawn");
            if (snapshot.tick >= 2n ** 32n) seen.add("wrapped tick");
            for (const [, form] of ours[i]?.matchAll(/;\d+ (\d)/g) ?? [])
                seen.add(`form ${form ?? ""}`);
        }
    }
    // Four headers in two kinds of snapshot, three events and eight forms.
    assert.equal(seen.size, 4 * 2 + 3 + 8, [...seen].join(", "));
});

test("whole numbers become the room's units by the manual's steps", () => {
    const stream = writtenByC("eventful", 1, 40, 50);
    const states = newStates();
    const { latest } = states;
    for (const snapshot of stream) {
        for (const state of lineOf(states, snapshot).split(";").slice(0, -1)) {
            const [id = 0, form = 0, ...numbers] = state.split(" ").map(Number);
            const slot = latest.slotOf(id);
            const vector = (i: number, step: number) =>
                numbers.slice(3 * i, 3 * i + 3).map((n) => n * step);
            const rotation = vector(1, Math.SQRT1_2 / 255);
            rotation.splice(form & 3, 0, Math.sqrt(1 - Math.hypot(...rotation) ** 2));
            const [from, to] = [3 * slot, 3 * slot + 3];
            assertNear(latest.positions.subarray(from, to), vector(0, 1 / 512), 0);
            assertNear(latest.rotations.subarray(4 * slot, 4 * slot + 4), rotation, 1e-7);
            assertNear(latest.velocities.subarray(from, to), vector(2, 1 / 64), 0);
            assertNear(latest.angularVelocities.subarray(from, to), vector(3, 1 / 64), 0);
            assert.equal(latest.awake[slot], form < 4 ? 1 : 0);
        }
    }
});

test("a rotation whose three components are too long is still a unit quaternion", () => {
    const states = newStates();
    const frame = bytesOf(`00 01 ${code(1)} ${code(1)} 011 111 ${code(600)} ${code(800)} 1`);
    assert.equal(lineOf(states, snapshotOf(0, frame, [1])), "1 3 0 0 0 300 400 0;");
    assertNear(states.latest.rotations.subarray(0, 4), [0.6, 0.8, 0, 0], 1e-7);
});

const AT_REST = "011 111 111";
const MALFORMED: [bits: string, cause: RegExp][] = [
    ["", /ends early/],
    ["00 01 1 1", /bits follow/],
    ["00 01 1 000 00000000", /bits follow/],
    [`00 0 ${code(32)}`, /last group has 32/],
    [`00 0 01 ${code(33)}`, /shift of 32/],
    [`00 0 ${"0".repeat(34)}1${"0".repeat(32)}`, /more than 32 digits/],
    [`00 0 01 01 0 000000 ${code(1)} 1`, /rank 1 is beyond/],
    [`00 0 001 01 0 000000 ${code(0)} ${code(2 ** 32 - 1)} 1`, /rank 4294967296 is beyond/],
    [`00 01 01 ${code(3)} ${AT_REST}`, /body 3, which is unknown/],
    [`00 01 01 ${code(2)} ${AT_REST}`, /body 2, which has a track/],
    [`00 01 001 ${code(5)} ${AT_REST} ${code(2 ** 32 - 5)} ${AT_REST}`, /body 4294967297/],
    [`00 01 ${code(2 ** 32 - 1)}`, /ends early/],
    ["01 01 1", /velocities/],
];

test("each malformed frame of the manual is refused with its cause, as in C", () => {
    const keyframe = snapshotOf(0, bytesOf(`00 01 01 ${code(2)} ${AT_REST}`), [1, 2, 5]);
    for (const [bits, cause] of MALFORMED) {
        const [states, bad] = [newStates(), snapshotOf(1, bytesOf(bits))];
        states.apply(keyframe, undefined, keyframe.compact);
        assert.throws(() => {
            states.apply(bad, undefined, bad.compact);
        }, cause);
        assert.equal(readByC([keyframe, bad])[1], "error", bits);
    }
});

test("a full frame may bring velocities, and the end of its series is ignored, as in C", () => {
    const stream = [
        snapshotOf(0, bytesOf(`00 01 01 ${code(2)} ${AT_REST}`), [2]),
        snapshotOf(1, bytesOf(`11 01 ${code(2)} 011 ${"1".repeat(38)} ${code(6)}`)),
    ];
    const lines = [`2 3${" 0".repeat(6)};`, `2 3${" 0".repeat(12)};`];
    assert.deepEqual([readHere(stream), readByC(stream)], [lines, lines]);
});

function damaged(frame: Uint8Array, random: () => number): Uint8Array {
    const copy = frame.slice();
    const at = Math.floor(random() ** 2 * frame.length);
    const kind = random();
    if (kind < 0.1) return copy.subarray(0, at);
    if (kind < 0.2) return copy.fill(kind < 0.15 ? 0 : 255, at, at + 6);
    if (kind < 0.3) return copy.map((byte, i) => (i < at ? byte : 256 * random()));
    copy[at] = (frame[at] ?? 0) ^ (1 << (8 * random()));
    return copy;
}

test("C refuses the same damaged frames, and reads the same integers from the rest", () => {
    const verdicts = { refused: 0, read: 0 };
    for (let seed = 0; seed < 24; seed++) {
        const random = seeded(seed);
        const stream = writtenByC("eventful", seed, seed % 3 === 0 ? 45 : 4, 6);
        const trials = Array.from({ length: 60 }, () => {
            const victim = Math.floor(random() * stream.length);
            const trial = stream.map((each, i) =>
                i === victim ? { ...each, compact: damaged(each.compact, random) } : each,
            );
            const lines = readHere(trial);
            const count = lines.indexOf("error") + 1 || lines.length;
            verdicts[lines.includes("error") ? "refused" : "read"]++;
            return { snapshots: trial.slice(0, count), lines: lines.slice(0, count) };
        });
        const theirs = readByC(trials.flatMap((trial) => trial.snapshots));
        for (const [i, line] of trials.flatMap((trial) => trial.lines).entries())
            assert.equal(line, theirs[i], `seed ${seed}, line ${i}`);
    }
    assert(verdicts.refused > 200 && verdicts.read > 200, JSON.stringify(verdicts));
});

test("a precision that is out of range is refused", () => {
    for (const flaw of [{ position: 0 }, { velocity: NaN }, { rotationBits: 25 }]) {
        const precision = { ...DEFAULT_PRECISION, rotationBits: 9, angularVelocity: 1, ...flaw };
        assert.throws(() => newStates(precision), /precision is out of range/);
    }
});
