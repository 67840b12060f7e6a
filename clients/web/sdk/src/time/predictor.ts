// Replays a character's inputs, and moves their starting point on as snapshots come.
import { Corrector } from "./corrector.js";
import { type Vector, add, subtract } from "./vector.js";
import { type Rule, type Walker, standingAt, walkOneTick } from "./walker.js";

/** Beyond this the server has gone quiet, and the character waits for it. */
const LONGEST_REPLAY_S = 1;
/** Over a shorter span, rounding would hide a wall or a fall. */
const SHORTEST_SPAN_S = 0.03;
/** One in each tick of a second, at the highest tick rate. */
const MOST_INPUTS = 256;

export interface Input {
    readonly sequence: number;
    readonly velocity: Vector;
    readonly jump: boolean;
    /** The one that it is now thought to apply at. */
    tick: number;
}

interface KeptInput extends Input {
    /** Whether it is replayed: the server has accepted it, or is expected to. */
    counts: boolean;
    answered: boolean;
}

interface Replay {
    walker: Walker;
    tick: number;
    nextInput: number;
}

export class Predictor {
    /** Whether the last answer was a refusal. */
    refused = false;
    private readonly corrector = new Corrector();
    /** The character at `baseTick`, before that tick's inputs. */
    private base: Walker;
    /** Those that `base` does not yet show, in order. */
    private inputs: KeptInput[] = [];

    constructor(
        public rule: Rule,
        private baseTick: number,
        position: Vector,
    ) {
        this.base = standingAt(position, rule);
    }

    get isFull(): boolean {
        return this.inputs.length >= MOST_INPUTS;
    }

    add(input: Input): void {
        this.inputs.push({ ...input, counts: !this.refused, answered: false });
    }

    /** `tick` is where it applied, or undefined if it was refused. */
    answer(sequence: number, tick: number | undefined): void {
        const index = this.inputs.findIndex((input) => input.sequence === sequence);
        const input = this.inputs[index];
        this.refused = tick === undefined;
        // Those that follow are likely to meet the same answer.
        for (const each of this.inputs) if (each.sequence >= sequence) each.counts = !this.refused;
        if (!input) return;
        if (tick === undefined) this.inputs.splice(index, 1);
        else Object.assign(input, { tick, answered: true });
    }

    /** A snapshot at `tick` shows the commands up to `sequence`, and no others. */
    noteApplied(tick: number, sequence: number): void {
        for (const input of this.inputs)
            if (!input.answered && input.sequence > sequence)
                input.tick = Math.max(input.tick, tick);
    }

    /** The server had the character at `position` at `tick`, give or take `tolerance`. */
    reconcile(tick: number, position: Vector, tolerance: number): void {
        const spanS = (tick - this.baseTick) / this.rule.tickRate;
        if (spanS < SHORTEST_SPAN_S) return;
        const replay = this.startReplay();
        this.replayTo(replay, tick);
        this.takeInputs(replay, tick);
        const seen = { from: this.base.position, to: position, spanS, tolerance };
        this.corrector.correct(replay.walker, this.rule, seen);
        this.base = replay.walker;
        this.baseTick = tick;
        this.inputs = this.inputs.slice(replay.nextInput);
    }

    /** For a paused room, where it can be moved with no time passing. */
    place(position: Vector): void {
        const { floor } = this.base;
        const point = add(floor.point, subtract(position, this.base.position));
        this.base = { ...this.base, position, floor: { point, normal: floor.normal } };
    }

    positionAt(tick: number): Vector {
        const replay = this.startReplay();
        this.replayTo(replay, Math.floor(tick));
        const before = replay.walker.position;
        this.replayTo(replay, Math.ceil(tick));
        return add(before, subtract(replay.walker.position, before), tick % 1);
    }

    private startReplay(): Replay {
        return { walker: { ...this.base }, tick: this.baseTick, nextInput: 0 };
    }

    private replayTo(replay: Replay, tick: number): void {
        const last = this.baseTick + Math.min(LONGEST_REPLAY_S * this.rule.tickRate, MOST_INPUTS);
        for (; replay.tick < Math.min(tick, last); replay.tick++)
            walkOneTick(replay.walker, this.rule, this.takeInputs(replay, replay.tick + 1));
    }

    /** Returns whether one of them was a jump. */
    private takeInputs(replay: Replay, beforeTick: number): boolean {
        for (let jump = false; ; replay.nextInput++) {
            const input = this.inputs[replay.nextInput];
            if (!input || input.tick >= beforeTick) return jump;
            if (!input.counts) continue;
            replay.walker.wish = input.velocity;
            jump ||= input.jump;
        }
    }
}
