// Encodes what a client sends, and decodes what a server does.
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { OrreryError, type ErrorCode } from "../error.js";
import * as pb from "../generated/orrery/v1/protocol_pb.js";
import { SnapshotSchema, type Snapshot } from "../generated/orrery/v1/snapshot_pb.js";
import { toMessage, wordOf } from "../mapping.js";

/** A snapshot with its states still encoded: the library would make an array of every number. */
export interface SplitSnapshot {
    snapshot: Snapshot;
    plain: Uint8Array | undefined;
    compact: Uint8Array | undefined;
}

export type Incoming =
    | Exclude<pb.ServerMessage["event"], { case: "snapshot" }>
    | { case: "snapshot"; value: SplitSnapshot };

type Kind = NonNullable<pb.ClientMessage["request"]["case"]>;

/** A message without its sequence number. Errors name places from `fields` down. */
export function encode(kind: Kind, fields: unknown): Uint8Array {
    const field = pb.ClientMessageSchema.field[kind];
    if (!field.message) throw new Error(`${kind} is no message`);
    return wrap(field.number, toBinary(field.message, toMessage(field.message, fields)));
}

export function wrap(fieldNumber: number, message: Uint8Array): Uint8Array {
    return new BinaryWriter().tag(fieldNumber, WireType.LengthDelimited).bytes(message).finish();
}

export function numbered(sequence: number, request: Uint8Array): Uint8Array {
    const { number } = pb.ClientMessageSchema.field.sequence;
    return new BinaryWriter().tag(number, WireType.Varint).uint64(sequence).raw(request).finish();
}

function split(bytes: Uint8Array): SplitSnapshot {
    const reader = new BinaryReader(bytes);
    const rest = new Uint8Array(bytes.length);
    let restLength = 0;
    let plain: Uint8Array | undefined;
    let compact: Uint8Array | undefined;
    while (reader.pos < reader.len) {
        const start = reader.pos;
        const [number, type] = reader.tag();
        if (number === SnapshotSchema.field.plain.number) plain = reader.bytes();
        else if (number === SnapshotSchema.field.compact.number) compact = reader.bytes();
        else {
            reader.skip(type, number);
            rest.set(bytes.subarray(start, reader.pos), restLength);
            restLength += reader.pos - start;
        }
    }
    return { snapshot: fromBinary(SnapshotSchema, rest.subarray(0, restLength)), plain, compact };
}

export function decode(bytes: Uint8Array): Incoming {
    const reader = new BinaryReader(bytes);
    while (reader.pos < reader.len) {
        const [number, type] = reader.tag();
        if (number === pb.ServerMessageSchema.field.snapshot.number) {
            return { case: "snapshot", value: split(reader.bytes()) };
        }
        reader.skip(type, number);
    }
    return fromBinary(pb.ServerMessageSchema, bytes).event as Incoming;
}

export function errorOf(error: pb.Error | undefined): OrreryError {
    const code = wordOf(pb.ErrorCodeSchema, error?.code ?? 0) as ErrorCode;
    return new OrreryError(code, error?.message ?? "the server gave no reason");
}
