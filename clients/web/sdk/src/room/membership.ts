// A client's place in a room, from the join to the end, across connections.
import type { JoinOptions, RoomEvents } from "../api.js";
import { callListener, Emitter } from "../emitter.js";
import { OrreryError } from "../error.js";
import type { GameMessage as WireMessage } from "../generated/orrery/v1/game_pb.js";
import { InterestSchema } from "../generated/orrery/v1/interest_pb.js";
import * as pb from "../generated/orrery/v1/protocol_pb.js";
import type { Interest, Role } from "../generated/scene.js";
import { checkDuration, checkOptions, toMessage, toPlain } from "../mapping.js";
import type { Request, Requests } from "../net/requests.js";
import { encode, errorOf, type Incoming, type SplitSnapshot } from "../net/wire.js";
import type { GameMessage, RoomInfo, Vec3 } from "../things.js";
import { Tracker } from "../time/tracker.js";
import { Mirror } from "./mirror.js";

const MAX_UNHEARD_MESSAGES = 256;
const JOIN_OPTIONS: readonly (keyof JoinOptions)[] = [
    "room",
    "template",
    "role",
    "snapshotRate",
    "encoding",
    "velocities",
    "events",
    "interest",
    "interpolationDelayMs",
];
const EVENTS: Record<keyof RoomEvents, true> = {
    bodyAdded: true,
    bodyChanged: true,
    bodyRemoved: true,
    jointAdded: true,
    jointChanged: true,
    jointRemoved: true,
    jointBroke: true,
    forceAdded: true,
    forceRemoved: true,
    contactBegan: true,
    contactEnded: true,
    sensorEntered: true,
    sensorLeft: true,
    playerJoined: true,
    playerChanged: true,
    playerLeft: true,
    gameState: true,
    message: true,
    paused: true,
    snapshot: true,
    closed: true,
};

interface Terms {
    /** The fields of the `Join`. */
    join: Omit<JoinOptions, "interpolationDelayMs"> & { role: Role };
    interpolationDelayMs: number | undefined;
}

interface Host {
    requests: Requests;
    send(message: Uint8Array): void;
    /** Whether the link is lost, and not only on its way to another node. */
    isDown(): boolean;
    /** The mirror holds the room. */
    filled(): void;
    ended(): void;
}

export class Membership {
    readonly events = new Emitter(EVENTS);
    readonly mirror: Mirror;
    /** That of the first join, which a rejoin takes again. */
    readonly sequence: number;
    info!: RoomInfo;
    gravity!: Vec3;
    tracker!: Tracker;
    awaitsKeyframe = false;
    #seat: string | undefined;
    #filled = false;
    #ending: OrreryError | undefined;
    #leaving: Promise<void> | undefined;
    #acknowledging = false;
    /** Until somebody listens: the rules may greet a player before `join` resolves. */
    #unheard: GameMessage[] | undefined = [];

    static termsOf(options: JoinOptions, highestRole: Role): Terms {
        checkOptions("join", options, JOIN_OPTIONS);
        const { interpolationDelayMs, ...given } = options;
        checkDuration("interpolationDelayMs", interpolationDelayMs);
        const join = toMessage(pb.JoinSchema, {
            ...given,
            role: given.role ?? (highestRole === "spectator" ? "spectator" : "player"),
            encoding: given.encoding ?? "compact",
            events: given.events ?? given.snapshotRate !== 0,
        });
        return { join: toPlain(pb.JoinSchema, join) as Terms["join"], interpolationDelayMs };
    }

    constructor(
        readonly terms: Terms,
        reply: pb.Reply,
        sentMs: number,
        private readonly host: Host,
    ) {
        this.sequence = Number(reply.sequence);
        const joined = this.#take(reply, sentMs);
        this.mirror = new Mirror(this.events, this.tracker, this.info.tick);
        this.mirror.joined(joined.roster, this.info);
    }

    get closed(): boolean {
        return this.#ending !== undefined;
    }

    /** Whether the server applies a change only once, however often it is sent. */
    get seated(): boolean {
        return this.#seat !== undefined;
    }

    get connected(): boolean {
        return this.host.requests.flowing;
    }

    begin(): void {
        if (this.awaitsKeyframe) this.host.send(encode("acknowledge", { tick: 0 }));
        else this.#fill();
    }

