// Opens a connection wherever there is a global WebSocket.
import { overWebSocket, type Socket, type SocketEvents } from "./socket.js";

export function dial(url: URL, events: SocketEvents): Socket {
    if (url.protocol === "tcp:") throw new Error("only Node has TCP; give the viewer's address");
    return overWebSocket(new WebSocket(url), events);
}
