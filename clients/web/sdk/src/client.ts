// A client: its requests, its room, and taking both up again after a drop or a move.
import { toBinary } from "@bufbuild/protobuf";
import type { Client, ClientEvents, ConnectionState, ConnectOptions } from "./api.js";
import type { ForkOptions, JoinOptions, LinkStats, ReplayOptions, Room } from "./api.js";
import { Emitter } from "./emitter.js";
import { OrreryError, type ErrorCode } from "./error.js";
import * as pb from "./generated/orrery/v1/protocol_pb.js";
import { RecordingInfoSchema } from "./generated/orrery/v1/recording_pb.js";
import { SceneSchema } from "./generated/orrery/v1/scene_pb.js";
import type { Role, Scene } from "./generated/scene.js";
import { checkDuration, checkOptions, toMessage, toPlain, wordOf } from "./mapping.js";
import { socketUrl } from "./net/address.js";
import { JoinRequest } from "./net/join_request.js";
import { Link, type Loss } from "./net/link.js";
import { Requests, type Request } from "./net/requests.js";
import { encode, errorOf, wrap, type Incoming } from "./net/wire.js";
import { Membership } from "./room/membership.js";
import { JoinedRoom } from "./room/room.js";
import { parseScene } from "./scene_file.js";
import type { Recording, RoomInfo } from "./things.js";

const IDLE_PING_MS = 1000;
const ROUND_TRIPS_KEPT = 5;
/** How long `close` waits for the server to hear that the seat is free. */
const LEAVING_MS = 1000;
/** A rejoin that is refused with one of these is tried again. */
const PASSING: readonly ErrorCode[] = ["rate_limited", "shutting_down", "unavailable"];

/** `address` is the viewer's (`http://host:7401/`), a `ws://` or `wss://` URL, or in Node `tcp://`. */
export async function connect(
    address: string | URL,
    options: ConnectOptions = {},
): Promise<Client> {
    checkOptions("connect", options, ["token", "user", "reconnectForMs", "timeoutMs"]);
    checkDuration("reconnectForMs", options.reconnectForMs);
    checkDuration("timeoutMs", options.timeoutMs, 1);
    const client = new Connection(socketUrl(address), { ...options });
    return new Promise((resolve, reject) => {
        const stop = client.on("state", (_, cause) => {
            stop();
            if (cause) reject(cause);
            else resolve(client);
        });
        client.open();
    });
}

class Connection implements Client {
    user = "";
    role: Role = "spectator";
    serverVersion = "";
    state: ConnectionState = "reconnecting";
    readonly #events = new Emitter<ClientEvents>({ state: true });
    readonly #link: Link;
    readonly #requests: Requests;
    #membership: Membership | undefined;
    #pinging = false;
    #roundTripsMs: number[] = [];
    #scenesOut = 0;

