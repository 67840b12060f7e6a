// The requests that await replies: numbers them, paces them, and sends them again after a drop.
import { OrreryError } from "../error.js";
import type { Reply } from "../generated/orrery/v1/protocol_pb.js";
import { errorOf, numbered } from "./wire.js";

/** A seat remembers its last 1,024 replies, which must cover all that may be sent again. */
const MAX_SENT = 1000;
const MAX_WAITING = 65_536;

export interface Request {
    readonly bytes: Uint8Array;
    /** Whether sending it again is safe: it changes nothing, or a seat applies it only once. */
    readonly repeatable: boolean;
    /** The room that it is for, if any. */
    readonly room?: { readonly closed: boolean };
    /** Given when it is first sent. */
    sequence?: number;
    accept(reply: Reply): void;
    refuse(error: OrreryError): void;
}

/** What a request that was sent fails with, when its reply can no longer come. */
function inDoubt(cause: OrreryError): OrreryError {
    if (cause.code === "closed") return cause;
    return new OrreryError("connection_lost", `the request may have applied; ${cause.message}`);
}

export class Requests {
    /** Whether new requests go out. */
    flowing = false;
    #lastSequence = 0;
    /** In order of sequence. */
    readonly #sent = new Map<number, Request>();
    #waiting: Request[] = [];
    /** Pings and rejoins, which belong to one connection and wait for nothing. */
    readonly #urgent = new Map<number, Request>();

    constructor(private readonly write: (message: Uint8Array) => void) {}

    add(request: Request): void {
        if (this.#waiting.length >= MAX_WAITING) {
            request.refuse(new OrreryError("limit", `${MAX_WAITING} requests are already waiting`));
            return;
        }
        this.#waiting.push(request);
        this.#sendWaiting();
    }

    addUrgent(request: Request): void {
        this.#send(request, this.#urgent);
    }

    settle(reply: Reply): void {
        const sequence = Number(reply.sequence);
        const request = this.#urgent.get(sequence) ?? this.#sent.get(sequence);
        if (reply.result.case === "error") request?.refuse(errorOf(reply.result.value));
        else request?.accept(reply);
        // Only now: if a reply cannot be read, its request fails with the connection.
        this.#urgent.delete(sequence);
        this.#sent.delete(sequence);
        this.#sendWaiting();
    }

    /** The connection has gone. Fails those that cannot be sent again. */
    interrupt(cause: OrreryError): void {
        // The server hung up on a message for its size, and would do so again.
        if (this.flowing && cause.code === "limit") this.#refuseLargest(cause);
        this.flowing = false;
        this.#urgent.clear();
        this.failSent(cause, (request) => !request.repeatable || request.room?.closed === true);
    }

    /** Goes on over a new connection, whose last message had the number `after`. */
    resume(after: number): void {
        const renumbered = [];
        for (const [sequence, request] of this.#sent) {
            if (sequence > after) {
                this.write(numbered(sequence, request.bytes));
                continue;
            }
            this.#sent.delete(sequence);
            delete request.sequence;
            renumbered.push(request);
        }
        this.#waiting = renumbered.concat(this.#waiting);
        this.flowing = true;
        this.#sendWaiting();
    }

    failSent(cause: OrreryError, which: (request: Request) => boolean): void {
        for (const [sequence, request] of this.#sent) {
            if (!which(request)) continue;
            this.#sent.delete(sequence);
            request.refuse(inDoubt(cause));
        }
    }

    failWaiting(cause: OrreryError, which: (request: Request) => boolean): void {
        const failed = this.#waiting.filter(which);
        this.#waiting = this.#waiting.filter((request) => !which(request));
        for (const request of failed) request.refuse(cause);
    }

    #refuseLargest(cause: OrreryError): void {
        const [largest] = [...this.#sent].sort(([, a], [, b]) => b.bytes.length - a.bytes.length);
        if (!largest) return;
        this.#sent.delete(largest[0]);
        largest[1].refuse(cause);
    }

    #sendWaiting(): void {
        while (this.flowing && this.#sent.size < MAX_SENT) {
            const request = this.#waiting.shift();
            if (!request) return;
            this.#send(request, this.#sent);
        }
    }

    #send(request: Request, ledger: Map<number, Request>): void {
        request.sequence ??= ++this.#lastSequence;
        ledger.set(request.sequence, request);
        this.write(numbered(request.sequence, request.bytes));
    }
}
