// Works out from pings where the room is now, and where it will be when a command gets there.
import { quantile, settledPace } from "./pacing.js";

const PINGS_KEPT = 32;
/** The first few go quickly, so that the estimate is good within a second. */
const FIRST_PINGS = 8;
const FIRST_PING_INTERVAL_MS = 50;
const PING_INTERVAL_MS = 250;
/** How fast two clocks may part, and so how fast an old ping loses its worth. */
const MOST_DRIFT = 1e-3;
const PACE_SPAN_MS = 1000;
/** Covers the rounding of timers, and the server's way from its socket to its room. */
const SAFETY_MS = 3;
/** The spread of a few pings understates the jitter, so this guess fades only as they add up. */
const GUESSED_JITTER_MS = 30;

/** A request's times on the client's clock, and the tick in its reply. */
export interface Exchange {
    sentMs: number;
    receivedMs: number;
    tick: number;
}

export interface Pong extends Exchange {
    serverTimeUs: number;
    /** Undefined while the room is paused. */
    tickAgeUs: number | undefined;
}

/** Its tick has a fraction. */
interface Sample extends Exchange {
    serverMs: number;
    running: boolean;
}

export class RoomClock {
    /** The share of its tick rate that the room keeps up: 0 while it is paused. */
    pace: number;
    private roundTripMs: number;
    private safeDelayMs: number;
    private anchorTick: number;
    private anchorMs: number;
    /** Newest first. */
    private samples: Sample[] = [];

    constructor(
        private readonly ticksPerMs: number,
        join: Exchange & { paused: boolean },
    ) {
        this.pace = join.paused ? 0 : 1;
        this.roundTripMs = join.receivedMs - join.sentMs;
        this.safeDelayMs = this.roundTripMs / 2 + GUESSED_JITTER_MS + SAFETY_MS;
        this.anchorTick = join.tick + this.pace / 2;
        this.anchorMs = join.sentMs + this.roundTripMs / 2;
    }

    get pingIntervalMs(): number {
        return this.samples.length < FIRST_PINGS ? FIRST_PING_INTERVAL_MS : PING_INTERVAL_MS;
    }

    tickAt(nowMs: number): number {
        return this.anchorTick + (nowMs - this.anchorMs) * this.pace * this.ticksPerMs;
    }

    /** The tick by which a command that is sent now will have arrived. */
    arrivalTick(nowMs: number): number {
        return this.tickAt(nowMs + this.safeDelayMs);
    }

    add(pong: Pong): void {
        const age = ((pong.tickAgeUs ?? 0) / 1000) * this.ticksPerMs;
        const newest: Sample = {
            sentMs: pong.sentMs,
            receivedMs: pong.receivedMs,
            serverMs: pong.serverTimeUs / 1000,
            // A room that is further behind is overloaded, and somewhere within its tick.
            tick: pong.tick + (age < 2 ? age : 0.5),
            running: pong.tickAgeUs !== undefined,
        };
        this.samples = [newest, ...this.samples.slice(0, PINGS_KEPT - 1)];
        const offsetMs = this.measureOffset(newest);
        this.measureDelays(offsetMs);
        this.anchorTick = newest.tick;
        this.anchorMs = newest.serverMs - offsetMs;
        this.pace = this.measurePace(newest);
    }

    /** A snapshot tells of a pause, or of its end, sooner than the next ping would. */
    observe(tick: number, paused: boolean, arrivalMs: number): void {
        if (!paused && this.pace > 0) return;
        this.anchorTick = tick;
        this.anchorMs = arrivalMs - this.roundTripMs / 2;
        this.pace = paused ? 0 : 1;
        // No pace is measured across a pause.
        if (this.samples[0]) this.samples[0].running = false;
    }

    /** A range that misses the newer ones is from before a clock jumped, and goes with the older. */
    private measureOffset(newest: Sample): number {
        let [least, most] = [-Infinity, Infinity];
        for (const [age, sample] of this.samples.entries()) {
            const driftMs = MOST_DRIFT * (newest.sentMs - sample.sentMs);
            const low = Math.max(least, sample.serverMs - sample.receivedMs - driftMs);
            const high = Math.min(most, sample.serverMs - sample.sentMs + driftMs);
            if (low > high && age > 0) {
                this.samples.length = age;
                break;
            }
            [least, most] = [low, high];
        }
        return (least + most) / 2;
    }

    private measureDelays(offsetMs: number): void {
        const trips = this.samples.map((each) => each.receivedMs - each.sentMs);
        const outward = this.samples.map((each) => each.serverMs - offsetMs - each.sentMs);
        const upper = quantile(outward, 0.75);
        const leastSpread = GUESSED_JITTER_MS * (1 - outward.length / PINGS_KEPT);
        this.roundTripMs = quantile(trips, 0.25);
        this.safeDelayMs = upper + Math.max(upper - Math.min(...outward), leastSpread) + SAFETY_MS;
    }

    private measurePace(newest: Sample): number {
        for (const older of this.samples) {
            if (!older.running) break;
            const [spanMs, ticks] = [newest.serverMs - older.serverMs, newest.tick - older.tick];
            if (spanMs >= PACE_SPAN_MS && ticks > 0)
                return settledPace(ticks / (spanMs * this.ticksPerMs));
        }
        return newest.running ? 1 : 0;
    }
}
