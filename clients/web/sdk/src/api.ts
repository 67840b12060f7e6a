// The public types of a client and of a room that it has joined.
import type { OrreryError } from "./error.js";
import type { BodyDef, CastRay, CastShape, Command, Interest } from "./generated/scene.js";
import type { Material, Overlap, Ref, RemovalCause, Role, Scene } from "./generated/scene.js";
import type { Applied, Body, Contact, Force, Frame, GameMessage, Ground } from "./things.js";
import type { Hit, Joint, JointState, Overlapped, Player, Pose } from "./things.js";
import type { Playback, Recording, RoomInfo, Vec3 } from "./things.js";

export interface Listenable<Events extends Record<keyof Events, unknown[]>> {
    /** Adds a listener, and returns the function that removes it. */
    on<Name extends keyof Events>(
        name: Name,
        listener: (...values: Events[Name]) => void,
    ): () => void;
}

export interface ConnectOptions {
    /** For a server that has a secret. A function is asked afresh for each connection. */
    token?: string | (() => string | Promise<string>) | undefined;
    /** What to be called, on a server that has none. Default: a guest's name. */
    user?: string | undefined;
    /** How long to keep trying after a drop. 0 gives up, but still follows a move. Default: for ever. */
    reconnectForMs?: number | undefined;
    /** How long a link may be silent before it counts as lost. Default: 10,000. */
    timeoutMs?: number | undefined;
}

export interface JoinOptions {
    /** The room's name. Give this, `template` or both. */
    room?: string | undefined;
    /** One of the operator's scenes, from which to find or make a room. */
    template?: string | undefined;
    /** Default: `player`, or `spectator` if the token allows no more. */
    role?: Role | undefined;
    /** Snapshots a second; with 0 the mirror has no bodies. Default: 30. */
    snapshotRate?: number | undefined;
    /** Default: `compact`. */
    encoding?: "compact" | "plain" | undefined;
    /** Whether bodies have velocities. Default: false. */
    velocities?: boolean | undefined;
    /** Whether contacts, sensors and broken joints are reported. Default: true. */
    events?: boolean | undefined;
    /** The part of the room to be sent. Default: all of it. */
    interest?: Interest | undefined;
    /** How far behind frames are drawn. Default: as little as the link allows. */
    interpolationDelayMs?: number | undefined;
}

export interface ReplayOptions {
    /** Where to start. Default: the recording's first tick. */
    tick?: number | undefined;
    /** Hold it there until a resume. Default: false. */
    paused?: boolean | undefined;
    /** It closes once it has had no member for this many seconds. Default: never. */
    closeWhenEmpty?: number | undefined;
}

export interface ForkOptions {
    /** It is as it was on reaching this tick. Default: as it was last. */
    tick?: number | undefined;
    /** Hold it there until a resume or a step. Default: false. */
    paused?: boolean | undefined;
    /** Whether it outlives the server. Default: false. */
    persistent?: boolean | undefined;
}

export type ConnectionState = "connected" | "reconnecting" | "closed";

export interface ClientEvents {
    /** `cause` says why it is not connected. `closed` is final. A prompt move has no event. */
    state: [state: ConnectionState, cause: OrreryError | undefined];
}

/** Over the last second or so. Bytes are those of messages, without the transport's. */
export interface LinkStats {
    readonly roundTripMs: number;
    readonly receivedBytesPerSecond: number;
    readonly sentBytesPerSecond: number;
}

/** A connection to a server. It is in one room at a time. */
export interface Client extends Listenable<ClientEvents> {
    readonly user: string;
    /** The highest role that it may take. */
    readonly role: Role;
    readonly serverVersion: string;
    readonly state: ConnectionState;
    readonly stats: LinkStats;

    list(): Promise<{ rooms: RoomInfo[]; templates: string[] }>;
    /** `scene` is an object, or a scene file's text or bytes. */
    createRoom(
        name: string,
        scene: Scene | string | Uint8Array,
        options?: { paused?: boolean },
    ): Promise<{ warnings: readonly string[] }>;
    closeRoom(name: string): Promise<void>;

    /** The newest first. If there are `more`, ask for those `before` the last one's id. */
    listRecordings(options?: {
        room?: string | undefined;
        before?: string | undefined;
    }): Promise<{ recordings: Recording[]; more: boolean }>;
    /** It must have ended. */
    deleteRecording(recording: string): Promise<void>;
    /** Makes a read-only room that plays the recording with that id. */
    createReplay(name: string, recording: string, options?: ReplayOptions): Promise<void>;
    /** Makes a live room that goes on from a moment of the recording with that id. */
    createFork(
        name: string,
        recording: string,
        options?: ForkOptions,
    ): Promise<{ warnings: readonly string[] }>;

    /** Resolves once the mirror holds the room. */
    join(options: JoinOptions): Promise<Room>;
    /** Leaves any room, and ends the connection. It never rejects. */
    close(): Promise<void>;
}

