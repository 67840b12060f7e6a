// A cluster's node on the loopback address, whose every answer but a welcome and a pong is the test's.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { WebSocketServer } from "ws";
import * as pb from "../web/sdk/src/generated/orrery/v1/protocol_pb.js";
import { Deframer, framed } from "../web/sdk/src/net/framing.js";

type Said = MessageInitShape<typeof pb.ServerMessageSchema>["event"];
type Result = MessageInitShape<typeof pb.ReplySchema>["result"];
type Refusal = MessageInitShape<typeof pb.ErrorSchema>;
type Kind = NonNullable<pb.ClientMessage["request"]["case"]>;

export const UNAVAILABLE: Refusal = { code: pb.ErrorCode.UNAVAILABLE, message: "between nodes" };

export function movedTo(redirect?: { address?: string; url?: string }): Refusal {
    return { code: pb.ErrorCode.MOVED, ...(redirect && { redirect }) };
}

export function serverMessage(event: Said): Uint8Array {
    return toBinary(pb.ServerMessageSchema, create(pb.ServerMessageSchema, { event }));
}

class Inbox<Item> {
    readonly items: Item[] = [];
    readonly #arrivals = new EventEmitter();

    put(item: Item): void {
        this.items.push(item);
        this.#arrivals.emit("item");
    }

    async take(): Promise<Item> {
        while (this.items.length === 0) await once(this.#arrivals, "item");
        return this.items.shift() as Item;
    }
}

/** One connection. */
export class Peer {
    hello: pb.Hello | undefined;
    readonly #requests = new Inbox<pb.ClientMessage>();

    constructor(
        private readonly send: (message: Uint8Array) => void,
        /** That of a WebSocket's URL. */
        readonly path = "",
    ) {}

    /** Those that have come and are not taken. */
    get unread(): (Kind | undefined)[] {
        return this.#requests.items.map(({ request }) => request.case);
    }

    receive(bytes: Uint8Array): void {
        const message = fromBinary(pb.ClientMessageSchema, bytes);
        const { request } = message;
        assert.equal(request.case === "hello", this.hello === undefined);
        if (request.case === "hello") {
            this.hello = request.value;
            this.say({ case: "welcome", value: { version: 1, user: "ann", role: pb.Role.ADMIN } });
        } else if (request.case === "ping") {
            this.reply(message, { case: "pong", value: { serverTimeUs: message.sequence } });
        } else if (request.case !== "acknowledge") {
            this.#requests.put(message);
        }
    }

    /** Waits for the next request, which must be of this kind. */
    async take(kind: Kind): Promise<pb.ClientMessage> {
        const message = await this.#requests.take();
        assert.equal(message.request.case, kind);
        return message;
    }

    say(event: Said): void {
        this.send(serverMessage(event));
    }

    reply({ sequence }: pb.ClientMessage, result: Result = { case: undefined }): void {
        this.say({ case: "reply", value: { sequence, result } });
    }

    async refuse(kind: Kind, refusal: Refusal): Promise<pb.ClientMessage> {
        const message = await this.take(kind);
        this.reply(message, { case: "error", value: refusal });
        return message;
    }

    /** Grants the next request, a join, and sends a keyframe of "yard" with one body. */
    async admit(node: string, tick = 5n): Promise<pb.Join & { sequence: bigint }> {
        const message = await this.take("join");
        const join = message.request.value as pb.Join;
        const { role, snapshotRate } = join;
        const room = { name: "yard", tickRate: 60, unitsPerMetre: 1, node };
        const seat = role === pb.Role.SPECTATOR ? {} : { seat: "key" };
        this.reply(message, { case: "joined", value: { room, snapshotRate, ...seat } });
        const addedBodies = [{ id: 1, firstShapeId: 1, body: { name: "crate", shapes: [{}] } }];
        const plain = { ids: [1], positions: [1, 2, 3], rotations: [0, 0, 0, 1] };
        const keyframe = { tick, keyframe: true, addedBodies, plain };
        if (snapshotRate > 0) this.say({ case: "snapshot", value: keyframe });
        return Object.assign(join, { sequence: message.sequence });
    }

    /** It leaves the connection open, so a client that waits for the end hangs. */
    goodbye(reason: Refusal): void {
        this.say({ case: "goodbye", value: { reason } });
    }
}

export interface ScriptedNode {
    /** For TCP, as `127.0.0.1:PORT`. */
    readonly address: string;
    /** For WebSocket. */
    readonly url: string;
    /** While it is set, a new connection hears nothing. */
    paused: boolean;
    /** How many have. */
    readonly ignored: number;
    /** Waits for the next connection of either kind. */
    accept(): Promise<Peer>;
    close(): void;
}

export async function startScriptedNode(): Promise<ScriptedNode> {
    const peers = new Inbox<Peer>();
    const sockets: Socket[] = [];
    const tcp = createServer({ noDelay: true }, (socket) => {
        sockets.push(socket);
        socket.on("error", () => undefined); // A client may hang up at any time.
        node.ignored += Number(node.paused);
        if (node.paused) return;
        const peer = new Peer((message) => socket.write(framed(message)));
        const deframer = new Deframer();
        socket.on("data", (chunk) => {
            for (const message of deframer.push(chunk)) peer.receive(message);
        });
        peers.put(peer);
    });
    const web = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    web.on("connection", (socket, request) => {
        sockets.push(request.socket);
        node.ignored += Number(node.paused);
        if (node.paused) return;
        const peer = new Peer(socket.send.bind(socket), request.url);
        socket.on("message", peer.receive.bind(peer));
        peers.put(peer);
    });
    await Promise.all([once(tcp.listen(0, "127.0.0.1"), "listening"), once(web, "listening")]);

    const node = {
        address: `127.0.0.1:${(tcp.address() as AddressInfo).port}`,
        url: `ws://127.0.0.1:${(web.address() as AddressInfo).port}/ws`,
        paused: false,
        ignored: 0,
        accept: () => peers.take(),
        close() {
            tcp.close();
            web.close();
            for (const socket of sockets) socket.destroy();
        },
    };
    return node;
}
