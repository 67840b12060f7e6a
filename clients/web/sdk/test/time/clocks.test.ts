// The room's tick and the render tick, on simulated links, against docs/time.md.
import assert from "node:assert/strict";
import { test } from "node:test";
import { follow } from "../../src/time/pacing.js";
import { RenderClock } from "../../src/time/render_clock.js";
import { RoomClock } from "../../src/time/room_clock.js";
import { assertNear, seeded } from "../states/numbers.js";

const TICK_MS = 1000 / 60;
const FRAME_MS = 7;

test("a tick follows its target by the manual's formula", () => {
    // A frame of 10 ms at 100 ticks a second is a step of 1.
    const moved = [1, 2, 0, 20, -20, 26, -24].map((target) => follow(0, target, 10, 0.1));
    assertNear(moved, [1, 1.02, 0.98, 1.1, 0.9, 26, 0], 1e-12);
});

/** A client that joined over a round trip of 100 ms, and a room that was at tick 0 at time 0. */
class Pinger {
    readonly clock = new RoomClock(1 / TICK_MS, {
        sentMs: -50,
        receivedMs: 50,
        tick: 0,
        paused: false,
    });
    nowMs = 50;
    serverMsAt = (ms: number) => 5e6 + ms;
    tickAt = (ms: number) => ms / TICK_MS;

    ping(outMs: number, backMs: number): void {
        const sentMs = this.nowMs + this.clock.pingIntervalMs;
        const tick = this.tickAt(sentMs + outMs);
        this.nowMs = sentMs + outMs + backMs;
        this.clock.add({
            sentMs,
            receivedMs: this.nowMs,
            serverTimeUs: 1000 * this.serverMsAt(sentMs + outMs),
            tick: Math.floor(tick),
            tickAgeUs: 1000 * TICK_MS * (tick % 1),
        });
    }

    pingSteadily(count: number, outMs = 50, backMs = 50): void {
        for (let i = 0; i < count; i++) this.ping(outMs, backMs);
    }

    /** How far the room's tick and the command tick are ahead of the truth. */
    get leadsMs(): [number, number] {
        const lead = (tick: number) => (tick - this.tickAt(this.nowMs)) * TICK_MS;
        return [lead(this.clock.tickAt(this.nowMs)), lead(this.clock.arrivalTick(this.nowMs))];
    }
}

test("a join gives half a tick more, and a command half its round trip and 33 ms", () => {
    assertNear(new Pinger().leadsMs, [TICK_MS / 2, TICK_MS / 2 + 83], 1e-6);
});

test("on a steady link the tick is exact, and the guessed jitter fades over 32 pings", () => {
    const pinger = new Pinger();
    for (let n = 1; n <= 40; n++) {
        pinger.pingSteadily(1);
        assertNear(pinger.leadsMs, [0, 53 + 30 * Math.max(1 - n / 32, 0)], 1e-6);
        assert.equal(pinger.clock.pingIntervalMs, n < 8 ? 50 : 250);
    }
});

test("a lopsided link puts the room's tick out by half, and not the command tick", () => {
    const pinger = new Pinger();
    pinger.pingSteadily(32, 80, 20);
    assertNear(pinger.leadsMs, [30, 83], 1e-6);
});

test("with jitter, resends and drift the tick is within 7 ms on 99% of seeds", () => {
    let failures = 0;
    for (let seed = 0; seed < 400; seed++) {
        const [pinger, random] = [new Pinger(), seeded(seed)];
        const delayMs = () => 40 + 20 * random() + (random() < 0.05 ? 150 : 0);
        pinger.serverMsAt = (ms) => 5e6 + 1.0005 * ms;
        pinger.tickAt = (ms) => (1.0005 * ms) / TICK_MS;
        let worstMs = 0;
        for (let n = 1; pinger.nowMs < 60_000; n++) {
            pinger.ping(delayMs(), delayMs());
            if (n >= 8) worstMs = Math.max(worstMs, Math.abs(pinger.leadsMs[0]));
        }
        if (worstMs > 7) failures++;
    }
    assert(failures <= 4, `${failures} of 400`);
});

test("pings from before a jump of the server's clock are forgotten", () => {
    const pinger = new Pinger();
    pinger.pingSteadily(32);
    pinger.serverMsAt = (ms) => 6e6 + ms;
    pinger.pingSteadily(1);
    assertNear(pinger.leadsMs[0], 0, 1e-6);
});

test("an overloaded room's tick runs on at its own pace", () => {
    const pinger = new Pinger();
    pinger.tickAt = (ms) => (0.6 * ms) / TICK_MS;
    pinger.pingSteadily(20);
    const later = pinger.nowMs + 1000;
    assertNear(pinger.clock.tickAt(later), pinger.tickAt(later), 1e-6);
});

