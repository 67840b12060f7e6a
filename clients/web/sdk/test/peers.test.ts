// Servers that the real one cannot stand in for: a later release, and what is no Orrery server.
import assert from "node:assert/strict";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { test as unitTest } from "node:test";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { connect } from "@orrery/client";
import { type WebSocket, WebSocketServer } from "ws";
import { serverMessage as message } from "../../../testing/scripted_node";
import * as pb from "../src/generated/orrery/v1/protocol_pb.js";
import { SnapshotSchema } from "../src/generated/orrery/v1/snapshot_pb.js";
import { Deframer, framed } from "../src/net/framing.js";
import { wrap } from "../src/net/wire.js";
import { refused, type Rig, test } from "./harness";

/** A field that no message has. */
const NOVELTY = wrap(999, Uint8Array.of(1, 2, 3));

async function mock(rig: Rig, answer: (heard: pb.ClientMessage, socket: WebSocket) => void) {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    rig.defer(server.close.bind(server));
    server.on("connection", (socket) => {
        socket.on("message", (bytes: Buffer) => {
            answer(fromBinary(pb.ClientMessageSchema, bytes), socket);
        });
    });
    await once(server, "listening");
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a later server's messages, fields and error codes do no harm", async (rig) => {
    const keyframe = create(SnapshotSchema, {
        tick: 5n,
        keyframe: true,
        addedBodies: [{ id: 1, firstShapeId: 1, body: { name: "a", shapes: [{}] } }],
        plain: { ids: [1], positions: [1, 2, 3], rotations: [0, 0, 0, 1] },
    });
    const snapshot = Buffer.concat([NOVELTY, toBinary(SnapshotSchema, keyframe), NOVELTY]);
    const address = await mock(rig, ({ request, sequence }, socket) => {
        const send = (bytes: Uint8Array) => {
            socket.send(NOVELTY);
            socket.send(Buffer.concat([NOVELTY, bytes]));
        };
        if (request.case === "hello") {
            send(message({ case: "welcome", value: { user: "ann", role: pb.Role.PLAYER } }));
        } else if (request.case === "join") {
            const joined = {
                room: { name: "r", tickRate: 60, unitsPerMetre: 1 },
                snapshotRate: 30,
            };
            const result = { case: "joined", value: joined } as const;
            send(message({ case: "reply", value: { sequence, tick: 5n, result } }));
            send(wrap(pb.ServerMessageSchema.field.snapshot.number, snapshot));
        } else if (request.case !== "acknowledge") {
            const result = { case: "error", value: { code: 999, message: "not today" } } as const;
            send(message({ case: "reply", value: { sequence, result: result as never } }));
        }
    });
    const room = await (await rig.connect(address)).join({ room: "r", encoding: "plain" });
    assert.deepEqual([room.tick, room.body("a")?.position], [5, [1, 2, 3]]);
    await refused(room.pause(), "unknown", /^not today$/);
});

test("what is no Orrery server is told from one", async (rig) => {
    const saying = (words: string | Uint8Array) =>
        mock(rig, (_, socket) => {
            socket.send(words);
        });
    await refused(connect(await saying("hello")), "unreachable", /no Orrery server/);
    await refused(connect(await saying(Uint8Array.of(10, 99))), "protocol", /cannot be read/);
    const silent = await mock(rig, () => undefined);
    await refused(connect(silent, { timeoutMs: 50 }), "unreachable", /no answer for 50 ms/);
});

unitTest("TCP's messages come out whole however the stream is split", () => {
    const sizes = [0, 1, 127, 128, 0, 16_383, 16_384, 5];
    const messages = sizes.map((size) => Uint8Array.from({ length: size }, (_, i) => i + size));
    const stream = Buffer.concat(messages.map(framed));
    for (const stride of [1, 2, 3, 129, 1000, stream.length]) {
        const deframer = new Deframer();
        const got = [];
        for (let at = 0; at < stream.length; at += stride) {
            got.push(...deframer.push(stream.subarray(at, at + stride)));
        }
        assert.deepEqual(got, messages);
    }
    assert.throws(() => [...new Deframer().push(Buffer.alloc(9, 0xff))], /too long/);
});
