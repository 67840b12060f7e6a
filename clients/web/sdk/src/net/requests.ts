// The requests that await replies: numbers them, paces them, and sends them again after a drop.
import { OrreryError } from "../error.js";
import type { Error as Refusal, Reply } from "../generated/orrery/v1/protocol_pb.js";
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
    /** Whether later requests wait for its answer, so that it can be repeated ahead of them. */
    readonly holdsBackOthers?: boolean;
    /** Given when it is first sent. */
    sequence?: number;
    /** When it was last sent. */
    sentMs?: number;
    accept(reply: Reply): void;
    refuse(error: OrreryError): void;
    /** If it has this, a reply with an error comes here and not to `refuse`. */
    refusedByServer?(refusal: Refusal): void;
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
    /** The last to be sent of those that hold back others. */
    #blocker: Request | undefined;
    /** One of these is set while the first that waits is to be repeated, but not yet. */
    #repeatTimer: ReturnType<typeof setTimeout> | undefined;
    #redial: (() => void) | undefined;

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
        if (reply.result.case !== "error") request?.accept(reply);
        else if (request?.refusedByServer) request.refusedByServer(reply.result.value);
        else request?.refuse(errorOf(reply.result.value));
        // Only now: if a reply cannot be read, its request fails with the connection.
        this.#urgent.delete(sequence);
        this.#sent.delete(sequence);
        // To hang up any sooner would leave a request such as `createRoom` in doubt.
        if (this.#sent.size === 0) this.#redial?.();
        this.#sendWaiting();
    }

    /** Sends a request that is being refused again, under a new number and ahead of the others. */
    repeatAfter(request: Request, waitMs: number): void {
        this.#putBack(request);
        this.#repeatTimer = setTimeout(() => {
            this.#repeatTimer = undefined;
            this.#sendWaiting();
        }, waitMs);
    }

    /** The same, on the connection that `redial` makes once earlier requests have their replies. */
    repeatElsewhere(request: Request, redial: () => void): void {
        this.#putBack(request);
        this.#redial = redial;
    }

    /** Forgets one that is to have no reply. */
    withdraw(request: Request): void {
        this.#sent.delete(request.sequence ?? 0);
        this.#waiting = this.#waiting.filter((other) => other !== request);
    }

    /** Sends nothing more until `resume`. */
    halt(): void {
        this.flowing = false;
        clearTimeout(this.#repeatTimer);
        this.#repeatTimer = this.#redial = undefined;
    }

    /** The connection has gone. Fails those that cannot be sent again. */
    interrupt(cause: OrreryError): void {
        // The server hung up on a message for its size, and would do so again.
        if (this.flowing && cause.code === "limit") this.#refuseLargest(cause);
        this.halt();
        this.#urgent.clear();
        this.failSent(cause, (request) => !request.repeatable || request.room?.closed === true);
    }

    /** Goes on over a new connection, whose last message had the number `after`. */
    resume(after: number): void {
        const renumbered = [];
        for (const [sequence, request] of this.#sent) {
            if (sequence > after) {
                this.#send(request, this.#sent);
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

    #putBack(request: Request): void {
        delete request.sequence;
        this.#waiting.unshift(request);
    }

    #isBlocked(): boolean {
        const isOut = this.#sent.has(this.#blocker?.sequence ?? 0);
        return isOut || this.#repeatTimer !== undefined || this.#redial !== undefined;
    }

    #sendWaiting(): void {
        while (this.flowing && this.#sent.size < MAX_SENT && !this.#isBlocked()) {
            const request = this.#waiting.shift();
            if (!request) return;
            this.#send(request, this.#sent);
        }
    }

    #send(request: Request, ledger: Map<number, Request>): void {
        request.sequence ??= ++this.#lastSequence;
        request.sentMs = performance.now();
        if (request.holdsBackOthers) this.#blocker = request;
        ledger.set(request.sequence, request);
        this.write(numbered(request.sequence, request.bytes));
    }
}
