// Applies snapshots to a copy of the room. A keyframe is compared with what is there, so that
// listeners hear only of real changes.
import type { RoomEvents } from "../api.js";
import type { Emitter } from "../emitter.js";
import * as game from "../generated/orrery/v1/game_pb.js";
import { PlaybackSchema } from "../generated/orrery/v1/recording_pb.js";
import * as pb from "../generated/orrery/v1/snapshot_pb.js";
import type { RemovalCause } from "../generated/scene.js";
import { toPlain, wordOf } from "../mapping.js";
import type { SplitSnapshot } from "../net/wire.js";
import type { Force, Frame, Joint, Playback, Player, RoomInfo } from "../things.js";
import type { Tracker } from "../time/tracker.js";
import { descriptionOf, MirrorBody, shapeOf, type States } from "./body.js";
import { Touching } from "./touching.js";

function same(a: unknown, b: unknown): boolean {
    return JSON.stringify(a) === JSON.stringify(b);
}

function jointOf(added: pb.AddedJoint): Joint {
    const { joint, ...frames } = toPlain(pb.AddedJointSchema, added) as { joint: object };
    return { ...frames, ...joint } as Joint;
}

function forceOf(added: pb.AddedForce): Force {
    const { force } = toPlain(pb.AddedForceSchema, added) as { force: object };
    return { id: added.id, ...force };
}

/** An id goes to another body in a room that is made again, or whose spawn a crash has undone. */
function isSameBody(held: MirrorBody, { body, firstShapeId }: pb.AddedBody): boolean {
    return (
        (held.name ?? "") === body?.name &&
        held.shapes.length === body.shapes.length &&
        (held.shapes[0]?.id ?? firstShapeId) === firstShapeId
    );
}

function missing(held: ReadonlyMap<number, unknown>, listed: { id: number }[]): number[] {
    const ids = new Set(listed.map(({ id }) => id));
    return [...held.keys()].filter((id) => !ids.has(id));
}

export class Mirror {
    paused = false;
    playback: Playback | undefined;
    readonly bodies = new Map<number, MirrorBody>();
    readonly bodiesByName = new Map<string, MirrorBody>();
    readonly joints = new Map<number, Joint>();
    readonly forces = new Map<number, Force>();
    readonly players = new Map<string, Player>();
    readonly gameState = new Map<string, unknown>();
    /** After a rejoin it keeps the old tracker until the keyframe, so that drawing goes on. */
    readonly states: States;
    readonly #contacts: Touching;
    readonly #visits: Touching;
    /** What this snapshot has removed, which its events may name. */
    readonly #goneBodies = new Map<number, MirrorBody>();
    readonly #goneJoints = new Map<number, Joint>();

    constructor(
        private readonly events: Emitter<RoomEvents>,
        tracker: Tracker,
        public tick: number,
    ) {
        this.states = { tracker, drawn: undefined, frames: 0 };
        this.#contacts = Touching.contacts(events);
        this.#visits = Touching.visits(events);
    }

    frame(nowMs: number): Frame {
        this.states.frames++;
        return (this.states.drawn = this.states.tracker.frame(nowMs));
    }

    /** The values that a new listener for this event has missed. */
    present(name: keyof RoomEvents): unknown[][] {
        if (name === "gameState") return [...this.gameState];
        const held: Partial<Record<keyof RoomEvents, ReadonlyMap<unknown, unknown>>> = {
            bodyAdded: this.bodies,
            jointAdded: this.joints,
            forceAdded: this.forces,
            playerJoined: this.players,
            contactBegan: this.#contacts.open,
            sensorEntered: this.#visits.open,
        };
        return Array.from(held[name]?.values() ?? [], (thing) => [thing]);
    }

    joined(roster: readonly game.Player[], info: RoomInfo): void {
        const users = new Set(roster.map(({ user }) => user));
        for (const user of this.players.keys()) if (!users.has(user)) this.#removePlayer(user);
        for (const { user, away } of roster) this.#setPlayer(user, away);
        this.#setPaused(info.state === "paused");
        this.playback = info.playback;
    }

    changeRoster({ change, user }: game.RosterEvent): void {
        if (change === game.RosterChange.LEFT) this.#removePlayer(user);
        else if (change !== game.RosterChange.UNSPECIFIED) {
            this.#setPlayer(user, change === game.RosterChange.AWAY);
        }
    }

    apply({ snapshot, plain, compact }: SplitSnapshot, tracker: Tracker, nowMs: number): void {
        this.tick = Number(snapshot.tick);
        if (snapshot.keyframe) this.#removeWhatIsMissing(snapshot);
        for (const id of snapshot.removedJoints) this.#removeJoint(id);
        for (const id of snapshot.removedForces) this.#removeForce(id);
        // Removals come first, as a new body may take an old one's name.
        const fleeting = snapshot.removedBodies.filter(({ id }) => !this.bodies.has(id));
        for (const { id, cause } of snapshot.removedBodies) this.#removeBody(id, cause);
        this.states.tracker = tracker;
        tracker.apply(snapshot, plain, compact, nowMs);
        for (const added of snapshot.addedBodies) this.#putBody(added);
        for (const { id, cause } of fleeting) this.#removeBody(id, cause);
        for (const joint of snapshot.addedJoints) this.#putJoint(joint);
        for (const force of snapshot.addedForces) this.#putForce(force);
        this.#changeBodies(snapshot);
        for (const joint of snapshot.changedJoints) this.#putJoint(joint);
        this.#takeEvents(snapshot);
        for (const { key, json } of snapshot.gameState) this.#setState(key, json);
        this.#setPaused(snapshot.paused);
        this.playback =
            snapshot.playback && (toPlain(PlaybackSchema, snapshot.playback) as Playback);
        this.events.hold("snapshot", this.tick);
    }

