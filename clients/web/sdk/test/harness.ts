// What the SDK's tests share: a server, clients that end with their test, and ways to wait.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as nodeTest } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { connect, OrreryError } from "@orrery/client";
import type { BodyDef, Client, ConnectOptions, ErrorCode, JoinOptions } from "@orrery/client";
import type { Room, RoomEvents, Scene } from "@orrery/client";
import { type Relay, startRelay } from "../../../testing/relay";
import { type Server, startServer } from "../../../testing/server";
import { setting } from "../../../testing/setting";

/** Only a test that has already failed waits this long. */
const PATIENCE_MS = 60_000;
const POLL_MS = 2;

export const run = promisify(execFile);
export const GROUND: BodyDef = { name: "ground", motion: "static", shapes: [{ plane: {} }] };

export function ball(name: string, position: number[], more: BodyDef = {}): BodyDef {
    return {
        name,
        position,
        mass: 2,
        shared: true,
        shapes: [{ sphere: { radius: 0.5 } }],
        ...more,
    };
}

export async function until(condition: () => unknown): Promise<void> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    while (!(await condition())) {
        assert(performance.now() < deadlineMs, `still false: ${condition.toString()}`);
        await sleep(POLL_MS);
    }
}

/** Moves the SDK's clock on, for the rest of the process. Timers are not hurried. */
export function skipTime(ms: number): void {
    const now = performance.now.bind(performance);
    // In Node 18 it cannot be assigned to.
    Object.defineProperty(performance, "now", { value: () => now() + ms, configurable: true });
}

/** A list that grows with the values of each such event. */
export function heard<Name extends keyof RoomEvents>(room: Room, name: Name): RoomEvents[Name][] {
    const calls: RoomEvents[Name][] = [];
    room.on(name, (...values) => calls.push(values));
    return calls;
}

export function refused(promise: Promise<unknown>, code: ErrorCode, message = /./): Promise<void> {
    return assert.rejects(promise, (error) => {
        assert(error instanceof OrreryError, String(error));
        assert.equal(error.code, code, error.message);
        assert.match(error.message, message);
        return true;
    });
}

export function assertNear(got: ArrayLike<number> | undefined, wanted: number[], within: number) {
    const isNear = wanted.every((value, i) => Math.abs((got?.[i] ?? NaN) - value) <= within);
    assert(isNear, `[${Array.from(got ?? []).join()}] is not [${wanted.join()}] ± ${within}`);
}

/** Steps a paused room, and waits for each mirror to show it. */
export async function advance(admin: Room, ticks: number, ...others: Room[]): Promise<void> {
    const steps = await Promise.all(Array.from({ length: ticks }, () => admin.step()));
    await until(() => [admin, ...others].every((room) => room.tick === steps.at(-1)?.tick));
}

/** Runs the `orrery` command, and gives its standard output. */
export async function cli(...words: string[]): Promise<string> {
    const beside = join(dirname(setting("ORRERY_TEST_SERVER")), "orrery");
    return (await run(process.env.ORRERY_TEST_CLI ?? beside, words)).stdout;
}

/** Makes things for one test, and ends them after it, the newest first. */
export class Rig {
    readonly #endings: (() => unknown)[] = [];

    defer(ending: () => unknown): void {
        this.#endings.unshift(ending);
    }

    folder(): string {
        const folder = mkdtempSync(join(tmpdir(), "orrery-sdk-"));
        this.defer(() => {
            rmSync(folder, { recursive: true });
        });
        return folder;
    }

    async server(...flags: string[]): Promise<Server> {
        const server = await startServer(flags);
        this.defer(() => server.stop());
        return server;
    }

    async relay(port: number): Promise<Relay> {
        const relay = await startRelay(port);
        this.defer(relay.close.bind(relay));
        return relay;
    }

    async connect(address: string, options?: ConnectOptions): Promise<Client> {
        const client = await connect(address, options);
        this.defer(() => client.close());
        return client;
    }

    /** Joins the room that `pausedRoom` has made. */
    async join(address: string, user: string, options?: JoinOptions): Promise<Room> {
        return (await this.connect(address, { user })).join({ room: "test", ...options });
    }

    /** A server with a paused room named `test`, and an admin in it who is sent exact floats. */
    async pausedRoom(scene: Scene | Uint8Array, ...flags: string[]) {
        const server = await this.server(...flags);
        const client = await this.connect(server.url, { user: "admin" });
        await client.createRoom("test", scene, { paused: true });
        const terms = { role: "admin", encoding: "plain", velocities: true } as const;
        return { server, client, admin: await client.join({ room: "test", ...terms }) };
    }

    async end(): Promise<void> {
        for (const ending of this.#endings) await ending();
    }
}

export function test(name: string, body: (rig: Rig) => Promise<void>): void {
    nodeTest(name, { timeout: 2 * PATIENCE_MS }, async () => {
        const rig = new Rig();
        try {
            await body(rig);
        } finally {
            await rig.end();
        }
    });
}
