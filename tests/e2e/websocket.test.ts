// The real server's WebSocket, against RFC 6455. The package `ws` reads all that the server sends,
// and writes what it is willing to. tests/unit/server/http_test.c has clocks and slow readers.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import WebSocket from "ws";
import { type Server, startServer } from "../../clients/testing/server";
import {
    ClientMessageSchema,
    Encoding,
    ErrorCode,
    type Reply,
    Role,
    type ServerMessage,
    ServerMessageSchema,
} from "../../clients/web/sdk/src/generated/orrery/v1/protocol_pb";
import { Bell, handshake, RawClient } from "./raw_client";

const PATIENT = ["--handshake-timeout-ms", "600000"];
const server = await startServer([...PATIENT, "--max-scene-bytes", "1MiB"]);
after(() => server.stop());

// Frames and messages

const FINAL = 0x80;
const [CONTINUATION, TEXT, BINARY, CLOSE, PING] = [0, 1, 2, 8, 9];
const MASK = [0x37, 0xfa, 0x21, 0x3d];

function header(first: number, length: number | bigint): Buffer {
    const lengthBytes = length < 126 ? 0 : length < 65536 ? 2 : 8;
    const long = Buffer.alloc(8);
    long.writeBigUInt64BE(BigInt(length));
    const second = { 0: Number(length), 2: 126, 8: 127 }[lengthBytes];
    return Buffer.from([first, 0x80 | second, ...long.subarray(8 - lengthBytes), ...MASK]);
}

function frame(first: number, payload: Uint8Array | number[] = []): Buffer {
    const masked = Uint8Array.from(payload, (byte, i) => byte ^ (MASK[i % 4] ?? 0));
    return Buffer.concat([header(first, payload.length), masked]);
}

const closeFrame = (code: number, reason: number[] = []) =>
    frame(FINAL | CLOSE, [code >> 8, code & 0xff, ...reason]);

type Request = MessageInitShape<typeof ClientMessageSchema>["request"];

function encode(request: Request, sequence?: bigint): Uint8Array {
    return toBinary(ClientMessageSchema, create(ClientMessageSchema, { sequence, request }));
}

const hello = (token?: string) => encode({ case: "hello", value: { version: 1, token } });
const ping = (sequence: bigint) => encode({ case: "ping", value: {} }, sequence);

/** Fills a message up with fields 1 << 10, which the server does not know and skips. */
function padded(message: Uint8Array, size: number): Buffer {
    const missing = size - message.length;
    const filler = Buffer.alloc(missing, Buffer.from([0x80, 0x40, 0x00]));
    // The last field's varint takes up the remainder.
    const tail = [0x80, 0x80, 0x01].slice(2 - (missing % 3));
    filler.set(tail, missing - tail.length);
    return Buffer.concat([message, filler]);
}

function createRoom(room: string, bodyCount: number): Uint8Array {
    const bodies = Array.from({ length: bodyCount }, (_, i) => ({
        name: `ball-${i}`,
        position: [2 * (i % 64), 0, 2 * Math.floor(i / 64)],
        shapes: [{ geometry: { case: "sphere" as const, value: { radius: 0.5 } } }],
    }));
    return encode({ case: "createRoom", value: { room, paused: true, scene: { bodies } } }, 1n);
}

class Client {
    readonly ws: WebSocket;
    readonly events: ServerMessage["event"][] = [];
    readonly pongs: string[] = [];
    readonly bell = new Bell();
    private socket?: Socket;
    private closeCode?: number;

    private constructor(at: Server) {
        this.ws = new WebSocket(at.socketUrl);
        this.ws.on("upgrade", (response) => (this.socket = response.socket));
        this.ws.on("message", (bytes: Buffer, isBinary) => {
            assert(isBinary);
            this.events.push(fromBinary(ServerMessageSchema, bytes).event);
        });
        this.ws.on("pong", (bytes) => this.pongs.push(bytes.toString("latin1")));
        this.ws.on("close", (code) => (this.closeCode = code));
        for (const name of ["message", "pong", "close"]) this.ws.on(name, this.bell.ring);
    }

