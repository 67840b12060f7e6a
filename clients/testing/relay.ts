// A TCP relay on the loopback address, with which a test breaks a client's link to its server.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface Relay {
    /** `127.0.0.1:PORT`. */
    readonly address: string;
    /** `http://127.0.0.1:PORT/`. */
    readonly url: string;
    /** The port that new connections are led to. */
    target: number;
    /** While it is set, a new connection is ended at once. */
    refusing: boolean;
    /** How many connections it has been offered. */
    readonly attempts: number;
    /** From now on the open connections lose all that is sent to that end. */
    lose(end: "server" | "client"): void;
    /** Sends these bytes to the open connections' clients, as if the server had. */
    inject(bytes: Uint8Array): void;
    /** Ends the open connections. */
    cut(): void;
    close(): void;
}

export async function startRelay(target: number): Promise<Relay> {
    const ends = { client: new Set<Socket>(), server: new Set<Socket>() };
    const deaf = new WeakSet<Socket>();
    const forward = (from: Socket, to: Socket, open: Set<Socket>) => {
        open.add(from);
        from.on("data", (chunk) => deaf.has(to) || to.write(chunk));
        from.on("error", () => undefined); // A close follows.
        from.on("close", () => {
            open.delete(from);
            if (!deaf.has(to)) to.end();
        });
    };
    const listener = createServer({ noDelay: true }, (client) => {
        relay.attempts++;
        if (relay.refusing) {
            client.destroy();
            return;
        }
        const server = connect({ host: "127.0.0.1", port: relay.target, noDelay: true });
        forward(client, server, ends.client);
        forward(server, client, ends.server);
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");

    const address = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
    const relay = {
        address,
        url: `http://${address}/`,
        target,
        refusing: false,
        attempts: 0,
        lose(end: keyof typeof ends) {
            for (const socket of ends[end]) deaf.add(socket);
        },
        inject(bytes: Uint8Array) {
            for (const socket of ends.client) socket.write(bytes);
        },
        cut() {
            for (const socket of [...ends.client, ...ends.server]) socket.destroy();
        },
        close() {
            listener.close();
            relay.cut();
        },
    };
    return relay;
}