/**
 * Listeners run once the mirror shows the whole of a snapshot. One that is added for `bodyAdded`,
 * `jointAdded`, `forceAdded`, `playerJoined`, `gameState`, `contactBegan` or `sensorEntered` is
 * called at once for what is already there. The first for `message` gets those that came before it.
 */
export interface RoomEvents {
    bodyAdded: [body: Body];
    /** Its description or one of its shapes has changed. Movement has no event. */
    bodyChanged: [body: Body];
    /** `cause` is absent if it went while the link was down. */
    bodyRemoved: [body: Body, cause: RemovalCause | undefined];
    jointAdded: [joint: Joint];
    jointChanged: [joint: Joint];
    jointRemoved: [joint: Joint];
    /** It follows that joint's `jointRemoved`. */
    jointBroke: [joint: Joint];
    forceAdded: [force: Force];
    forceRemoved: [force: Force];
    contactBegan: [contact: Contact];
    contactEnded: [contact: Contact];
    sensorEntered: [contact: Contact];
    sensorLeft: [contact: Contact];
    playerJoined: [player: Player];
    /** They are `away`, or back. */
    playerChanged: [player: Player];
    playerLeft: [player: Player];
    /** `value` is undefined if the key has gone. */
    gameState: [key: string, value: unknown];
    message: [message: GameMessage];
    paused: [paused: boolean];
    /** After all the other events of a snapshot. */
    snapshot: [tick: number];
    /** The last event. The code is `closed` after `leave`. */
    closed: [cause: OrreryError];
}

/** A live mirror of a room, and the way to act in it. */
export interface Room extends Listenable<RoomEvents> {
    readonly name: string;
    readonly user: string;
    readonly role: Role;
    /** As of the join, the last move or the last `refreshInfo`. */
    readonly info: RoomInfo;
    readonly gravity: Vec3;
    /** That of the newest snapshot. */
    readonly tick: number;
    /** The earliest tick that a command sent now can be relied on to reach. */
    readonly commandTick: number;
    readonly paused: boolean;
    /** Undefined unless it is a replay. As of the newest snapshot. */
    readonly playback: Playback | undefined;
    readonly closed: boolean;
    readonly bodies: ReadonlyMap<number, Body>;
    readonly joints: ReadonlyMap<number, Joint>;
    readonly forces: ReadonlyMap<number, Force>;
    /** By user, in the order that they came. */
    readonly players: ReadonlyMap<string, Player>;
    /** The game's public state, parsed. */
    readonly gameState: ReadonlyMap<string, unknown>;

    body(ref: Ref): Body | undefined;
    joint(ref: Ref): Joint | undefined;

    /** Interpolates every body for drawing. Call it once a frame. */
    frame(nowMs?: number): Frame;
    /**
     * Steers a character, and predicts where to draw it. Call it once a frame, after `frame`, whose
     * pose for that body it replaces. It gives undefined while there is no such character.
     */
    drive(
        character: Ref,
        input: { velocity: readonly number[]; jump?: boolean },
        nowMs?: number,
    ): Pose | undefined;

    /** Any command of a scene's timeline. With a future `tick`, it resolves when that has come. */
    command(command: Command): Promise<Applied>;
    /** Short for the `spawn` command. The mirror has the body from the next snapshot. */
    spawn(body: BodyDef): Promise<Applied & { readonly id: number }>;
    /** Sends a game message, with any JSON value. Only an admin may give `to`. */
    send(type: string, value?: unknown, options?: { to?: string }): Promise<Applied>;
    /** For an admin. Undefined or null removes the key. */
    setGameState(key: string, value: unknown, options?: { hidden?: boolean }): Promise<Applied>;
    pause(): Promise<Applied>;
    resume(): Promise<Applied>;
    step(): Promise<Applied>;
    /** Gives the recording's id. To start one that is being made is no error. */
    startRecording(): Promise<string>;
    /** Gives the id of the one that has ended, if any. */
    stopRecording(): Promise<string | undefined>;
    /** Shows another tick of a replay's recording. The mirror follows by the usual events. */
    seek(tick: number): Promise<void>;
    /** Of a replay, from 1/16 to 16. */
    setSpeed(speed: number): Promise<void>;

    /** To hit what the player saw, give the drawn `Frame`'s `tick`. */
    castRay(ray: CastRay): Promise<Hit | undefined>;
    castShape(cast: CastShape): Promise<Hit | undefined>;
    overlap(query: Overlap): Promise<{ hits: Overlapped[]; truncated: boolean }>;
    getJoint(joint: Ref): Promise<JointState>;
    getGround(character: Ref): Promise<Ground | undefined>;
    getGameState(options?: { hidden?: boolean }): Promise<Map<string, unknown>>;
    listMaterials(): Promise<Material[]>;
    /** Fetches `info` afresh, with its counts and its step time. */
    refreshInfo(): Promise<RoomInfo>;

    setInterest(interest: Interest): Promise<void>;
    /** Gives up the seat. The client can then join another room. It never rejects. */
    leave(): Promise<void>;
}