    static async open(at = server): Promise<Client> {
        const client = new Client(at);
        await once(client.ws, "open");
        return client;
    }

    static async greeted(at = server, token?: string): Promise<Client> {
        const client = await Client.open(at);
        client.ws.send(hello(token));
        assert.equal((await client.next()).case, "welcome");
        return client;
    }

    /** Writes to the socket, behind the library's back. */
    inject(...frames: Buffer[]): void {
        this.socket?.write(Buffer.concat(frames));
    }

    async next(): Promise<ServerMessage["event"]> {
        await this.bell.until(() => this.events.length > 0 || this.closeCode !== undefined);
        return this.events.shift() ?? assert.fail(`closed with ${String(this.closeCode)}`);
    }

    async reply(sequence: bigint): Promise<Reply> {
        const event = await this.next();
        assert(event.case === "reply", `got ${String(event.case)}`);
        assert.equal(event.value.sequence, sequence);
        if (event.value.result.case === "error") assert.fail(event.value.result.value.message);
        return event.value;
    }

    async expectClose(code: number): Promise<void> {
        await this.bell.until(() => this.closeCode !== undefined);
        assert.deepEqual([this.closeCode, this.events], [code, []]);
    }

    async expectGoodbye(closeCode: number, code: ErrorCode, cause: RegExp): Promise<void> {
        const event = await this.next();
        assert(event.case === "goodbye" && event.value.reason, `got ${String(event.case)}`);
        assert.match(event.value.reason.message, cause);
        assert.equal(event.value.reason.code, code);
        await this.expectClose(closeCode);
    }

    async close(): Promise<void> {
        this.ws.close(1000);
        await this.expectClose(1000);
    }
}

// The handshake

test("the RFC's sample key gets its answer, and no extension or subprotocol", async () => {
    const client = new RawClient(server.httpPort).send(
        handshake({
            Upgrade: "WebSocket",
            Connection: "keep-alive, upgrade",
            "Sec-WebSocket-Extensions": "permessage-deflate",
            "Sec-WebSocket-Protocol": "chat",
        }),
    );
    const { status, headers } = await client.answer();
    assert.equal(status, 101);
    assert.deepEqual(headers, {
        upgrade: "websocket",
        connection: "Upgrade",
        "sec-websocket-accept": "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=",
    });
    client.socket.destroy();
});

const badHandshakes: [what: string, text: string, status: number][] = [
    ["no Upgrade", handshake({ Upgrade: undefined }), 426],
    ["version 8", handshake({ "Sec-WebSocket-Version": "8" }), 426],
    ["no version", handshake({ "Sec-WebSocket-Version": undefined }), 426],
    ["no Connection", handshake({ Connection: undefined }), 400],
    ["no key", handshake({ "Sec-WebSocket-Key": undefined }), 400],
    ["a key of 18 bytes", handshake({ "Sec-WebSocket-Key": "A".repeat(24) }), 400],
    ["a key that is not base64", handshake({ "Sec-WebSocket-Key": `${"?".repeat(22)}==` }), 400],
    ["a body", `${handshake({ "Content-Length": "1" })}x`, 400],
    ["HTTP/1.0", handshake().replace("1.1", "1.0"), 400],
    ["POST", handshake().replace("GET", "POST"), 405],
    ["another path", handshake().replace("/ws", "/wss"), 404],
];
for (const [what, text, status] of badHandshakes) {
    test(`a handshake with ${what} gets ${status}`, async () => {
        const client = new RawClient(server.httpPort).send(text);
        const answer = await client.answer();
        assert.equal(answer.status, status);
        assert.equal(answer.headers["sec-websocket-version"], status === 426 ? "13" : undefined);
        client.socket.destroy();
    });
}