    rejoinRequest(): Uint8Array {
        const place = { room: this.info.name, template: undefined, seat: this.#seat };
        return encode("join", { ...this.terms.join, ...place });
    }

    rejoined(reply: pb.Reply, sentMs: number): void {
        const { roster } = this.#take(reply, sentMs);
        this.begin();
        this.mirror.joined(roster, this.info);
        this.events.flush();
    }

    /** Sends a request. `sent.sequence` is set unless it has to wait. */
    ask(bytes: Uint8Array, repeatable: boolean): { sent: Request; reply: Promise<pb.Reply> } {
        let sent!: Request;
        const reply = new Promise<pb.Reply>((accept, refuse) => {
            sent = { bytes, repeatable, room: this, accept, refuse };
        });
        const ending = this.#ending ?? (this.#leaving && left());
        if (ending) sent.refuse(ending);
        else this.host.requests.add(sent);
        return { sent, reply };
    }

    async setInterest(interest: Interest): Promise<void> {
        const bytes = encode("setInterest", interest);
        const copy = toPlain(InterestSchema, toMessage(InterestSchema, interest)) as Interest;
        await this.ask(bytes, true).reply;
        this.terms.join.interest = copy;
    }

    leave(): Promise<void> {
        // With no link there is nobody to tell, and the seat runs out its grace.
        if (this.host.isDown()) this.end(left());
        if (this.closed) return Promise.resolve();
        return (this.#leaving ??= new Promise((resolve) => {
            const done = () => {
                this.end(left());
                resolve();
            };
            const request = { bytes: encode("leave", {}), repeatable: true, room: this };
            this.host.requests.add({ ...request, accept: done, refuse: done });
        }));
    }

    /** A leave is sent again after a move, but does not wait out a drop. */
    abandonLeaving(): void {
        if (this.#leaving) this.end(left());
    }

    end(cause: OrreryError): void {
        if (this.closed) return;
        this.#ending = cause;
        const ours = (request: Request) => request.room === this;
        this.host.requests.failWaiting(cause, ours);
        // While the link holds, the server answers each of them.
        if (!this.connected) this.host.requests.failSent(cause, ours);
        this.host.ended();
        this.events.emit("closed", cause);
    }

    on<Name extends keyof RoomEvents>(
        name: Name,
        listener: (...values: RoomEvents[Name]) => void,
    ): () => void {
        const stop = this.events.on(name, listener);
        let past = this.mirror.present(name);
        if (name === "message") {
            past = this.#unheard?.map((message) => [message]) ?? [];
            this.#unheard = undefined;
        }
        if (name === "closed" && this.#ending) past = [[this.#ending]];
        for (const values of past) callListener(listener, values);
        return stop;
    }

    receive(message: Incoming, nowMs: number): void {
        if (message.case === "snapshot") this.#apply(message.value, nowMs);
        else if (message.case === "applied") this.tracker.applied(Number(message.value.sequence));
        else if (message.case === "rosterEvent") this.mirror.changeRoster(message.value);
        else if (message.case === "gameMessage") this.#hear(message.value);
        else if (message.case === "roomClosed") this.end(errorOf(message.value.reason));
        this.events.flush();
    }

    pong(reply: pb.Reply, sentMs: number, receivedMs: number): void {
        if (reply.result.case !== "pong" || !Object.hasOwn(reply, "tick") || this.closed) return;
        const pong = reply.result.value;
        this.tracker.pong({
            sentMs,
            receivedMs,
            serverTimeUs: Number(pong.serverTimeUs),
            tick: Number(reply.tick),
            tickAgeUs: Object.hasOwn(pong, "tickAgeUs") ? pong.tickAgeUs : undefined,
        });
    }

    #take(reply: pb.Reply, sentMs: number): pb.Joined {
        const joined = reply.result.case === "joined" ? reply.result.value : undefined;
        if (!joined?.room) throw new Error("the reply to a join names no room");
        this.info = toPlain(pb.RoomInfoSchema, joined.room) as RoomInfo;
        this.gravity = joined.gravity as Vec3;
        this.awaitsKeyframe = joined.snapshotRate > 0;
        this.#seat = joined.seat || undefined;
        this.tracker = new Tracker({
            tickRate: this.info.tickRate,
            snapshotRate: joined.snapshotRate,
            unitsPerMetre: this.info.unitsPerMetre,
            gravity: this.gravity,
            precision: joined.precision,
            interpolationDelayMs: this.terms.interpolationDelayMs,
            tick: Number(reply.tick),
            paused: this.info.state === "paused",
            sentMs,
            receivedMs: performance.now(),
        });
        return joined;
    }

    #fill(): void {
        if (!this.#filled) this.host.filled();
        this.#filled = true;
    }

    #apply(split: SplitSnapshot, nowMs: number): void {
        const { keyframe, tick, paused } = split.snapshot;
        if (keyframe && !this.awaitsKeyframe && tick < this.mirror.tick)
            this.tracker = this.tracker.restartedAt(Number(tick), paused, nowMs);
        this.mirror.apply(split, this.tracker, nowMs);
        this.awaitsKeyframe = false;
        this.#fill();
        if (this.#acknowledging) return;
        this.#acknowledging = true;
        // One for all that came together, and by no timer: a background tab's run late.
        queueMicrotask(() => {
            this.#acknowledging = false;
            if (this.closed || this.#leaving) return;
            this.host.send(encode("acknowledge", { tick: this.mirror.tick }));
        });
    }

    #hear({ type, json, user, tick }: WireMessage): void {
        const value: unknown = json ? JSON.parse(json) : null;
        const message = { type, value, tick: Number(tick), ...(user ? { user } : {}) };
        if (!this.#unheard) this.events.hold("message", message);
        else if (this.#unheard.push(message) > MAX_UNHEARD_MESSAGES) this.#unheard.shift();
    }
}

function left(): OrreryError {
    return new OrreryError("closed", "the room was left");
}
