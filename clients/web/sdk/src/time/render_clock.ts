// Picks the tick to draw from when snapshots arrive: as late a one as the link allows, or a fixed way behind.
import { FAR_MS, follow, quantile, settledPace } from "./pacing.js";

const ARRIVALS_KEPT = 256;
const MOST_SLOPES = 64;
/** The first two arrivals are taken to have been this late, until real ones push them out. */
const GUESSED_LATENESS_MS = 40;
/** The next arrival may be later still: by this, and by this share of the lateness so far. */
const MARGIN_MS = 5;
const MARGIN_SHARE = 0.2;
const MOST_LATENESS_MS = 250;
/** Over less than this, jitter would pass for a change of pace. */
const SHORTEST_PACE_SPAN_MS = 250;
/** With a fixed delay, each snapshot corrects this part of the estimate's error. */
const CORRECTION = 0.1;
const MOST_SAMPLES = 1024;

export interface RenderSettings {
    tickRate: number;
    snapshotRate: number;
    /** Undefined for as little as the link allows. */
    interpolationDelayMs: number | undefined;
}

interface Arrival {
    atMs: number;
    tick: number;
    /** That of the arrival before, at which drawing would have stopped to wait for this one. */
    before: number;
}

/** A tick that runs on from a moment. */
interface Target {
    tick: number;
    atMs: number;
    perMs: number;
}

export class RenderClock {
    /** How many states of a body drawing may need. */
    readonly samplesNeeded: number;
    private readonly ticksPerMs: number;
    private readonly intervalTicks: number;
    private readonly fixedDelayMs: number | undefined;
    /** Newest first. */
    private arrivals: Arrival[] = [];
    /** When adapting, it is worked out only if a frame asks. */
    private target: Target | undefined;
    private hasStarted = false;
    private isWaiting = true;
    private paused = false;
    private newestTick: number;
    private drawnTick: number;
    private drawnMs = 0;

    constructor(settings: RenderSettings & { tick: number }) {
        const rate = Math.max(settings.snapshotRate, 1);
        this.ticksPerMs = settings.tickRate / 1000;
        this.intervalTicks = Math.ceil(settings.tickRate / rate);
        this.fixedDelayMs = settings.interpolationDelayMs;
        this.newestTick = this.drawnTick = settings.tick;
        const longestMs = (this.fixedDelayMs ?? MOST_LATENESS_MS + 1000 / rate) + FAR_MS;
        this.samplesNeeded = Math.min(Math.ceil((longestMs / 1000) * rate) + 2, MOST_SAMPLES);
    }

    observe(tick: number, paused: boolean, arrivalMs: number): void {
        const afresh = !this.hasStarted || this.paused;
        // While the room stands still the target runs on, which brings drawing up to it.
        if (!this.hasStarted || tick > this.newestTick || (this.paused && !paused)) {
            if (this.fixedDelayMs === undefined) this.noteArrival(tick, afresh, arrivalMs);
            else this.correctTarget(tick - this.fixedDelayMs * this.ticksPerMs, afresh, arrivalMs);
        }
        if (!this.hasStarted) this.drawnTick = tick;
        this.newestTick = tick;
        this.paused = paused;
        this.hasStarted = true;
    }

    /** It never goes back, nor beyond the newest snapshot. */
    advance(nowMs: number): number {
        if (!this.hasStarted || this.fixedDelayMs === 0) return this.newestTick;
        const { tick, atMs, perMs } = (this.target ??= this.safeTarget());
        let wanted = tick + (nowMs - atMs) * perMs;
        if (this.fixedDelayMs === undefined) {
            if (this.isWaiting) this.isWaiting = wanted < this.drawnTick;
            else wanted = follow(this.drawnTick, wanted, Math.max(nowMs - this.drawnMs, 0), perMs);
        }
        this.drawnMs = nowMs;
        this.drawnTick = Math.min(Math.max(wanted, this.drawnTick), this.newestTick);
        return this.drawnTick;
    }

    private correctTarget(tick: number, afresh: boolean, atMs: number): void {
        const perMs = this.ticksPerMs;
        const error = this.target ? tick - this.target.tick - (atMs - this.target.atMs) * perMs : 0;
        const restarts = afresh || Math.abs(error) > FAR_MS * perMs;
        this.target = { tick: restarts ? tick : tick - (1 - CORRECTION) * error, atMs, perMs };
    }

    private noteArrival(tick: number, afresh: boolean, atMs: number): void {
        const [last] = this.arrivals;
        this.target = undefined;
        if (afresh || !last) {
            const before = tick - this.intervalTicks - GUESSED_LATENESS_MS * this.ticksPerMs;
            this.arrivals = Array.from({ length: 2 }, () => ({ atMs, tick, before }));
            this.isWaiting = true;
        } else if ((atMs - last.atMs) * this.ticksPerMs < this.intervalTicks / 4) {
            // The snapshots that one stall has held up come together, and count once.
            last.tick = tick;
        } else if (this.arrivals.unshift({ atMs, tick, before: last.tick }) > ARRIVALS_KEPT) {
            this.arrivals.pop();
        }
    }

    private measurePace(): number {
        const half = Math.min(this.arrivals.length >> 1, MOST_SLOPES);
        const slopes = this.arrivals.slice(0, half).map((later, age) => {
            const earlier = this.arrivals[age + half] ?? later;
            const roomMs = (later.tick - earlier.tick) / this.ticksPerMs;
            const spanMs = later.atMs - earlier.atMs;
            return Math.min(roomMs, spanMs) >= SHORTEST_PACE_SPAN_MS ? roomMs / spanMs : 1;
        });
        return settledPace(quantile(slopes, 0.5));
    }

    /** It keeps within all arrivals but the worst, so that one stall does not raise the delay. */
    private safeTarget(): Target {
        const atMs = this.arrivals[0]?.atMs ?? 0;
        const perMs = this.measurePace() * this.ticksPerMs;
        let [lowest, low, usual] = [Infinity, Infinity, 0];
        for (const arrival of this.arrivals) {
            const since = (atMs - arrival.atMs) * perMs;
            low = Math.min(low, Math.max(lowest, arrival.before + since));
            lowest = Math.min(lowest, arrival.before + since);
            usual += (arrival.tick + since) / this.arrivals.length;
        }
        const lateness = Math.max(usual - this.intervalTicks - low, 0);
        const earliest = this.newestTick - this.intervalTicks - MOST_LATENESS_MS * this.ticksPerMs;
        const tick = Math.max(low - MARGIN_MS * perMs - MARGIN_SHARE * lateness, earliest);
        return { tick, atMs, perMs };
    }
}