test("frames that come with the handshake are read, but none after a close", async () => {
    // The masked ping and the unmasked "Hello" are those of section 5.7.
    const sample = Buffer.from("898537fa213d7f9f4d5158", "hex");
    const client = new RawClient(server.httpPort);
    client.send(handshake(), sample, closeFrame(1000), sample, frame(FINAL | BINARY, hello()));
    assert.equal((await client.answer()).status, 101);
    assert.equal((await client.take(11)).toString("hex"), "8a0548656c6c6f" + "880203e8");
    await client.expectEnd();
});

// What is allowed

test("a message may be cut anywhere, with empty fragments and pings between", async () => {
    const client = await Client.greeted();
    const pings: string[] = [];
    for (let cut = 0; cut <= 20; cut++) {
        const sequence = BigInt(cut + 1);
        const message = padded(ping(sequence), 20);
        client.ws.send(message.subarray(0, cut), { fin: false });
        pings.push(`at ${cut}`);
        client.ws.ping(`at ${cut}`);
        client.ws.send(Buffer.alloc(0), { fin: false });
        client.ws.pong("unasked");
        client.ws.send(message.subarray(cut));
        assert.equal((await client.reply(sequence)).result.case, "pong");
    }
    assert.deepEqual(client.pongs, pings);
    await client.close();
});

test("a ping of 0 to 125 bytes is echoed at once, even before the hello has ended", async () => {
    const client = await Client.open();
    client.ws.send(hello().subarray(0, 1), { fin: false });
    for (let size = 0; size <= 125; size++) {
        const payload = Buffer.from(Array.from({ length: size }, (_, i) => 255 - i));
        client.ws.ping(payload);
        await client.bell.until(() => client.pongs.length > size);
        assert.equal(client.pongs[size], payload.toString("latin1"));
    }
    await client.close();
});

test("messages are read in each form of length, up to exactly their limits", async () => {
    const client = await Client.open();
    client.ws.send(padded(hello(), 4096));
    assert.equal((await client.next()).case, "welcome");
    for (const size of [125, 126, 127, 4095, 4096, 4097, 65535, 65536]) {
        client.ws.send(padded(ping(BigInt(size)), size));
        await client.reply(BigInt(size));
    }
    await client.close();
});

for (const fragmentBytes of [1000, 1 << 20]) {
    test(`a large scene goes up in fragments of ${fragmentBytes} and comes down whole`, async () => {
        const client = await Client.greeted();
        const room = `large-${fragmentBytes}`;
        const message = createRoom(room, 2000);
        assert(message.length > 65536);
        for (let at = 0; at < message.length; at += fragmentBytes)
            client.ws.send(message.subarray(at, at + fragmentBytes), { fin: false });
        client.ws.send(Buffer.alloc(0));
        client.ws.send(encode({ case: "join", value: { room } }, 2n));
        await client.reply(1n);
        await client.reply(2n);
        const keyframe = await client.next();
        assert(keyframe.case === "snapshot");
        const names = Array.from({ length: 2000 }, (_, i) => `ball-${i}`);
        assert.deepEqual(
            keyframe.value.addedBodies.map((added) => added.body?.name),
            names,
        );
        await client.close();
    });
}

test("a close is echoed with its code, after the replies that are owed", async () => {
    for (const code of [1000, 1001, 1003, 1007, 1011, 1014, 3000, 4999]) {
        const client = await Client.greeted();
        client.ws.send(createRoom(`closing-${code}`, 1));
        client.ws.close(code, "à bientôt 👋");
        await client.reply(1n);
        await client.expectClose(code);
    }
});

test("a close with no code gets none, even in the middle of a message", async () => {
    const client = await Client.greeted();
    client.ws.send(ping(1n), { fin: false });
    client.ws.close();
    await client.expectClose(1005);
});

// What is not

