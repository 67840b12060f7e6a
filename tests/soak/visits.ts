// Clients that come and go, in each of the ways that a client can.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { startRelay } from "../../clients/testing/relay";
import { ClientMessageSchema } from "../../clients/web/sdk/src/generated/orrery/v1/protocol_pb";
import { framed } from "../../clients/web/sdk/src/net/framing";
import { ask } from "../e2e/operator";
import { handshake, RawClient, request } from "../e2e/raw_client";
import { HOMES } from "./residents";
import { pick, type Site } from "./site";

const ENDINGS = ["clean leaves", "abrupt drops", "resumes"] as const;

/** A player or a spectator in one of the rooms that stay. */
export async function visit(site: Site, turn: number, stayMs: number): Promise<void> {
    const encoding = pick(["plain", "compact"] as const, turn, 2);
    const ending = pick(ENDINGS, turn, 4);
    const relay = await startRelay(site.portFor(turn));
    const port = Number(new URL(relay.url).port);
    const client = await site.connect(turn, { port, resumes: ending === "resumes" });
    const room = await client.join({
        room: pick(HOMES, turn + Math.floor(turn / 12)),
        role: turn % 5 === 0 ? "spectator" : "player",
        encoding,
        snapshotRate: 5 + (turn % 11),
        interest: turn % 7 === 0 ? { point: [0, 0, 0], radius: 5 } : undefined,
    });
    site.count(`visits in ${encoding}`);
    await sleep(stayMs);
    if (ending !== "clean leaves") {
        const noticed = new Promise((resolve) => client.on("state", resolve));
        relay.cut();
        await noticed;
    }
    if (ending === "resumes") await room.refreshInfo();
    await client.close();
    relay.close();
    site.count(ending);
}

type Request = MessageInitShape<typeof ClientMessageSchema>["request"];

function encode(request: Request): Uint8Array {
    const numbered = request?.case === "join" && { sequence: 1n };
    const message = create(ClientMessageSchema, { request, ...numbered });
    return toBinary(ClientMessageSchema, message);
}

/** A short binary frame, under a mask of zeros. */
const overWebSocket = (message: Uint8Array) =>
    Uint8Array.of(0x82, 0x80 | message.length, 0, 0, 0, 0, ...message);

/**
 * Joins, and then reads nothing. Some also promise to acknowledge, and never do. One that stays for
 * longer than the server bears silence is dismissed; the others reset their connections.
 */
export async function stall(site: Site, turn: number, stayMs: number): Promise<void> {
    const socket = connect(site.portFor(turn), "127.0.0.1");
    socket.on("error", () => undefined); // A dismissal may reset it.
    if (turn % 2 === 1) {
        socket.write(handshake());
        await once(socket, "data");
    }
    socket.pause();
    const join = { room: pick(HOMES, turn, 4), snapshotRate: 60, velocities: true, events: true };
    const requests: Request[] = [
        { case: "hello", value: { version: 1 } },
        { case: "join", value: join },
    ];
    if (pick([true, false], turn, 2)) requests.push({ case: "acknowledge", value: { tick: 0n } });
    const wrap = pick([framed, overWebSocket], turn);
    await new Promise((resolve) =>
        socket.write(Buffer.concat(requests.map((each) => wrap(encode(each)))), resolve),
    );
    await sleep(stayMs);
    socket.resetAndDestroy();
    site.count("stalled readers");
}

const ERRANDS = [
    ["GET /metrics", 200],
    ["GET /api/rooms", 200],
    ["GET /api/rooms/rigid", 200],
    ["GET /api/recordings", 200],
    ["GET /readyz", 200],
    ["GET /api/rooms/absent", 404],
    ["PUT /api/rooms/refused", 422, '{"bodies": [{"shapes": [{"sphere": {"radius": -1}}]}]}'],
] as const;

/** One request on a connection that is kept alive, and an upload that is broken off on another. */
export async function browse(site: Site, turn: number): Promise<void> {
    const [line, status, body] = pick(ERRANDS, turn);
    const answer = await ask(site.server, line, body === undefined ? {} : { body });
    assert.equal(answer.status, status, `${line}: ${answer.text}`);
    site.count("HTTP requests");

    const head = request("PUT /api/rooms/unfinished", { "Content-Length": "100000" });
    const { socket } = new RawClient(site.server.httpPort).send(head, " ".repeat(turn % 9000));
    await once(socket.end(), "close");
    site.count("HTTP uploads broken off");
}
