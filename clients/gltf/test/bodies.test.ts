// Bodies with their motions, materials, filters, triggers, names and colours.
import assert from "node:assert/strict";
import { test } from "node:test";
import { about, Model } from "./model";
import { assertNear, GRAVITY, must } from "./programs";

function addFloor(model: Model, more = {}): void {
    model.node(
        "floor",
        { translation: [0, -0.5, 0] },
        { collider: model.solid("box", { size: [900, 1, 900] }, more) },
    );
}

test("a body takes the colliders below it, but not those of another body", () => {
    const model = new Model();
    const collider = model.solid("box");
    const rider = model.node("rider", { translation: [0, 1, 0] }, { motion: {}, collider });
    const wheel = model.node("wheel", { translation: [1, 0, 0] }, { collider });
    model.node(
        "cart",
        { children: [rider, wheel], translation: [0, 0, 5], scale: [2, 2, 2] },
        { motion: {}, collider },
    );
    const imported = model.import();
    assert.equal(imported.scene.bodies?.length, 2);
    assert.deepEqual(
        imported.body("cart").shapes.map((shape) => shape.position),
        [[2, 0, 0], undefined],
    );
    assertNear(imported.body("rider").position, [0, 2, 5]);
});

test("velocities, the centre of mass and the inertia are in the node's space", () => {
    const model = new Model();
    const motion = {
        mass: 3,
        linearVelocity: [1, 0, 0],
        angularVelocity: [0, 0, 2],
        centerOfMass: [0.1, 0, 0],
        inertiaDiagonal: [2, 3, 4],
        inertiaOrientation: about([0, 0, 1], Math.PI / 4),
        gravityFactor: 0.5,
    };
    model.node(
        "top",
        { rotation: about([0, 1, 0], Math.PI / 2), scale: [2, 2, 2] },
        { motion, collider: model.solid("box") },
    );
    const imported = model.import();
    assertNear(imported.body("top").centre_of_mass, [0.2, 0, 0]);
    assertNear(imported.body("top").inertia, [2.5, -0.5, 0, -0.5, 2.5, 0, 0, 0, 4]);
    const top = imported.simulate(60).last("top");
    assertNear([...top.velocity, ...top.angular_velocity], [0, -GRAVITY / 2, -1, 2, 0, 0], 1e-3);
});

test("a mass or a moment of 0 is infinite, and a body needs no collider", () => {
    const model = new Model();
    const collider = model.solid("box");
    model.node("rock", { translation: [3, 0, 0] }, { motion: { mass: 0 }, collider });
    model.node(
        "globe",
        { translation: [6, 0, 0] },
        { motion: { mass: 0, inertiaDiagonal: [1, 1, 1] }, collider },
    );
    model.node(
        "walker",
        { rotation: about([0, 1, 0], 1) },
        { motion: { inertiaDiagonal: [0, 1, 0] }, collider },
    );
    model.node(
        "leaner",
        { rotation: about([1, 1, 1], 1) },
        { motion: { inertiaDiagonal: [0, 1, 1] }, collider },
    );
    model.node("ghost", {}, { motion: {} });
    const imported = model.import();
    assert.deepEqual(imported.body("walker").locks, { angular: "xz" });
    assert.match(imported.warnings, /"leaner".*slanted/);
    const run = imported.simulate(60);
    assertNear(
        ["rock", "globe", "ghost"].map((name) => run.last(name).velocity[1]),
        [0, 0, -GRAVITY],
        1e-3,
    );
});

test("each way of combining friction gives its deceleration, however many materials there are", () => {
    const model = new Model();
    const { physicsMaterials } = model.physics;
    const grip = (friction: number, frictionCombine?: string) => ({
        physicsMaterial:
            physicsMaterials.push({
                name: "ice",
                dynamicFriction: friction,
                staticFriction: friction,
                frictionCombine,
            }) - 1,
    });
    addFloor(model, grip(0.5));
    for (let i = 0; i < 300; i++)
        model.node(
            "post",
            { translation: [i, 9, -9] },
            { collider: model.solid("box", {}, grip(i / 300, "maximum")) },
        );
    const expected = { average: 0.35, minimum: 0.2, maximum: 0.5, multiply: 0.1 };
    for (const [i, mode] of Object.keys(expected).entries()) {
        const collider = model.solid("box", { size: [1, 0.2, 1] }, grip(0.2, mode));
        model.node(
            mode,
            { translation: [0, 0.1, 3 * i] },
            { motion: { linearVelocity: [10, 0, 0] }, collider },
        );
    }
    const run = model.import().simulate(60);
    for (const [mode, friction] of Object.entries(expected))
        assertNear(run.last(mode).velocity[0], 10 - friction * GRAVITY, 0.1);
});

test("two colliders meet unless either's filter rules out all of the other's systems", () => {
    const model = new Model();
    const filter = (members: object) => ({
        collisionFilter: model.physics.collisionFilters.push(members) - 1,
    });
    filter({ collisionSystems: Array.from({ length: 40 }, (_, i) => `unused ${i}`) });
    addFloor(
        model,
        filter({ collisionSystems: ["default", "stone"], notCollideWithSystems: ["ghost"] }),
    );
    const cases: [object, boolean][] = [
        [{}, true],
        [filter({ collisionSystems: ["ghost"] }), false],
        [filter({ collisionSystems: ["ghost", "flesh"] }), true],
        [filter({ notCollideWithSystems: ["stone"] }), true],
        [filter({ notCollideWithSystems: ["stone", "default"] }), false],
    ];
    for (const [i, [more]] of cases.entries()) {
        model.node(
            `ball ${i}`,
            { translation: [2 * i, 1, 0] },
            { motion: {}, collider: model.solid("sphere", {}, more) },
        );
    }
    const run = model.import().simulate(60);
    assert.deepEqual(
        cases.map((_, i) => run.last(`ball ${i}`).position[1] > 0),
        cases.map(([, isHeld]) => isHeld),
    );
});

test("a compound trigger is one body, which reports what falls through it", () => {
    const model = new Model();
    const parts = [-1, -3].map((y) =>
        model.node("part", { translation: [0, y, 0] }, { trigger: model.solid("box") }),
    );
    model.node("gate", { children: parts }, { trigger: { nodes: parts } });
    model.node(
        "ball",
        { translation: [0, 1, 0] },
        { motion: {}, collider: model.solid("sphere", { radius: 0.2 }) },
    );
    const imported = model.import();
    assert.deepEqual(
        imported.body("gate").shapes.map((shape) => shape.name),
        ["part", "part-2"],
    );
    const run = imported.simulate(90);
    assert.deepEqual(run.events, [
        "sensor_entered",
        "sensor_left",
        "sensor_entered",
        "sensor_left",
    ]);
    assertNear(run.last("ball").velocity[1], -1.5 * GRAVITY, 1e-3);
});

test("names are made unique and short enough, and colours are sRGB", () => {
    const model = new Model();
    model.more = { materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0.214, 0, 1] } }] };
    const mesh = model.cube({ material: 0 });
    const long = "é".repeat(200);
    for (const name of ["a", "a-2", "a", "", long, long, "x\0\ud800"]) model.node(name, { mesh });
    const imported = model.import();
    assert.deepEqual(
        must(imported.scene.bodies).map((body) => body.name),
        ["a", "a-2", "a-3", "node-3", "é".repeat(127), `${"é".repeat(126)}-2`, "x \ufffd"],
    );
    // Half way up the sRGB scale is 21.4% of the light.
    assert.match(must(imported.body("a").colour), /^#ff(7f|80)00$/);
    imported.simulate(1);
});
