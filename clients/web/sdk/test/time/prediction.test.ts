// A driven character, against a room whose motion is given by formulas, on a fake clock.
import { create } from "@bufbuild/protobuf";
import assert from "node:assert/strict";
import { test } from "node:test";
import { SnapshotSchema } from "../../src/generated/orrery/v1/snapshot_pb.js";
import { Tracker } from "../../src/time/tracker.js";
import type { Vector } from "../../src/time/vector.js";
import { assertNear } from "../states/numbers.js";
import { plainBytes } from "../states/plain_bytes.js";

const TICK_MS = 1000 / 60;
/** Each way. With the 3 ms of safety, the predicted tick is then 2 ahead of the room's. */
const LINK_MS = 47;
const LEAD_TICKS = 2;
const ID = 9;
const STILL: Vector = [0, 0, 0];
const EAST: Vector = [4, 0, 0];

/** Where the room has the character, so many ticks after its first command that is not STILL. */
type Path = (ticks: number) => Vector;

/** Tick k of a start adds 40 k / 60² m, until the speed is reached at a whole tick. */
function run(ticks: number, speed = 4): number {
    const early = Math.min(ticks, (speed * 60) / 40);
    return (20 * early * (early + 1)) / 3600 + ((ticks - early) * speed) / 60;
}

function leap(ticks: number): number {
    return Math.max(5 * (ticks / 60) - 5 * (ticks / 60) ** 2, 0);
}

class Game {
    readonly tracker: Tracker;
    readonly sent: { tick: number; velocity: Vector; jump: boolean }[] = [];
    refuses = false;
    isCut = false;
    /** How long after the tick that it was aimed at each command applies. */
    lateTicks = 0;
    private tick = 1000;
    private startTick = Infinity;
    private answers: { atMs: number; give: () => void }[] = [];

    constructor(
        private readonly path: Path,
        body: { character?: { maxSpeed?: number }; locks?: { linear: string } } = { character: {} },
        unitsPerMetre = 1,
    ) {
        this.tracker = new Tracker({
            ...{
                tickRate: 60,
                snapshotRate: 30,
                unitsPerMetre,
                gravity: [0, -10 * unitsPerMetre, 0],
            },
            ...{ precision: undefined, interpolationDelayMs: undefined },
            ...{ tick: 0, paused: false, sentMs: -LINK_MS, receivedMs: LINK_MS },
        });
        for (let tick = 10; tick <= 320; tick += 10) {
            const ms = tick * TICK_MS;
            const times = {
                sentMs: ms - LINK_MS,
                receivedMs: ms + LINK_MS,
                serverTimeUs: 1000 * ms,
            };
            this.tracker.pong({ ...times, tick, tickAgeUs: 0 });
        }
        this.deliver(996, { keyframe: true, addedBodies: [{ id: ID, body }] });
    }

    deliver(tick: number, fields: Parameters<typeof create<typeof SnapshotSchema>>[1] = {}): void {
        const snapshot = create(SnapshotSchema, fields);
        snapshot.tick = BigInt(tick);
        const positions = [...this.path(Math.max(tick - this.startTick, 0))];
        const plain = plainBytes({ ids: [ID], positions, rotations: [0, 0, 0, 1] });
        const isGone = snapshot.removedBodies.length > 0;
        this.tracker.apply(
            snapshot,
            isGone ? undefined : plain,
            undefined,
            tick * TICK_MS + LINK_MS,
        );
    }

    /** Just after the room's tick, so that no rounding decides the command tick. */
    get nowMs(): number {
        return this.tick * TICK_MS + 1e-6;
    }

    drive(wish: Vector, jump = false): Vector | undefined {
        return this.tracker.drive(ID, wish, jump, this.nowMs, (aim, velocity, jump) => {
            const sequence = this.sent.push({ tick: aim, velocity, jump });
            const tick = aim + this.lateTicks;
            if (jump || velocity.some(Boolean)) this.startTick = Math.min(this.startTick, tick);
            const reply = new Promise<number>((accept, refuse) => {
                const give = () => {
                    if (this.refuses) refuse(new Error("refused"));
                    else accept(tick);
                };
                this.answers.push({ atMs: tick * TICK_MS + LINK_MS, give });
            });
            return { sequence, reply };
        })?.position;
    }

    /** A frame for each tick: where the character is drawn, and where the room will have it. */
    async play(count: number, wish: Vector, jump = false): Promise<[Vector, Vector][]> {
        const frames: [Vector, Vector][] = [];
        for (let i = 0; i < count; i++) {
            this.tick++;
            while (this.answers[0] && this.answers[0].atMs <= this.nowMs)
                this.answers.shift()?.give();
            await Promise.resolve();
            if (this.tick % 2 === 1 && !this.isCut) this.deliver(this.tick - 3);
            const drawn = this.drive(wish, jump && i === 0);
            assert(drawn);
            frames.push([drawn, this.path(Math.max(this.tick + LEAD_TICKS - this.startTick, 0))]);
        }
        return frames;
    }
}

function assertOnPath(frames: [Vector, Vector][], tolerance = 1e-4): void {
    assert(frames.length > 0);
    for (const [i, [drawn, truth]] of frames.entries())
        assertNear(drawn, [...truth], tolerance, `in frame ${i}`);
}

