// Turns a player's wishes into commands aimed at ticks, and hides the predictor's corrections.
import type { Vec3 } from "../things.js";
import { follow } from "./pacing.js";
import type { Input, Predictor } from "./predictor.js";
import { type Vector, ZERO, add, length, scale, subtract } from "./vector.js";

/** A correction shrinks by a factor of e in this time. */
const SMOOTHING_MS = 100;
/** A greater one is shown at once: gliding so far would look like flight. */
const SNAP_M = 2;
const RETRY_MS = 250;

/** Sends a `steer`. Its reply is the tick at which it applied, and rejects if it is refused. */
export type Steer = (
    tick: number,
    velocity: Vec3,
    jump: boolean,
) => { sequence: number; reply: Promise<number> };

export interface Moment {
    nowMs: number;
    /** The room's ticks in a millisecond: 0 while it is paused. */
    ticksPerMs: number;
    /** What the predicted tick follows. */
    targetTick: number;
    commandTick: number;
}

export class Driver {
    private drawnMs: number;
    private tick: number;
    private predicted: Vector;
    private offset = ZERO;
    private sent: (Input & { atMs: number }) | undefined;
    private jumpWaits = false;

    constructor(
        readonly predictor: Predictor,
        moment: Moment,
    ) {
        this.drawnMs = moment.nowMs;
        this.tick = moment.targetTick;
        this.predicted = predictor.positionAt(this.tick);
    }

    /** Returns where to draw the character. */
    drive(wish: Vector, jump: boolean, moment: Moment, steer: Steer): Vector {
        const elapsedMs = Math.max(moment.nowMs - this.drawnMs, 0);
        this.drawnMs = moment.nowMs;
        this.absorbCorrection(elapsedMs);
        const { targetTick, ticksPerMs } = moment;
        this.tick =
            ticksPerMs > 0 ? follow(this.tick, targetTick, elapsedMs, ticksPerMs) : targetTick;
        this.jumpWaits ||= jump;
        this.sendNews(Number.isFinite(length(wish)) ? [...wish] : ZERO, moment, steer);
        this.predicted = this.predictor.positionAt(this.tick);
        return add(this.predicted, this.offset);
    }

    /** What has been learnt since the last frame moves that frame's prediction; this undoes it. */
    private absorbCorrection(elapsedMs: number): void {
        const revision = subtract(this.predicted, this.predictor.positionAt(this.tick));
        const offset = add(this.offset, revision);
        const glides = length(offset) <= SNAP_M * this.predictor.rule.metre;
        this.offset = glides ? scale(offset, Math.exp(-elapsedMs / SMOOTHING_MS)) : ZERO;
    }

    private hasNews(wish: Vector, nowMs: number): boolean {
        if (!this.sent) return true;
        if (this.predictor.refused) return nowMs - this.sent.atMs >= RETRY_MS;
        return this.jumpWaits || length(subtract(wish, this.sent.velocity)) > 0;
    }

    /** At most one command goes for each tick; what comes too soon waits for a later frame. */
    private sendNews(velocity: Vector, moment: Moment, steer: Steer): void {
        const { predictor, jumpWaits: jump } = this;
        const runs = moment.ticksPerMs > 0;
        const tick = Math.max(moment.commandTick, Math.ceil(this.tick));
        const isTooSoon = runs && this.sent !== undefined && tick <= this.sent.tick;
        if (isTooSoon || predictor.isFull || !this.hasNews(velocity, moment.nowMs)) return;
        const { sequence, reply } = steer(tick, [...velocity], jump);
        this.sent = { sequence, tick, velocity, jump, atMs: moment.nowMs };
        this.jumpWaits = false;
        predictor.add(this.sent);
        const answer = (appliedTick?: number) => {
            predictor.answer(sequence, appliedTick);
        };
        reply.then(answer, () => {
            answer();
        });
    }
}