test("a snapshot stops the tick at a pause, and starts it half a round trip back", () => {
    const pinger = new Pinger();
    pinger.pingSteadily(10);
    pinger.clock.observe(200, true, 4000);
    assert.equal(pinger.clock.arrivalTick(9000), 200);
    pinger.clock.observe(202, false, 10_000);
    assertNear(pinger.clock.tickAt(10_100), 202 + 150 / TICK_MS, 1e-9);
});

interface Drawn {
    tick: number;
    behindMs: number;
    /** Against the room's. */
    speed: number;
    isStarved: boolean;
}

function newRenderClock(interpolationDelayMs?: number): RenderClock {
    return new RenderClock({ tickRate: 60, snapshotRate: 30, tick: 0, interpolationDelayMs });
}

/** The frames of 30 s. A snapshot leaves at every second tick, and none overtakes another. */
function watch(clock: RenderClock, delayMs: (tick: number) => number, tickMs = TICK_MS): Drawn[] {
    const frames: Drawn[] = [];
    for (let nowMs = 0, next = 0, dueMs = delayMs(0); nowMs < 30_000; nowMs += FRAME_MS) {
        while (dueMs <= nowMs) {
            clock.observe(next, false, dueMs);
            next += 2;
            dueMs = Math.max(dueMs, next * tickMs + delayMs(next));
        }
        const tick = clock.advance(nowMs);
        const gained = tick - (frames.at(-1)?.tick ?? 0);
        assert(gained >= 0 && tick <= Math.max(next - 2, 0));
        const speed = (gained * tickMs) / FRAME_MS;
        frames.push({ tick, behindMs: nowMs - tick * tickMs, speed, isStarved: tick === next - 2 });
    }
    return frames;
}

function finalDelayMs(frames: Drawn[]): number {
    return frames.at(-1)?.behindMs ?? NaN;
}

test("on a steady link drawing settles an interval and 5 ms behind the arrivals", () => {
    assertNear(finalDelayMs(watch(newRenderClock(), () => 50)), 50 + 2 * TICK_MS + 5, 0.01);
});

test("with 40 to 60 ms, no frame starves, motion is even and drawing is within 106 ms", () => {
    for (let seed = 0; seed < 5; seed++) {
        const random = seeded(seed);
        const frames = watch(newRenderClock(), () => 40 + 20 * random());
        for (const { speed, isStarved } of frames.slice(300 / FRAME_MS)) {
            assert(!isStarved, `seed ${seed}`);
            assertNear(speed, 1, 0.1 + 1e-6);
        }
        assert(frames.slice(12_000 / FRAME_MS).every(({ behindMs }) => behindMs <= 106));
    }
});

test("one stall does not raise the delay, and stalls that recur do", () => {
    const once = watch(newRenderClock(), (tick) => (tick === 1560 ? 200 : 50));
    assertNear(finalDelayMs(once), 50 + 2 * TICK_MS + 5, 0.5);
    const often = watch(newRenderClock(), (tick) => (tick % 60 === 30 ? 200 : 50));
    assert(often.slice(0, 1000 / FRAME_MS).some(({ isStarved }) => isStarved));
    assert(!often.slice(10_000 / FRAME_MS).some(({ isStarved }) => isStarved));
});

test("an overloaded room is drawn evenly at its own pace", () => {
    for (const frame of watch(newRenderClock(), () => 50, 2 * TICK_MS).slice(25_000 / FRAME_MS)) {
        assert(!frame.isStarved);
        assertNear(frame.speed, 1, 0.01);
    }
});

test("a fixed delay is kept, and one of 0 draws the newest snapshot", () => {
    assertNear(finalDelayMs(watch(newRenderClock(100), () => 50)), 150, 1e-6);
    const frames = watch(newRenderClock(0), () => 50).slice(100 / FRAME_MS);
    assert(frames.every(({ isStarved }) => isStarved));
});

test("drawing comes up to a pause, and after it waits out the delay again", () => {
    const clock = newRenderClock();
    clock.observe(0, false, 0);
    clock.observe(2, true, 2 * TICK_MS);
    for (let nowMs = 40; nowMs < 5000; nowMs += 10) clock.advance(nowMs);
    assert.equal(clock.advance(5000), 2);
    clock.observe(4, false, 5000);
    // The target starts an interval, 40 ms, a fifth of that and 5 ms behind.
    assertNear([clock.advance(5052), clock.advance(5063)], [2, 2 + 10 / TICK_MS], 1e-9);
});