test("a run is drawn on the room's path, ahead of the room, from one command", async () => {
    const game = new Game((ticks) => [run(ticks), 0, 0]);
    assertOnPath(await game.play(120, EAST));
    assert.deepEqual(game.sent, [{ tick: 1004, velocity: EAST, jump: false }]);
});

test("a jump is a parabola that ends on the floor", async () => {
    assertOnPath(await new Game((ticks) => [0, leap(ticks), 0]).play(90, STILL, true));
});

test("a wish loses its rise and its locked axes, and is cut to the top speed", async () => {
    const body = { character: { maxSpeed: 2 }, locks: { linear: "z" } };
    assertOnPath(await new Game((ticks) => [run(ticks, 2), 0, 0], body).play(60, [9, 9, 9]));
});

test("the default settings follow the room's units", async () => {
    const game = new Game((ticks) => [100 * run(ticks, 8), 0, 0], { character: {} }, 100);
    assertOnPath(await game.play(60, [5000, 0, 0]), 0.01);
});

test("it overshoots a wall by about a round trip, glides back and stays out", async () => {
    const frames = await new Game((ticks) => [Math.min(run(ticks), 2), 0, 0]).play(150, EAST);
    const xs = frames.map(([[x]]) => x);
    assertNear(Math.max(...xs) - 2, (4 * 2 * LINK_MS) / 1000, (4 * 2) / 60);
    const back = xs.slice(xs.indexOf(Math.max(...xs))).map((x) => x - 2);
    assertNear(back[12] ?? NaN, (back[6] ?? NaN) / Math.E, 1e-4);
    assertOnPath(frames.slice(100));
});

test("it learns a slope, and a fall from a ledge", async () => {
    const hill = new Game((ticks) => [run(ticks), 0.3 * Math.max(run(ticks) - 1, 0), 0]);
    assertOnPath((await hill.play(150, EAST)).slice(100));
    const cliff = new Game((ticks) => [run(ticks), -5 * (Math.max(ticks - 20, 0) / 60) ** 2, 0]);
    assertOnPath((await cliff.play(120, EAST)).slice(90), 1e-3);
});

test("a teleport shows at once, and its speed is not carried on", async () => {
    const game = new Game((ticks) => (ticks < 20 ? [run(ticks), 0, 0] : [run(ticks), 7, 50]));
    const frames = await game.play(60, EAST);
    // The snapshot of the 20th tick after the command's arrives in this frame.
    assertOnPath(frames.slice(3 + 20 + 3));
});

test("a command that applies late is replayed from its true tick", async () => {
    const game = new Game((ticks) => [run(ticks), 0, 0]);
    game.lateTicks = 8;
    const frames = await game.play(120, EAST);
    assert(frames.every(([[x], [truth]]) => x >= truth - 1e-4));
    assertOnPath(frames.slice(70));
});

test("a reply's tick mends the prediction before a snapshot shows the command", async () => {
    const game = new Game((ticks) => [run(ticks), 0, 0]);
    game.lateTicks = 8;
    await game.play(3, EAST);
    game.isCut = true;
    assertOnPath((await game.play(55, EAST)).slice(50), 1e-3);
});

test("in a paused room it stays where the snapshots put it", async () => {
    let x = 0;
    const game = new Game(() => [x, 0, 0]);
    await game.play(1, STILL);
    game.isCut = true;
    for (x of [1, 5]) {
        game.deliver(1000, { paused: true });
        assertOnPath((await game.play(80, EAST)).slice(70));
    }
});

test("a refused wish is taken back, and tried again four times a second", async () => {
    const game = new Game(() => STILL);
    game.refuses = true;
    assertOnPath((await game.play(120, EAST)).slice(70));
    assert.equal(game.sent.length, 8);
});

test("when snapshots stop, it walks on for a second and waits", async () => {
    const game = new Game((ticks) => [run(ticks), 0, 0]);
    await game.play(41, EAST);
    game.isCut = true;
    const frames = await game.play(120, EAST);
    assertNear(frames.at(-1)?.[0] ?? [], [run(1038 + 60 - 1004), 0, 0], 1e-4);
});

test("one command goes for each tick, and a jump that comes too soon waits", async () => {
    const game = new Game(() => STILL);
    await game.play(1, STILL);
    game.drive(EAST, true);
    assert.equal(game.sent.length, 1);
    await game.play(1, EAST);
    assert.deepEqual(game.sent.slice(1), [{ tick: 1005, velocity: EAST, jump: true }]);
});

test("a wish that is not a number is one to stand still", async () => {
    const game = new Game(() => STILL);
    assertOnPath(await game.play(5, [NaN, 0, Infinity]));
    assert.deepEqual(game.sent[0]?.velocity, STILL);
});

test("only a character that is in the room is driven", async () => {
    assert.equal(new Game(() => STILL, {}).drive(EAST), undefined);
    const game = new Game(() => STILL);
    await game.play(1, STILL);
    game.deliver(1000, { removedBodies: [{ id: ID }] });
    assert.equal(game.drive(EAST), undefined);
});
