// What a transport does: carry whole messages. Also the one over WebSocket.

export interface SocketEvents {
    opened(): void;
    received(message: Uint8Array): void;
    /** It may come more than once. */
    closed(cause: string): void;
}

export interface Socket {
    send(message: Uint8Array): void;
    close(): void;
}

export function overWebSocket(socket: WebSocket, events: SocketEvents): Socket {
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
        events.opened();
    };
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
        if (data instanceof ArrayBuffer) events.received(new Uint8Array(data));
        else events.closed("it sent text, so it is no Orrery server");
    };
    socket.onerror = (event: Event & { message?: string }) => {
        events.closed(event.message || "the WebSocket failed");
    };
    socket.onclose = ({ reason }) => {
        events.closed(reason || "the connection was closed");
    };
    return socket;
}
