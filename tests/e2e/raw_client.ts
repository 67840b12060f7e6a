// HTTP and WebSocket byte by byte, for all that a well-behaved library would not send or show.
import assert from "node:assert/strict";
import { connect, type Socket } from "node:net";

/** Lets one reader wait until a condition holds. */
export class Bell {
    private wake?: () => void;

    readonly ring = (): void => this.wake?.();

    async until(holds: () => boolean): Promise<void> {
        while (!holds()) await new Promise<void>((resolve) => (this.wake = resolve));
    }
}

export interface Answer {
    status: number;
    /** By lower-case name. Repeats are joined with commas. */
    headers: Record<string, string>;
    body: Buffer;
}

/** Headers that are undefined are left out. */
export type Fields = Record<string, string | undefined>;

export function request(line: string, fields: Fields = {}): string {
    const all: Fields = { Host: "localhost", ...fields };
    const lines = Object.entries(all).map(([name, value]) =>
        value === undefined ? "" : `${name}: ${value}\r\n`,
    );
    return `${line} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** With the key of RFC 6455, section 1.3. */
export function handshake(fields: Fields = {}): string {
    return request("GET /ws", {
        Upgrade: "websocket",
        Connection: "Upgrade",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
        "Sec-WebSocket-Version": "13",
        ...fields,
    });
}

export class RawClient {
    readonly socket: Socket;
    private readonly bell = new Bell();
    private unread = Buffer.alloc(0);
    private ended = false;
    private error?: Error;

    constructor(port: number) {
        this.socket = connect({ host: "127.0.0.1", port, noDelay: true });
        this.socket.on("data", (bytes) => {
            this.unread = Buffer.concat([this.unread, bytes]);
            this.bell.ring();
        });
        this.socket.on("error", (error) => (this.error = error));
        this.socket.on("close", () => {
            this.ended = true;
            this.bell.ring();
        });
    }

    /** A string's characters are its bytes. */
    send(...parts: (string | Uint8Array)[]): this {
        const bytes = parts.map((part) =>
            typeof part === "string" ? Buffer.from(part, "latin1") : part,
        );
        this.socket.write(Buffer.concat(bytes));
        return this;
    }

    async take(size: number): Promise<Buffer> {
        await this.bell.until(() => this.ended || this.unread.length >= size);
        assert(this.unread.length >= size, "the server closed too soon");
        const taken = this.unread.subarray(0, size);
        this.unread = this.unread.subarray(size);
        return taken;
    }

    async answer(method = "GET"): Promise<Answer> {
        await this.bell.until(() => this.ended || this.unread.includes("\r\n\r\n"));
        const head = await this.take(this.unread.indexOf("\r\n\r\n") + 4);
        const [first = "", ...lines] = head.toString("latin1").trimEnd().split("\r\n");
        assert.match(first, /^HTTP\/1\.1 \d{3} \w/);
        const headers: Record<string, string> = {};
        for (const line of lines) {
            const [, name, value] = /^([\w-]+): (.*)$/.exec(line) ?? [];
            assert(name && value, `no header: ${line}`);
            const earlier = headers[name.toLowerCase()];
            headers[name.toLowerCase()] = earlier ? `${earlier}, ${value}` : value;
        }
        const size = method === "HEAD" ? 0 : Number(headers["content-length"] ?? 0);
        return { status: Number(first.split(" ")[1]), headers, body: await this.take(size) };
    }

    /** The server closes, with nothing more said and with no reset. */
    async expectEnd(): Promise<void> {
        await this.bell.until(() => this.ended);
        assert.ifError(this.error);
        assert.equal(this.unread.toString("latin1"), "");
    }
}
