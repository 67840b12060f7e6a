// Streams from the C codec, through tests/unit/proto/compact_streams.c.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { execFileSync } from "node:child_process";
import { setting } from "../../../../testing/setting.js";
import { PrecisionSchema } from "../../src/generated/orrery/v1/precision_pb.js";
import { type Snapshot, SnapshotSchema } from "../../src/generated/orrery/v1/snapshot_pb.js";

export const DEFAULT_PRECISION = create(PrecisionSchema, { position: 1 / 512, velocity: 1 / 64 });

function run(words: (string | number)[], input?: Buffer): Buffer {
    const program = setting("ORRERY_TEST_COMPACT_STREAMS");
    return execFileSync(program, words.map(String), { input, maxBuffer: 2 ** 28 });
}

export function writtenByC(
    kind: "eventful" | "busy",
    seed: number,
    bodies: number,
    snapshots: number,
): Snapshot[] {
    const bytes = run([kind, seed, bodies, snapshots]);
    const stream = [];
    for (let at = 0; at < bytes.length;) {
        const start = at + 4;
        at = start + bytes.readUInt32LE(at);
        stream.push(fromBinary(SnapshotSchema, new Uint8Array(bytes.subarray(start, at))));
    }
    return stream;
}

/** A line for each snapshot: `error`, or `id form number...;` for each state. */
export function readByC(stream: Snapshot[]): string[] {
    const encoded = new Map([...new Set(stream)].map((s) => [s, toBinary(SnapshotSchema, s)]));
    const pieces = stream.flatMap((snapshot) => {
        const bytes = encoded.get(snapshot) ?? new Uint8Array();
        const length = Buffer.alloc(4);
        length.writeUInt32LE(bytes.length);
        return [length, bytes];
    });
    return run(["read"], Buffer.concat(pieces)).toString().split("\n").slice(0, -1);
}

export function frameOf(snapshot: Snapshot): Uint8Array | undefined {
    return Object.hasOwn(snapshot, "compact") ? snapshot.compact : undefined;
}
