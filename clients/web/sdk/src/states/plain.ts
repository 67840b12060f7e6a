// Reads an encoded `PlainStates` straight into the bodies' columns, with no array of numbers between.
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import type { BodyStates } from "./bodies.js";

const [IDS, POSITIONS, ROTATIONS, VELOCITIES, ANGULAR_VELOCITIES, ASLEEP] = [1, 2, 3, 4, 5, 6];

function malformed(cause: string): Error {
    return new Error(`plain states: ${cause}`);
}

/** Protobuf lets a packed field come in pieces, or a value at a time. */
function piecesByField(message: Uint8Array): Map<number, Uint8Array[]> {
    const pieces = new Map<number, Uint8Array[]>();
    for (let field = IDS; field <= ASLEEP; field++) pieces.set(field, []);
    const reader = new BinaryReader(message);
    while (reader.pos < reader.len) {
        const [field, type] = reader.tag();
        const piece = type === WireType.LengthDelimited ? reader.bytes() : reader.skip(type, field);
        pieces.get(field)?.push(piece);
    }
    return pieces;
}

function joined(pieces: Uint8Array[] = []): Uint8Array {
    if (pieces.length === 1 && pieces[0]) return pieces[0];
    const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    let at = 0;
    for (const piece of pieces) {
        whole.set(piece, at);
        at += piece.length;
    }
    return whole;
}

function readSlots(ids: Uint8Array, bodies: BodyStates): Int32Array {
    const slots = new Int32Array(Math.min(ids.length, bodies.slotCount));
    const reader = new BinaryReader(ids);
    let count = 0;
    for (let last = -1; reader.pos < reader.len;) {
        const id = reader.uint32();
        const slot = bodies.slotOf(id);
        if (slot < 0) throw malformed(`body ${id} is unknown`);
        if (id <= last) throw malformed(`body ${id} is out of order`);
        slots[count++] = slot;
        last = id;
    }
    return slots.subarray(0, count);
}

function readColumn(bytes: Uint8Array, slots: Int32Array, width: number, to: Float32Array): void {
    if (bytes.length !== 4 * width * slots.length)
        throw malformed(`a column of ${bytes.length} bytes does not fit ${slots.length} bodies`);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let row = 0, at = 0; row < slots.length; row++) {
        const first = width * (slots[row] ?? 0);
        for (let i = 0; i < width; i++, at += 4) {
            const value = view.getFloat32(at, true);
            if (!Number.isFinite(value)) throw malformed("a number is not finite");
            to[first + i] = value;
        }
    }
}

/** Returns the slots to which it gave a state. */
export function readPlainStates(message: Uint8Array, bodies: BodyStates): Int32Array {
    const pieces = piecesByField(message);
    const column = (field: number) => joined(pieces.get(field));
    const slots = readSlots(column(IDS), bodies);
    readColumn(column(POSITIONS), slots, 3, bodies.positions);
    readColumn(column(ROTATIONS), slots, 4, bodies.rotations);
    const [velocities, spins] = [column(VELOCITIES), column(ANGULAR_VELOCITIES)];
    if (velocities.length > 0) readColumn(velocities, slots, 3, bodies.velocities);
    if (spins.length > 0) readColumn(spins, slots, 3, bodies.angularVelocities);
    for (let row = 0; row < slots.length; row++) bodies.awake[slots[row] ?? 0] = 1;
    const asleep = readSlots(column(ASLEEP), bodies);
    for (let row = 0; row < asleep.length; row++) bodies.awake[asleep[row] ?? 0] = 0;
    return slots;
}
