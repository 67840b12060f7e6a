// Opens a connection in Node, over WebSocket or TCP.
import { connect } from "node:net";
import NodeWebSocket from "ws";
import { Deframer, framed, MAX_MESSAGE_BYTES } from "./framing.js";
import { overWebSocket, type Socket, type SocketEvents } from "./socket.js";

const DEFAULT_TCP_PORT = 7400;
/** A dead link never finishes closing, and would keep the process alive. */
const CLOSING_MS = 1000;

function overTcp(url: URL, events: SocketEvents): Socket {
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const socket = connect({ host, port: Number(url.port || DEFAULT_TCP_PORT), noDelay: true });
    const deframer = new Deframer();
    socket.on("connect", () => {
        events.opened();
    });
    socket.on("data", (chunk) => {
        try {
            for (const message of deframer.push(chunk)) events.received(message);
        } catch (error) {
            socket.destroy(error as Error);
        }
    });
    socket.on("error", (error: NodeJS.ErrnoException) => {
        events.closed(error.message || String(error.code));
    });
    socket.on("close", () => {
        events.closed("the connection was closed");
    });
    return {
        send: (message) => void socket.write(framed(message)),
        close: () => void socket.destroy(),
    };
}

export function dial(url: URL, events: SocketEvents): Socket {
    if (url.protocol === "tcp:") return overTcp(url, events);
    const socket = new NodeWebSocket(url, {
        maxPayload: MAX_MESSAGE_BYTES,
        perMessageDeflate: false,
    });
    overWebSocket(socket as unknown as WebSocket, events);
    return {
        send(message) {
            socket.send(message);
        },
        close() {
            socket.close(1000);
            setTimeout(() => {
                socket.terminate();
            }, CLOSING_MS).unref();
        },
    };
}
