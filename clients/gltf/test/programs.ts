// Runs the real importer and the real server, which CTest names in the environment.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setting } from "../../testing/setting";
import type { Quat, Vec3 } from "../src/math";
import type { Body, Scene, Shape } from "../src/scene";

export const GRAVITY = 9.81;

export interface State {
    name: string;
    position: Vec3;
    rotation: Quat;
    velocity: Vec3;
    angular_velocity: Vec3;
}

const folder = mkdtempSync(join(tmpdir(), "orrery-gltf-"));
process.on("exit", () => {
    rmSync(folder, { recursive: true });
});

export function must<T>(value: T | undefined, what = "a value"): T {
    assert(value !== undefined, `${what} is missing`);
    return value;
}

export function scratchFile(name: string, contents: string | Uint8Array): string {
    writeFileSync(join(folder, name), contents);
    return join(folder, name);
}

const run = (program: string, args: string[]) =>
    spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28 });

export const runImporter = (...args: string[]) =>
    run(process.execPath, [setting("ORRERY_TEST_IMPORTER"), ...args]);

export class Imported {
    readonly text: string;
    readonly warnings: string;
    readonly scene: Partial<Scene>;

    constructor(path: string) {
        const { status, stdout, stderr } = runImporter(path);
        assert.equal(status, 0, stderr);
        [this.text, this.warnings] = [stdout, stderr];
        this.scene = JSON.parse(stdout) as Partial<Scene>;
    }

    body(name: string): Body {
        return must(
            this.scene.bodies?.find((body) => body.name === name),
            name,
        );
    }

    shape(body: string, index = 0): Shape {
        return must(this.body(body).shapes[index]);
    }

    simulate(ticks: number, every = ticks): Run {
        const args = ["simulate", scratchFile("scene.json", this.text), "--events"];
        const result = run(setting("ORRERY_TEST_SERVER"), [
            ...args,
            "--ticks",
            `${ticks}`,
            "--every",
            `${every}`,
        ]);
        assert.equal(result.status, 0, result.stderr);
        return new Run(result.stdout);
    }
}

export class Run {
    private readonly lines: { bodies?: State[]; event?: { kind: string } }[];

    constructor(output: string) {
        this.lines = output
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line) as object);
    }

    /** The body's states, from tick 0 on. */
    path(name: string): State[] {
        return this.lines.flatMap(({ bodies }) =>
            bodies
                ? must(
                      bodies.find((b) => b.name === name),
                      name,
                  )
                : [],
        );
    }

    last(name: string): State {
        return must(this.path(name).at(-1));
    }

    heights(name: string): number[] {
        return this.path(name).map((state) => state.position[1]);
    }

    get events(): string[] {
        return this.lines.flatMap(({ event }) => event?.kind ?? []);
    }
}

export function assertNear(
    actual: number | number[] | undefined,
    expected: number | number[],
    tolerance = 1e-5,
): void {
    const [got, wanted] = [[must(actual)].flat(), [expected].flat()];
    assert(
        got.length === wanted.length &&
            got.every((x, i) => Math.abs(x - must(wanted[i])) <= tolerance),
        `${got.join(", ")} is not within ${tolerance} of ${wanted.join(", ")}`,
    );
}

/** Turns a vector by a quaternion, by Rodrigues' formula, with none of the importer's code. */
export function turn([x, y, z, w]: Quat = [0, 0, 0, 1], [a, b, c]: Vec3): Vec3 {
    const [p, q, r] = [2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)];
    return [a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p];
}

/** Where a point of a body or a shape is in the frame above. */
export function carry(pose: { position?: Vec3; rotation?: Quat }, point: Vec3): Vec3 {
    return turn(pose.rotation, point).map((x, i) => x + (pose.position?.[i] ?? 0)) as Vec3;
}

export const distance = (a: number[], b: number[]) =>
    Math.hypot(...a.map((x, i) => x - must(b[i])));
