// The test models and samples that come with the extensions behave as their authors intend. They are
// not ours to copy: see docs/development.md for where they are looked for.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Vec3 } from "../src/math";
import { assertNear, carry, distance, GRAVITY, Imported, must, type State, turn } from "./programs";

const EXIT_SKIPPED = 77;
const folder = process.env.ORRERY_GLTF_SAMPLES;
if (!folder) {
    console.log("Skipped: ORRERY_GLTF_SAMPLES does not name the folder of the samples.");
    process.exit(EXIT_SKIPPED);
}

const model = (name: string) => new Imported(join(folder, "tests", `RigidBodies_${name}.gltf`));
const sample = (name: string) => new Imported(join(folder, "samples", `${name}.glb`));
const dynamic = (imported: Imported) =>
    must(imported.scene.bodies).filter((body) => body.motion === "dynamic");

/** The states of the moving body of a model of a joint, at every third tick of five seconds. */
const swing = (number: string) => model(`Joint_${number}`).simulate(300, 3).path("node-3");

const farthest = (path: State[], point: Vec3, from: Vec3) =>
    Math.max(...path.map((state) => distance(carry(state, point), from)));

test("each type of collider holds up each other", () => {
    const names = readdirSync(join(folder, "tests")).flatMap(
        (file) => /ColliderTypeMatrix_\d+(?=\.gltf)/.exec(file) ?? [],
    );
    assert(names.length > 0);
    for (const name of names) {
        const imported = model(name);
        const heights = imported.simulate(180, 10).heights(must(dynamic(imported)[0]).name);
        // It falls from 3 onto a top that is at -0.5 or above.
        assert(
            heights.every((y) => y > -0.52) && must(heights.at(-1)) < 2.9,
            `${name}: ${heights.join(" ")}`,
        );
    }
});

test("a filter stops one body and lets the other through", () => {
    for (const number of ["00", "01"]) {
        const run = model(`CollisionFilter_${number}`).simulate(120);
        assertNear(run.last("node-0").position[1], 1, 0.01);
        assertNear(run.last("node-1").velocity[1], -2 * GRAVITY, 0.01);
    }
    // Each is two boxes, one above the other, of which one is stopped.
    for (const number of ["02", "03"]) {
        const run = model(`CollisionFilter_${number}`).simulate(120);
        assertNear(
            [run.last("node-0").position[1], run.last("node-3").position[1]],
            [1.5, -0.5],
            0.02,
        );
    }
});

test("a ball rebounds to the square of the combined restitution", () => {
    const rebounds = (name: string) => {
        const run = model(name).simulate(130, 1);
        return ["node-0", "node-1"].map(
            (ball) => (Math.max(...run.heights(ball).slice(56)) - 1) / 4,
        );
    };
    assertNear(rebounds("Materials_00"), [0.25, 1], 0.03);
    assertNear(rebounds("Materials_01"), [0, 0.25], 0.03);
});

test("on a slope of 45 degrees, a friction of 0.3 slides and one of 5.3 holds", () => {
    const run = model("Materials_02").simulate(60);
    assertNear(Math.hypot(...run.last("node-0").velocity), GRAVITY * Math.SQRT1_2 * (1 - 0.3), 0.1);
    assertNear(run.last("node-1").velocity, [0, 0, 0], 0.01);
});

test("motion properties act as they are set", () => {
    const after = (number: string, ticks = 60) =>
        model(`MotionProperties_${number}`).simulate(ticks);
    assertNear(after("00").last("node-0").position, [0, 0, 0]);
    assertNear(after("01").last("node-0").position, [1, 0, 0], 1e-3);
    assertNear(after("02").last("node-0").rotation, [Math.sin(0.5), 0, 0, Math.cos(0.5)], 1e-3);
    assertNear(after("03").last("node-1").position, [1, 0, 0], 1e-3);
    assertNear(after("04").last("node-1").angular_velocity, [1, 0, 0], 1e-3);
    assertNear(after("05").last("node-1").position, [0, 0.5, 0]);
    const crash = after("06");
    assertNear(
        [crash.last("node-2").velocity[0], crash.last("node-3").velocity[0]],
        [2.5, 500 / 101],
        0.05,
    );
    // It lands on a corner, and cannot tip.
    const perched = after("07", 180).last("node-1");
    assertNear([...perched.position, ...perched.rotation], [-0.75, 1, -0.75, 0, 0, 0, 1], 0.01);
});

test("a fixed joint holds, and a ball swings about its pivot", () => {
    assertNear(farthest(swing("00"), [1, 0, 1], [1, -1, 1]), 0, 0.01);
    const ball = swing("01");
    assertNear(farthest(ball, [0.5, 0.5, 0.5], [0.5, -0.5, 0.5]), 0, 0.01);
    assert(farthest(ball, [0, 0, 0], [0, -1, 0]) > 0.5);
});

test("a hinge swings about its axis alone", () => {
    const hinges: [string, Vec3, Vec3, Vec3][] = [
        ["02", [1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5]],
        ["03", [0, 0, 1], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5]],
        ["04", [0, 0, 1], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5]],
        ["08", [1, 0, 0], [0, 0, 0], [1, 0, 0]],
    ];
    for (const [number, axis, pivot, anchor] of hinges) {
        const path = swing(number);
        assertNear(farthest(path, pivot, anchor), 0, 0.01);
        for (const state of path) assertNear(turn(state.rotation, axis), axis, 0.01);
        assert(
            path.some((state) => Math.abs(state.rotation[3]) < 0.8),
            number,
        );
    }
});

test("a slider runs to its limit, or to the box that it may collide with", () => {
    assertNear(must(swing("05").at(-1)).position, [Math.SQRT2, -Math.SQRT2, 0], 0.02);
    assertNear(must(swing("06").at(-1)).position, [-Math.SQRT1_2, Math.SQRT1_2, 0], 0.02);
});

test("a stiff spring keeps its ends within its length", () => {
    assertNear(farthest(swing("07"), [0.5, 0.5, 0.5], [0, -0.5, 0]), 1, 0.03);
});

test("drives reach their targets", () => {
    assertNear(
        must(swing("09").at(-1)).angular_velocity,
        [(Math.PI / 2) * (1 - Math.exp(-5)), 0, 0],
        0.02,
    );
    assertNear(must(swing("10").at(-1)).position, [0, 2 - GRAVITY / 100, 0], 0.02);
});

test("the sample of joints holds together, and its drives work", () => {
    const imported = sample("JointTypes");
    assert.equal(imported.scene.joints?.length, 11);
    const run = imported.simulate(600, 10);
    // None hangs further than 1.5 m from its pivot.
    for (const { name, position } of dynamic(imported))
        assert(farthest(run.path(name), [0, 0, 0], must(position)) < 3, name);
    assertNear(run.last("Cube.017").angular_velocity, [0, 0, -1.57], 0.1);
    assertNear(run.last("Cube.011").position, must(imported.body("Cube.011").position), 0.01);
});

test("every shape in the sample of shapes lands on its mesh", () => {
    const imported = sample("ShapeTypes");
    const run = imported.simulate(90);
    assert.equal(dynamic(imported).length, 9);
    // A free fall would have taken each 11 m down.
    for (const { name } of dynamic(imported)) assert(run.last(name).position[1] > -1, name);
});

test("the cube in the sample of triggers falls through them to the floor", () => {
    const run = sample("Triggers").simulate(180);
    assert.equal(run.events.filter((kind) => kind === "sensor_entered").length, 3);
    assertNear(run.last("Cube").position[1], 0.1324, 0.01);
});
