// Follows a room's bodies and its clock through one stay: all of a room that depends on time.
import type { Snapshot } from "../generated/orrery/v1/snapshot_pb.js";
import type { BodyStates } from "../states/bodies.js";
import { States, type StreamSettings } from "../states/states.js";
import type { Frame, Pose } from "../things.js";
import { Driver, type Moment, type Steer } from "./driver.js";
import { Predictor } from "./predictor.js";
import { RenderClock, type RenderSettings } from "./render_clock.js";
import { type Exchange, type Pong, RoomClock } from "./room_clock.js";
import { type Vector, length } from "./vector.js";
import { type Rule, type World, ruleFor } from "./walker.js";

/** What the server's contacts add to the steering rule on open ground. */
const RULE_ERROR_M = 0.001;
/** Both ends of a span are rounded, by up to half a step along each axis. */
const ROUNDING_STEPS = 1.5;
const FLOAT_ROUNDING = 2 ** -22;

/** The times and the tick are those of the join. */
export interface TrackerSettings extends StreamSettings, RenderSettings, World, Exchange {
    paused: boolean;
}

/** All times are milliseconds on one clock that never jumps. */
export class Tracker {
    private readonly states: States;
    private readonly roomClock: RoomClock;
    private readonly renderClock: RenderClock;
    // By the id of a character.
    private readonly rules = new Map<number, Rule>();
    private readonly drivers = new Map<number, Driver>();
    private newestTick: number;
    private appliedSequence = 0;

    constructor(private readonly settings: TrackerSettings) {
        this.roomClock = new RoomClock(settings.tickRate / 1000, settings);
        this.renderClock = new RenderClock(settings);
        this.states = new States(settings, this.renderClock.samplesNeeded);
        this.newestTick = settings.tick;
    }

    /** For a keyframe whose tick goes back, as a relay's does when its origin has restarted. */
    restartedAt(tick: number, paused: boolean, nowMs: number): Tracker {
        return new Tracker({ ...this.settings, tick, paused, sentMs: nowMs, receivedMs: nowMs });
    }

    /** By slot. Its arrays are replaced when they grow. */
    get latest(): BodyStates {
        return this.states.latest;
    }

    get pingIntervalMs(): number {
        return this.roomClock.pingIntervalMs;
    }

    /** -1 for a body that it does not hold. A body keeps its slot for as long as it is held. */
    slotOf(id: number): number {
        return this.latest.slotOf(id);
    }

    pong(pong: Pong): void {
        this.roomClock.add(pong);
    }

    applied(sequence: number): void {
        this.appliedSequence = sequence;
    }

    /** `plain` and `compact` are those fields, still encoded. It throws if they are malformed. */
    apply(
        snapshot: Snapshot,
        plain: Uint8Array | undefined,
        compact: Uint8Array | undefined,
        nowMs: number,
    ): void {
        const tick = Number(snapshot.tick);
        if (!Number.isSafeInteger(tick)) throw new Error(`tick ${tick} is too large`);
        this.states.apply(snapshot, plain, compact);
        this.newestTick = tick;
        this.roomClock.observe(tick, snapshot.paused, nowMs);
        this.renderClock.observe(tick, snapshot.paused, nowMs);
        this.noteCharacters(snapshot);
        for (const [id, { predictor }] of this.drivers) {
            const rule = this.rules.get(id);
            if (rule) this.reconcile(predictor, rule, this.slotOf(id), snapshot.paused);
            else this.drivers.delete(id);
        }
    }

    frame(nowMs: number): Frame {
        const { history } = this.states;
        history.draw(this.renderClock.advance(nowMs));
        for (const id of this.drivers.keys()) history.redraw(this.slotOf(id));
        return history;
    }

    commandTick(nowMs: number): number {
        return Math.max(Math.floor(this.roomClock.arrivalTick(nowMs)), this.newestTick);
    }

    /** Undefined if there is no such character. The caller may write the pose into the frame. */
    drive(id: number, wish: Vector, jump: boolean, nowMs: number, steer: Steer): Pose | undefined {
        const rule = this.rules.get(id);
        if (!rule) return undefined;
        const slot = this.slotOf(id);
        const moment = this.momentAt(nowMs);
        const driver =
            this.drivers.get(id) ??
            new Driver(new Predictor(rule, this.newestTick, this.positionOf(slot)), moment);
        this.drivers.set(id, driver);
        const [x = 0, y = 0, z = 0, w = 1] = this.latest.rotations.subarray(4 * slot, 4 * slot + 4);
        return { position: [...driver.drive(wish, jump, moment, steer)], rotation: [x, y, z, w] };
    }

    private momentAt(nowMs: number): Moment {
        return {
            nowMs,
            ticksPerMs: (this.roomClock.pace * this.settings.tickRate) / 1000,
            // A command that is sent now acts over the tick that follows this one.
            targetTick: Math.max(this.roomClock.arrivalTick(nowMs) - 1, this.newestTick),
            commandTick: this.commandTick(nowMs),
        };
    }

    private positionOf(slot: number): Vector {
        const [x = 0, y = 0, z = 0] = this.latest.positions.subarray(3 * slot, 3 * slot + 3);
        return [x, y, z];
    }

    private noteCharacters(snapshot: Snapshot): void {
        if (snapshot.keyframe) this.rules.clear();
        for (const { id, body } of [...snapshot.addedBodies, ...snapshot.changedBodies])
            if (body?.character && this.slotOf(id) >= 0)
                this.rules.set(id, ruleFor(body, body.character, this.settings));
        for (const { id } of snapshot.removedBodies) this.rules.delete(id);
    }

    private reconcile(predictor: Predictor, rule: Rule, slot: number, paused: boolean): void {
        const position = this.positionOf(slot);
        const tolerance =
            ROUNDING_STEPS * (this.states.grid?.positionStep ?? 0) +
            RULE_ERROR_M * rule.metre +
            FLOAT_ROUNDING * length(position);
        predictor.rule = rule;
        predictor.noteApplied(this.newestTick, this.appliedSequence);
        predictor.reconcile(this.newestTick, position, tolerance);
        if (paused) predictor.place(position);
    }
}
