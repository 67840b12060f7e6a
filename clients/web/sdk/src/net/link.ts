// Keeps a connection to a server: greets it, notices silence, and dials again after a drop or a move.
import { dial } from "#dial";
import type { ConnectOptions } from "../api.js";
import { OrreryError, type ErrorCode } from "../error.js";
import type { Redirect, Welcome } from "../generated/orrery/v1/protocol_pb.js";
import { BackOff } from "./back_off.js";
import { Meter } from "./meter.js";
import { Route, SEARCH_MS } from "./route.js";
import type { Socket } from "./socket.js";
import { decode, encode, errorOf, type Incoming } from "./wire.js";

const PROTOCOL_VERSION = 1;
const DEFAULT_TIMEOUT_MS = 10_000;
/** A handshake gets no longer than this while there is another address to try. */
const HANDSHAKE_MS = 3000;
/** A move that still fails after this long is told as a drop, so that the user holds its input. */
const UNTOLD_MOVE_MS = 1000;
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

/** `hidden` is a step on the way to another node, of which the program need not hear. */
export type Loss = "hidden" | "passing" | "final";

/** A join that a cluster has sent on or put off. A failed connection is one more of its tries. */
export interface Search {
    readonly backOff: BackOff;
    /** It ends itself if it has had its time. */
    failed(cause: OrreryError): void;
}

/** The time between two connections that are of use. */
interface Outage {
    readonly sinceMs: number;
    readonly backOff: BackOff;
    isMove: boolean;
}

export interface LinkUser {
    welcomed(welcome: Welcome): void;
    received(message: Incoming, nowMs: number): void;
    /** Draws an answer from the server, so that silence means something. */
    beat(): void;
    beatIntervalMs(): number;
    awaitsBulk(): boolean;
    lost(cause: OrreryError, loss: Loss): void;
}

export class Link {
    readonly sent = new Meter();
    readonly received = new Meter();
    readonly route: Route;
    search: Search | undefined;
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
    #awaitsToken = false;
    #outage: Outage | undefined;

    constructor(
        url: URL,
        private readonly options: ConnectOptions,
        private readonly user: LinkUser,
    ) {
        this.route = new Route(url);
        this.#timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
        this.#reconnectForMs = options.reconnectForMs ?? Infinity;
        this.#userName = options.user;
    }

    open(): void {
        this.#welcomed = this.#awaitsToken = this.#heard = false;
        this.#silentMs = 0;
        try {
            const socket: Socket = dial(this.route.url, {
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

    /** What is sent between a loss and the next welcome was meant for the old connection. */
    send(message: Uint8Array): void {
        if (this.#welcomed) this.#write(message);
    }

    /** The connection is of use again, so the next drop starts its back-off afresh. */
    recovered(): void {
        this.#outage = undefined;
    }

    /** Ends this connection, and after a wait makes another unless that is hopeless. */
    drop(cause: OrreryError, sameNode = false): void {
        const outage = this.#hangUp();
        const clusterAnswers = cause.code === "unavailable" || this.route.hasHopped;
        this.search?.failed(cause);
        const lastedMs = performance.now() - outage.sinceMs;
        // To follow a room is not to reconnect, so it is done whatever `reconnectForMs` says.
        const limitMs = Math.max(this.#reconnectForMs, outage.isMove ? SEARCH_MS : 0);
        const leftMs = this.search ? Infinity : limitMs - lastedMs;
        if (!this.#everWelcomed || leftMs <= 0 || FINAL.includes(cause.code)) {
            this.user.lost(cause, "final");
            return;
        }
        if (!sameNode) this.route.alternate();
        const { backOff } = this.search ?? outage;
        const waitMs = clusterAnswers ? backOff.brieflyMs() : backOff.farMs();
        this.#timer = setTimeout(this.open.bind(this), Math.min(waitMs, leftMs));
        const isHidden = this.search !== undefined || (outage.isMove && lastedMs < UNTOLD_MOVE_MS);
        this.user.lost(cause, isHidden ? "hidden" : "passing");
    }

    /** Ends this connection for one to the route's address. No timer: a background tab's run late. */
    hop(cause: OrreryError): void {
        this.#hangUp();
        this.user.lost(cause, "hidden");
        this.open();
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

    #write(message: Uint8Array): void {
        this.sent.add(message.length, performance.now());
        this.#socket?.send(message);
    }

    #hangUp(): Outage {
        this.close();
        return (this.#outage ??= {
            sinceMs: performance.now(),
            backOff: new BackOff(),
            isMove: false,
        });
    }

    #move(cause: OrreryError, redirect: Redirect | undefined): void {
        this.#hangUp().isMove = true;
        const obstacle = this.route.follow(redirect);
        if (!obstacle || this.route.startOver()) this.hop(cause);
        else this.drop(obstacle);
    }

    #beat(elapsedMs: number): void {
        // A late timer means that we were asleep, and messages may be waiting behind it.
        const countedMs = Math.min(elapsedMs, this.#timeoutMs / 3);
        this.#silentMs = this.#heard ? 0 : this.#silentMs + countedMs;
        this.#heard = false;
        const limitMs = this.#patienceMs();
        if (this.#silentMs >= limitMs) {
            this.#break(`no answer for ${limitMs} ms`, true);
            return;
        }
        this.user.beat();
        this.scheduleBeat();
    }

    #patienceMs(): number {
        if (this.#welcomed) return this.#timeoutMs * (this.user.awaitsBulk() ? BULK_PATIENCE : 1);
        const hurries = this.route.hasTwoAddresses && !this.#awaitsToken;
        return Math.min(this.#timeoutMs, hurries ? HANDSHAKE_MS : Infinity);
    }

    #break(cause: string, wasSilent = false): void {
        const { host } = this.route.url;
        this.drop(
            this.#welcomed
                ? new OrreryError("connection_lost", `lost the link to ${host}: ${cause}`)
                : new OrreryError("unreachable", `cannot reach ${host}: ${cause}`),
            // A link that merely broke says nothing against its node.
            !wasSilent && !this.#outage && !this.search,
        );
    }

    async #greet(socket: Socket): Promise<void> {
        try {
            const source = this.options.token;
            this.#awaitsToken = true;
            const token = typeof source === "function" ? await source() : source;
            if (this.#socket !== socket) return;
            this.#awaitsToken = false;
            this.#silentMs = 0;
            this.#write(
                encode("hello", { version: PROTOCOL_VERSION, token, user: this.#userName }),
            );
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
            const cause = `${this.route.url.host} sent what cannot be read: ${(error as Error).message}`;
            this.drop(new OrreryError("protocol", cause));
        }
    }

    #handle(message: Incoming, nowMs: number): void {
        if (message.case === "goodbye") {
            const { reason } = message.value;
            const cause = errorOf(reason);
            if (cause.code === "moved" && this.#everWelcomed) this.#move(cause, reason?.redirect);
            else this.drop(cause);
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
