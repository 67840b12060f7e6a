// The public types of what a room holds and reports.
import type { BodyDef, ForceDef, JointDef, Motion, RoomState } from "./generated/scene.js";
import type { ShapeDef, System } from "./generated/scene.js";

export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];

export interface Pose {
    position: Vec3;
    rotation: Quat;
}

/** Every body's pose for one frame. The arrays are reused, and replaced when they grow. */
export interface Frame {
    /** The tick that is drawn, with a fraction. */
    readonly tick: number;
    /** A body's position starts at `3 * body.slot`. */
    readonly positions: Float32Array;
    /** Its rotation starts at `4 * body.slot`. */
    readonly rotations: Float32Array;
}

/** As a scene describes it, in three dimensions. Exactly one geometry is set. */
export interface Shape extends Readonly<ShapeDef> {
    readonly id: number;
}

type Moving = "position" | "rotation" | "angle" | "velocity" | "angularVelocity";

/** A body in the mirror. It stays one object until it is removed, through reconnections too. */
export interface Body extends Readonly<Omit<BodyDef, Moving>> {
    readonly id: number;
    readonly motion: Motion;
    readonly shapes: readonly Shape[];
    /** Its place in a `Frame`. Read it in each frame: a reconnection may change it. */
    readonly slot: number;
    /** At the newest snapshot, as are the next four. */
    readonly position: Vec3;
    readonly rotation: Quat;
    /** Zero unless the join asked for `velocities`. */
    readonly velocity: Vec3;
    readonly angularVelocity: Vec3;
    /** A static body never is. */
    readonly awake: boolean;
    /** Where to draw it, as of the last `room.frame()`. */
    readonly pose: Pose;
}

/** As a scene describes it. Exactly one kind is set. */
export interface Joint extends Readonly<JointDef> {
    readonly id: number;
    /** The id of the first body. */
    readonly a: number;
    /** The id of the second; absent for the world. */
    readonly b?: number;
    /** Where it holds `a`, in that body's frame. */
    readonly localAnchorA: Vec3;
    /** Where it holds `b`, in that body's frame or the world's. */
    readonly localAnchorB: Vec3;
    /** Its axes on `a`; x is that of a hinge, a slider or a cone. Absent for a rod or a cable. */
    readonly localRotationA?: Quat;
    readonly localRotationB?: Quat;
}

/** As a scene describes it, with bodies as ids. Exactly one kind is set. */
export interface Force extends Readonly<ForceDef> {
    readonly id: number;
}

export interface Player {
    readonly user: string;
    /** Their connection has dropped, and their seat is being kept. */
    readonly away: boolean;
}

/** Two shapes that touch, or a sensor (on `a`) and a shape in it. Either body may have gone. */
export interface Contact {
    readonly tick: number;
    readonly a: Body;
    readonly b: Body;
    readonly shapeA: Shape;
    readonly shapeB: Shape;
    /** This and the next two come with a contact that was seen to begin. */
    readonly point?: Vec3;
    /** The unit vector along which `a` is pushed. */
    readonly normal?: Vec3;
    readonly impulse?: number;
}

export interface GameMessage {
    readonly type: string;
    /** Parsed JSON; null if there is none. */
    readonly value: unknown;
    /** Who sent it; absent if the rules did. */
    readonly user?: string;
    readonly tick: number;
}

export interface RoomInfo {
    readonly name: string;
    readonly system: System;
    readonly tickRate: number;
    readonly unitsPerMetre: number;
    readonly state: RoomState;
    readonly tick: number;
    readonly bodies: number;
    readonly awakeBodies: number;
    readonly players: number;
    readonly spectators: number;
    /** The recent mean time of a step. */
    readonly stepTimeUs: number;
    /** Steps so far that ended after the next was due. */
    readonly overruns: number;
    /** How many players it takes; absent if there is no limit. */
    readonly capacity?: number;
    readonly metadata: Readonly<Record<string, string>>;
    /** The template that it was made from. */
    readonly template?: string;
    /** Whether it outlives the server. */
    readonly persistent: boolean;
    /** The id of the recording that it is making or, as a replay, playing. */
    readonly recording?: string;
    /** Only a replay has this. */
    readonly playback?: Playback;
    /** The seconds by which its spectators are held behind. */
    readonly spectatorDelay: number;
    /** If it hides things from its players: how far they see. */
    readonly viewRadius?: number;
    /** In a cluster: the name of the node that runs it. */
    readonly node?: string;
}

/** One stretch of a room's life. */
export interface Recording {
    /** Ids sort in order of starting. */
    readonly id: string;
    /** The name that the room had. */
    readonly room: string;
    /** As `Date` counts it. */
    readonly startTimeMs: number;
    readonly tickRate: number;
    readonly firstTick: number;
    readonly lastTick: number;
    /** What it takes in storage. */
    readonly bytes: number;
    /** Whether the room is still adding to it. */
    readonly live: boolean;
}

/** How a replay stands. Its room's own `tick` never goes back, whatever is sought. */
export interface Playback {
    /** The tick of the recording that is shown. */
    readonly tick: number;
    readonly firstTick: number;
    /** Here the room pauses, or waits if it is `live`. */
    readonly lastTick: number;
    /** 1 is as it was recorded. */
    readonly speed: number;
    /** Whether the recording is still growing. */
    readonly live: boolean;
    /** For people, and only for a while: what damage or retention has left out. */
    readonly skipped?: string;
}

/** What a request did. */
export interface Applied {
    /** The tick at which it applied. */
    readonly tick: number;
    /** The id of what a command added. */
    readonly id?: number;
    /** Where it was taken other than as written. */
    readonly warnings: readonly string[];
}

export interface Overlapped {
    /** The ids of the body and of its shape. */
    readonly body: number;
    readonly shape: number;
    readonly bodyName?: string;
}

export interface Hit extends Overlapped {
    readonly point: Vec3;
    /** The unit vector out of the shape. */
    readonly normal: Vec3;
    readonly distance: number;
    /** Of a mesh or a height field, counted from 0. */
    readonly triangle?: number;
    /** For a shape that starts in an overlap: how far it is from being free. */
    readonly depth?: number;
}

/** How a joint stands, and what it bore in the last step. Only a rigid room gives the vectors. */
export interface JointState {
    readonly id: number;
    /** A hinge's angle, a slider's travel, or a rod's or a cable's length. */
    readonly position?: number;
    readonly speed?: number;
    readonly offset?: Vec3;
    readonly angles?: Vec3;
    readonly force?: Vec3;
    readonly torque?: Vec3;
}

/** What a character stands on. */
export interface Ground {
    readonly body: number;
    readonly bodyName?: string;
    readonly normal: Vec3;
}
