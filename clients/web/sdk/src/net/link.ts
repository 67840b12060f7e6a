// Keeps a connection to a server: greets it, notices silence, and dials again after a drop.
import { dial } from "#dial";
import type { ConnectOptions } from "../api.js";
import { OrreryError, type ErrorCode } from "../error.js";
import type { Welcome } from "../generated/orrery/v1/protocol_pb.js";
import { Meter } from "./meter.js";
import type { Socket } from "./socket.js";
import { decode, encode, errorOf, type Incoming } from "./wire.js";

const PROTOCOL_VERSION = 1;
const DEFAULT_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 4000;
/** A large scene or keyframe shows no progress until the whole of it has arrived. */
const BULK_PATIENCE = 6;
/** Another attempt would end in the same way. */
const FINAL: readonly ErrorCode[] = [
    "protocol",
    "unsupported",
    "invalid",
    "unauthenticated",
    "forbidden",
    "seat_lost",
];

export interface LinkUser {
    welcomed(welcome: Welcome): void;
    received(message: Incoming, nowMs: number): void;
    /** Draws an answer from the server, so that silence means something. */
    beat(): void;
    beatIntervalMs(): number;
    awaitsBulk(): boolean;
    lost(cause: OrreryError, final: boolean): void;
}

export class Link {
    readonly sent = new Meter();
    readonly received = new Meter();
    readonly #timeoutMs: number;
    readonly #reconnectForMs: number;
    #userName: string | undefined;
    #socket: Socket | undefined;
    /** For the next beat or, with no socket, the next attempt. */
    #timer: ReturnType<typeof setTimeout> | undefined;
    #heard = false;
    #silentMs = 0;
    #welcomed = false;
    #everWelcomed = false;
    #failures = 0;
    #downSinceMs = 0;

    constructor(
        private readonly url: URL,
        private readonly options: ConnectOptions,
        private readonly user: LinkUser,
    ) {
        this.#timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
        this.#reconnectForMs = options.reconnectForMs ?? Infinity;
        this.#userName = options.user;
    }

    open(): void {
        this.#welcomed = false;
        this.#silentMs = 0;
        try {
            const socket: Socket = dial(this.url, {
                opened: () => {
                    if (this.#socket === socket) void this.#greet(socket);
                },
                received: (bytes) => {
                    if (this.#socket === socket) this.#receive(bytes);
                },
                closed: (cause) => {
                    if (this.#socket === socket) this.#break(cause);
                },
            });
            this.#socket = socket;
            this.scheduleBeat();
        } catch (error) {
            this.#break((error as Error).message);
        }
    }

    send(message: Uint8Array): void {
        this.sent.add(message.length, performance.now());
        this.#socket?.send(message);
    }

    /** The connection is of use again, so the next drop starts its back-off afresh. */
    recovered(): void {
        this.#failures = 0;
    }

    /** Ends this connection, and makes another unless that is hopeless. */
    drop(cause: OrreryError): void {
        this.close();
        const nowMs = performance.now();
        if (this.#failures === 0) this.#downSinceMs = nowMs;
        const leftMs = this.#downSinceMs + this.#reconnectForMs - nowMs;
        const final = !this.#everWelcomed || leftMs <= 0 || FINAL.includes(cause.code);
        if (!final) {
            // The jitter spreads out a crowd that was dropped at once.
            const ceilingMs = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
            const delayMs = Math.min((ceilingMs * (1 + Math.random())) / 2, leftMs);
            this.#timer = setTimeout(this.open.bind(this), delayMs);
        }
        this.user.lost(cause, final);
    }

    close(): void {
        clearTimeout(this.#timer);
        const socket = this.#socket;
        this.#socket = undefined;
        socket?.close();
    }

    scheduleBeat(): void {
        if (!this.#socket) return;
        clearTimeout(this.#timer);
        const fromMs = performance.now();
        const delayMs = Math.min(this.user.beatIntervalMs(), this.#timeoutMs / 4);
        this.#timer = setTimeout(() => {
            this.#beat(performance.now() - fromMs);
        }, delayMs);
    }

    #beat(elapsedMs: number): void {
        // A late timer means that we were asleep, and messages may be waiting behind it.
        const countedMs = Math.min(elapsedMs, this.#timeoutMs / 3);
        this.#silentMs = this.#heard ? 0 : this.#silentMs + countedMs;
        this.#heard = false;
        const bulk = this.#welcomed && this.user.awaitsBulk();
        const limitMs = this.#timeoutMs * (bulk ? BULK_PATIENCE : 1);
        if (this.#silentMs >= limitMs) {
            this.#break(`no answer for ${limitMs} ms`);
            return;
        }
        this.user.beat();
        this.scheduleBeat();
    }

    #break(cause: string): void {
        const { host } = this.url;
        this.drop(
            this.#welcomed
                ? new OrreryError("connection_lost", `lost the link to ${host}: ${cause}`)
                : new OrreryError("unreachable", `cannot reach ${host}: ${cause}`),
        );
    }

    async #greet(socket: Socket): Promise<void> {
        try {
            const source = this.options.token;
            const token = typeof source === "function" ? await source() : source;
            if (this.#socket !== socket) return;
            this.send(encode("hello", { version: PROTOCOL_VERSION, token, user: this.#userName }));
        } catch (error) {
            if (this.#socket !== socket) return;
            if (error instanceof OrreryError) this.drop(error);
            else this.#break(`no token could be had: ${String(error)}`);
        }
    }

    #receive(bytes: Uint8Array): void {
        const nowMs = performance.now();
        this.#heard = true;
        this.received.add(bytes.length, nowMs);
        try {
            this.#handle(decode(bytes), nowMs);
        } catch (error) {
            const cause = `${this.url.host} sent what cannot be read: ${(error as Error).message}`;
            this.drop(new OrreryError("protocol", cause));
        }
    }

    #handle(message: Incoming, nowMs: number): void {
        if (message.case === "goodbye") {
            this.drop(errorOf(message.value.reason));
        } else if (message.case === "welcome") {
            this.#welcomed = this.#everWelcomed = true;
            // A guest keeps the name, to which the seat belongs.
            this.#userName = message.value.user;
            this.user.welcomed(message.value);
        } else {
            this.user.received(message, nowMs);
        }
    }
}