const bytes = (hex: string) => Buffer.from(hex.replaceAll(" ", ""), "hex");
const faults: [what: string, frames: Buffer[], closeCode: number, cause: RegExp][] = [
    ["an unmasked message", [bytes("82 04 08012a00")], 1002, /masked/],
    ["an unmasked ping", [bytes("89 00")], 1002, /masked/],
    ["a text message", [frame(FINAL | TEXT, [0x68, 0x69])], 1003, /binary/],
    ["the first fragment of a text", [frame(TEXT)], 1003, /binary/],
    ["a continuation of nothing", [frame(FINAL | CONTINUATION)], 1002, /continues no/],
    ["a message within a message", [frame(BINARY), frame(FINAL | BINARY)], 1002, /began before/],
    ["a fragmented ping", [frame(PING)], 1002, /control frame/],
    ["a fragmented close", [frame(CLOSE)], 1002, /control frame/],
    ["a ping of 126 bytes", [frame(FINAL | PING, Buffer.alloc(126))], 1002, /125/],
    ["a length of 4 in two bytes", [bytes("82 fe 0004 00000000")], 1002, /length/],
    ["a length of 65,535 in eight", [bytes("82 ff 000000000000ffff 00000000")], 1002, /length/],
    ["a length of 2^63", [header(FINAL | BINARY, 1n << 63n)], 1002, /length/],
    ["bytes that are no message", [frame(FINAL | BINARY, [0xff])], 1002, /./],
    ["a close of one byte", [frame(FINAL | CLOSE, [0x03])], 1002, /bad code/],
];
for (const bit of [0x10, 0x20, 0x40]) {
    faults.push([`reserved bit ${bit}`, [frame(FINAL | bit | BINARY)], 1002, /reserved bit/]);
    faults.push([`a ping with bit ${bit}`, [frame(FINAL | bit | PING)], 1002, /reserved bit/]);
}
for (const opcode of [3, 4, 5, 6, 7, 11, 12, 13, 14, 15])
    faults.push([`opcode ${opcode}`, [frame(FINAL | opcode)], 1002, /reserved opcode/]);
for (const code of [0, 999, 1004, 1005, 1006, 1015, 1016, 2999, 5000, 65535])
    faults.push([`close code ${code}`, [closeFrame(code)], 1002, /bad code/]);
// A stray continuation, one cut short, an overlong form, a surrogate, and one past U+10FFFF.
for (const hex of ["80", "e282", "c0af", "eda080", "f4908080", "00ff"])
    faults.push([`close reason ${hex}`, [closeFrame(1000, [...bytes(hex)])], 1007, /UTF-8/]);

for (const [what, frames, closeCode, cause] of faults) {
    test(`${what} ends the connection with ${closeCode}, between two requests`, async () => {
        const client = await Client.greeted();
        client.inject(frame(FINAL | BINARY, ping(1n)), ...frames, frame(FINAL | BINARY, ping(2n)));
        await client.reply(1n);
        await client.expectGoodbye(closeCode, ErrorCode.PROTOCOL, cause);
    });
}

test("a close reason may hold NUL, which is UTF-8", async () => {
    const client = await Client.greeted();
    client.ws.close(1000, "a\0b");
    await client.expectClose(1000);
});

const start = frame(BINARY, padded(ping(1n), 65536));
const emptyBodies = { scene: { bodies: Array.from({ length: 10000 }, () => ({})) } };
const swelling = frame(FINAL | BINARY, encode({ case: "createRoom", value: emptyBodies }, 1n));
const excesses: [what: string, frames: Buffer[], cause: RegExp][] = [
    ["a message's decoded size", [swelling], /to decode/],
    ["a message", [frame(FINAL | BINARY, padded(ping(1n), 65537))], /--max-message-bytes/],
    ["a sum of fragments", [start, frame(CONTINUATION, [0])], /--max-message-bytes/],
    ["a header alone", [header(FINAL | BINARY, (1 << 20) + 1)], /--max-scene-bytes/],
    ["a later header", [start, header(CONTINUATION, (1n << 63n) - 1n)], /--max-scene-bytes/],
];
for (const [what, frames, cause] of excesses) {
    test(`${what} that is over the limit gets 1009`, async () => {
        const client = await Client.greeted();
        client.inject(...frames);
        await client.expectGoodbye(1009, ErrorCode.LIMIT, cause);
    });
}