    #removeWhatIsMissing({ addedBodies, addedJoints, addedForces, gameState }: pb.Snapshot): void {
        for (const id of missing(this.joints, addedJoints)) this.#removeJoint(id);
        for (const id of missing(this.forces, addedForces)) this.#removeForce(id);
        for (const id of missing(this.bodies, addedBodies)) this.#removeBody(id);
        for (const added of addedBodies) {
            const held = this.bodies.get(added.id);
            if (held && !isSameBody(held, added)) this.#removeBody(added.id);
        }
        const keys = new Set(gameState.map(({ key }) => key));
        for (const key of this.gameState.keys()) if (!keys.has(key)) this.#setState(key, "");
    }

    #putBody({ id, body, firstShapeId }: pb.AddedBody): void {
        if (!body) throw new Error(`body ${id} has no description`);
        const shapes = body.shapes.map((shape, i) => shapeOf(firstShapeId + i, shape));
        const held = this.bodies.get(id);
        const mirrored = held ?? new MirrorBody(id, shapes, this.states);
        const described = mirrored.describe(descriptionOf(body));
        mirrored.place();
        if (held) {
            const reshaped = !same(held.shapes, shapes);
            if (reshaped) held.shapes = shapes;
            if (reshaped || described) this.events.hold("bodyChanged", held);
            return;
        }
        this.bodies.set(id, mirrored);
        if (body.name) this.bodiesByName.set(body.name, mirrored);
        this.events.hold("bodyAdded", mirrored);
    }

    #removeBody(id: number, cause?: pb.RemovalCause): void {
        const body = this.bodies.get(id);
        if (!body) return;
        body.retire();
        this.bodies.delete(id);
        const name = body.name ?? "";
        if (this.bodiesByName.get(name) === body) this.bodiesByName.delete(name);
        this.#goneBodies.set(id, body);
        const word = cause === undefined ? undefined : wordOf(pb.RemovalCauseSchema, cause);
        this.events.hold("bodyRemoved", body, word as RemovalCause | undefined);
    }

    #changeBodies({ changedShapes, changedBodies }: pb.Snapshot): void {
        const changed = new Set<MirrorBody>();
        for (const { id, body, shape } of changedShapes) {
            const held = this.bodies.get(body);
            if (!held || !shape) continue;
            held.shapes = held.shapes.map((old) => (old.id === id ? shapeOf(id, shape) : old));
            changed.add(held);
        }
        for (const { id, body } of changedBodies) {
            const held = this.bodies.get(id);
            if (body && held?.describe(descriptionOf(body))) changed.add(held);
        }
        for (const body of changed) this.events.hold("bodyChanged", body);
    }

    #putJoint(added: pb.AddedJoint): void {
        const joint = jointOf(added);
        const held = this.joints.get(joint.id);
        if (held && same(held, joint)) return;
        this.joints.set(joint.id, joint);
        this.events.hold(held ? "jointChanged" : "jointAdded", joint);
    }

    #removeJoint(id: number): void {
        const joint = this.joints.get(id);
        if (!joint) return;
        this.joints.delete(id);
        this.#goneJoints.set(id, joint);
        this.events.hold("jointRemoved", joint);
    }

    #putForce(added: pb.AddedForce): void {
        const force = forceOf(added);
        if (same(this.forces.get(force.id), force)) return;
        this.#removeForce(force.id);
        this.forces.set(force.id, force);
        this.events.hold("forceAdded", force);
    }

    #removeForce(id: number): void {
        const force = this.forces.get(id);
        if (!force) return;
        this.forces.delete(id);
        this.events.hold("forceRemoved", force);
    }

    #takeEvents({ events, touching, keyframe }: pb.Snapshot): void {
        const find = (id: number) => this.bodies.get(id) ?? this.#goneBodies.get(id);
        for (const event of events) {
            this.#contacts.take(event, find);
            this.#visits.take(event, find);
            const broken = event.kind === pb.EventKind.JOINT_BROKE;
            const joint = broken ? this.#goneJoints.get(event.joint) : undefined;
            if (joint) this.events.hold("jointBroke", joint);
        }
        if (keyframe) {
            this.#contacts.reconcile(touching, this.tick, find);
            this.#visits.reconcile(touching, this.tick, find);
        }
        this.#goneBodies.clear();
        this.#goneJoints.clear();
    }

    #setState(key: string, json: string): void {
        const value: unknown = json ? JSON.parse(json) : undefined;
        if (same(this.gameState.get(key), value)) return;
        if (value === undefined) this.gameState.delete(key);
        else this.gameState.set(key, value);
        this.events.hold("gameState", key, value);
    }

    #setPaused(paused: boolean): void {
        if (paused !== this.paused) this.events.hold("paused", paused);
        this.paused = paused;
    }

    #setPlayer(user: string, away: boolean): void {
        const held = this.players.get(user);
        if (held?.away === away) return;
        const player = { user, away };
        this.players.set(user, player);
        this.events.hold(held ? "playerChanged" : "playerJoined", player);
    }

    #removePlayer(user: string): void {
        const player = this.players.get(user);
        if (!player) return;
        this.players.delete(user);
        this.events.hold("playerLeft", player);
    }
}