    constructor(url: URL, options: ConnectOptions) {
        this.#link = new Link(url, options, {
            welcomed: this.#welcomed.bind(this),
            received: this.#received.bind(this),
            lost: this.#lost.bind(this),
            beat: () => {
                if (!this.#pinging) this.#ping();
            },
            beatIntervalMs: () => this.#membership?.tracker.pingIntervalMs ?? IDLE_PING_MS,
            awaitsBulk: () => this.#scenesOut > 0 || this.#membership?.awaitsKeyframe === true,
        });
        this.#requests = new Requests(this.#link.send.bind(this.#link));
    }

    open(): void {
        this.#link.open();
    }

    get stats(): LinkStats {
        const nowMs = performance.now();
        const sorted = [...this.#roundTripsMs].sort((a, b) => a - b);
        return {
            roundTripMs: sorted[sorted.length >> 1] ?? 0,
            receivedBytesPerSecond: this.#link.received.perSecond(nowMs),
            sentBytesPerSecond: this.#link.sent.perSecond(nowMs),
        };
    }

    on<Name extends keyof ClientEvents>(
        name: Name,
        listener: (...values: ClientEvents[Name]) => void,
    ): () => void {
        return this.#events.on(name, listener);
    }

    async list(): Promise<{ rooms: RoomInfo[]; templates: string[] }> {
        const { result } = await this.#ask(encode("listRooms", {}), true);
        const { rooms = [], templates = [] } = result.case === "roomList" ? result.value : {};
        return {
            rooms: rooms.map((room) => toPlain(pb.RoomInfoSchema, room) as RoomInfo),
            templates,
        };
    }

    async createRoom(
        name: string,
        scene: Scene | string | Uint8Array,
        options: { paused?: boolean } = {},
    ): Promise<{ warnings: readonly string[] }> {
        checkOptions("createRoom", options, ["paused"]);
        const isFile = typeof scene === "string" || scene instanceof Uint8Array;
        // Mapped by itself, so that an error names the place as the file has it.
        const request = toMessage(pb.CreateRoomSchema, { room: name, ...options });
        request.scene = toMessage(SceneSchema, isFile ? parseScene(scene) : scene);
        const { number } = pb.ClientMessageSchema.field.createRoom;
        return this.#create(wrap(number, toBinary(pb.CreateRoomSchema, request)));
    }

    async closeRoom(name: string): Promise<void> {
        await this.#ask(encode("closeRoom", { room: name }), false);
    }

    async listRecordings(
        options: { room?: string | undefined; before?: string | undefined } = {},
    ): Promise<{ recordings: Recording[]; more: boolean }> {
        const { result } = await this.#ask(encode("listRecordings", options), true);
        const { recordings = [], more = false } =
            result.case === "recordingList" ? result.value : {};
        return {
            recordings: recordings.map((each) => toPlain(RecordingInfoSchema, each) as Recording),
            more,
        };
    }

    async deleteRecording(recording: string): Promise<void> {
        await this.#ask(encode("deleteRecording", { recording }), false);
    }

    async createReplay(
        name: string,
        recording: string,
        options: ReplayOptions = {},
    ): Promise<void> {
        checkOptions("createReplay", options, ["tick", "paused", "closeWhenEmpty"]);
        const { paused, ...rest } = options;
        await this.#create(
            encode("createRoom", { room: name, paused, replay: { recording, ...rest } }),
        );
    }

    async createFork(
        name: string,
        recording: string,
        options: ForkOptions = {},
    ): Promise<{ warnings: readonly string[] }> {
        checkOptions("createFork", options, ["tick", "paused", "persistent"]);
        const { paused, ...rest } = options;
        return this.#create(
            encode("createRoom", { room: name, paused, fork: { recording, ...rest } }),
        );
    }

    join(options: JoinOptions): Promise<Room> {
        return new Promise((resolve, reject) => {
            const terms = Membership.termsOf(options, this.role);
            const joined = (reply: pb.Reply, sentMs: number) => {
                const membership = new Membership(terms, reply, sentMs, {
                    requests: this.#requests,
                    send: this.#link.send.bind(this.#link),
                    isDown: () => this.state !== "connected",
                    ended: () => {
                        if (this.#membership === membership) this.#membership = undefined;
                    },
                    filled: () => {
                        resolve(new JoinedRoom(membership, this));
                    },
                });
                this.#membership = membership;
                membership.events.on("closed", reject);
                membership.begin();
                this.#link.scheduleBeat();
            };
            const bytes = encode("join", terms.join);
            this.#add(
                new JoinRequest(bytes, this.#link, this.#requests, { joined, refused: reject }),
            );
        });
    }

    async close(): Promise<void> {
        if (this.#membership) {
            let timer: ReturnType<typeof setTimeout> | undefined;
            const late = new Promise((resolve) => (timer = setTimeout(resolve, LEAVING_MS)));
            await Promise.race([this.#membership.leave(), late]);
            clearTimeout(timer);
        }
        this.#link.close();
        this.#end(new OrreryError("closed", "the client was closed"));
    }

    #add(request: Request): void {
        if (this.state !== "closed") this.#requests.add(request);
        else request.refuse(new OrreryError("closed", "the client is closed"));
    }

    #ask(bytes: Uint8Array, repeatable: boolean): Promise<pb.Reply> {
        return new Promise((accept, refuse) => {
            this.#add({ bytes, repeatable, accept, refuse });
        });
    }

    async #create(bytes: Uint8Array): Promise<{ warnings: readonly string[] }> {
        this.#scenesOut++;
        try {
            return { warnings: (await this.#ask(bytes, false)).warnings };
        } finally {
            this.#scenesOut--;
        }
    }

    #setState(state: ConnectionState, cause?: OrreryError): void {
        if (this.state === state || this.state === "closed") return;
        this.state = state;
        this.#events.emit("state", state, cause);
    }

    #welcomed(welcome: pb.Welcome): void {
        this.user = welcome.user;
        this.role = wordOf(pb.RoleSchema, welcome.role) as Role;
        this.serverVersion = welcome.serverVersion;
        this.#roundTripsMs = [];
        if (this.#membership) this.#rejoin(this.#membership);
        else this.#flow(0);
    }

    /** Nothing is sent again until the seat is back: a refusal would hide that it had applied. */
    #rejoin(membership: Membership): void {
        const sentMs = performance.now();
        const { sequence } = membership;
        const refuse = (error: OrreryError) => {
            // The join's number can be used only once on a connection, so another try needs another.
            if (PASSING.includes(error.code)) {
                this.#link.drop(error);
                return;
            }
            this.#link.route.settle();
            membership.end(error);
            this.#flow(sequence);
        };
        this.#requests.addUrgent({
            bytes: membership.rejoinRequest(),
            sequence,
            repeatable: true,
            accept: (reply) => {
                if (membership.closed) {
                    // It was left meanwhile; a new connection starts in no room.
                    this.#link.drop(new OrreryError("closed", "the room was left"));
                    return;
                }
                this.#link.route.settle();
                membership.rejoined(reply, sentMs);
                this.#flow(sequence);
            },
            refuse,
            refusedByServer: (refusal) => {
                const said = errorOf(refusal);
                const obstacle =
                    said.code === "moved" ? this.#link.route.follow(refusal.redirect) : said;
                if (obstacle) refuse(obstacle);
                else this.#link.hop(said);
            },
        });
    }

    #flow(afterSequence: number): void {
        if (this.state === "closed") return;
        this.#link.recovered();
        this.#requests.resume(afterSequence);
        this.#ping();
        this.#setState("connected");
    }

    #received(message: Incoming, nowMs: number): void {
        if (message.case === "reply") this.#requests.settle(message.value);
        // Answered here and now, since a background tab's timers may not run in time.
        else if (message.case === "probe") this.#ping();
        else this.#membership?.receive(message, nowMs);
    }

    #ping(): void {
        if (!this.#requests.flowing) return;
        const sentMs = performance.now();
        const membership = this.#membership;
        this.#pinging = true;
        this.#requests.addUrgent({
            bytes: encode("ping", {}),
            repeatable: true,
            refuse: () => (this.#pinging = false),
            accept: (reply) => {
                const receivedMs = performance.now();
                this.#pinging = false;
                this.#roundTripsMs.push(receivedMs - sentMs);
                this.#roundTripsMs = this.#roundTripsMs.slice(-ROUND_TRIPS_KEPT);
                membership?.pong(reply, sentMs, receivedMs);
            },
        });
    }

    #lost(cause: OrreryError, loss: Loss): void {
        this.#pinging = false;
        this.#requests.interrupt(cause);
        if (loss === "hidden") return;
        this.#membership?.abandonLeaving();
        if (loss === "final") this.#end(cause);
        else this.#setState("reconnecting", cause);
    }

    #end(cause: OrreryError): void {
        if (this.state === "closed") return;
        this.state = "closed";
        this.#requests.halt();
        this.#requests.failSent(cause, () => true);
        this.#requests.failWaiting(cause, () => true);
        this.#membership?.end(cause);
        this.#events.emit("state", "closed", cause);
    }
}