test("too large a hello gets 1009, though the client is still sending it", async () => {
    for (const size of [4097, 4 << 20]) {
        const client = await Client.open();
        client.ws.send(Buffer.alloc(size));
        await client.expectGoodbye(1009, ErrorCode.LIMIT, /--max-handshake-bytes/);
    }
});

// The server's own reasons

test("a reader that stalls misses snapshots, and then reads whole frames again", async (t) => {
    const busy = await startServer([...PATIENT, "--silence-timeout-ms", "600000"]);
    t.after(() => busy.stop());
    const bodies = Array.from({ length: 2000 }, (_, i) => ({
        position: [i % 50, 0, Math.floor(i / 50)],
        velocity: [0, 1, 0],
        shapes: [{ sphere: { radius: 0.1 } }],
    }));
    const body = JSON.stringify({ gravity: [0, 0, 0], bodies });
    assert((await fetch(`${busy.url}api/rooms/swarm`, { method: "PUT", body })).ok);
    const client = await Client.greeted(busy);
    const terms = { role: Role.SPECTATOR, encoding: Encoding.PLAIN, snapshotRate: 60 };
    client.ws.send(encode({ case: "join", value: { room: "swarm", ...terms } }, 1n));
    await client.reply(1n);

    client.ws.pause();
    const skipped = async () =>
        /^orrery_snapshots_skipped_total (\d+)/m.exec(
            await (await fetch(`${busy.url}metrics`)).text(),
        )?.[1];
    while (Number(await skipped()) < 10) await sleep(50);
    client.ws.ping("still here");
    client.ws.resume();

    const ticks: bigint[] = [];
    const hasGap = () => ticks.some((tick, i) => tick - (ticks[i - 1] ?? tick) > 1n);
    while (!hasGap() || client.pongs.length === 0) {
        const event = await client.next();
        assert(event.case === "snapshot", `got ${String(event.case)}`);
        assert.equal(event.value.plain?.ids.length, 2000);
        ticks.push(event.value.tick);
    }
    assert.deepEqual(client.pongs, ["still here"]);
    client.ws.terminate();
});

test("TCP and WebSocket share --max-connections; stopping closes with 1001", async (t) => {
    const small = await startServer([...PATIENT, "--max-connections", "2"]);
    t.after(() => small.stop());
    const overTcp = new RawClient(Number(small.address.split(":")[1]));
    await overTcp.send(Uint8Array.of(hello().length), hello()).take(1);
    const admitted = await Client.greeted(small);
    await (await Client.open(small)).expectGoodbye(1013, ErrorCode.LIMIT, /--max-connections/);
    await Promise.all([small.stop(), admitted.expectGoodbye(1001, ErrorCode.SHUTTING_DOWN, /./)]);
});

test("a bad token gets 1008, a connection too many 1013, and a message too large 1009", async (t) => {
    const secret = "only for this test, and long enough";
    const folder = mkdtempSync(join(tmpdir(), "orrery-"));
    writeFileSync(join(folder, "secret"), secret);
    const flags = ["--secret-file", join(folder, "secret"), "--max-user-connections", "1"];
    const guarded = await startServer([...PATIENT, ...flags]);
    t.after(() => guarded.stop());
    rmSync(folder, { recursive: true });
    const signed = [{ alg: "HS256" }, { sub: "ann", role: "player", exp: 2 ** 32 }]
        .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
        .join(".");
    const token = `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;

    const first = await Client.greeted(guarded, token);
    const [second, stranger] = [await Client.open(guarded), await Client.open(guarded)];
    second.ws.send(hello(token));
    stranger.ws.send(hello());
    await second.expectGoodbye(1013, ErrorCode.LIMIT, /--max-user-connections/);
    await stranger.expectGoodbye(1008, ErrorCode.UNAUTHENTICATED, /token/);
    first.ws.send(Buffer.alloc(65537));
    await first.expectGoodbye(1009, ErrorCode.LIMIT, /--max-message-bytes/);
});
