// A joint takes the simplest kind that fits, and allows what its limits do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { about, Model } from "./model";
import { assertNear, carry, distance, GRAVITY, must } from "./programs";

const linear = (linearAxes: number[], min = 0, max = 0, more = {}) => ({
    linearAxes,
    min,
    max,
    ...more,
});
const angular = (angularAxes: number[], min = 0, max = 0) => ({ angularAxes, min, max });
const ALL = [0, 1, 2];

/** A weight of 2 kg on a joint to the world. Its node is the connected one, unless `swapped`. */
function hang(joint: object, { weight = {}, motion = {}, above = {}, swapped = false } = {}) {
    const model = new Model();
    model.physics.physicsJoints.push(joint);
    const link = { joint: { joint: 0, connectedNode: swapped ? 1 : 0 } };
    const collider = model.solid("sphere", { radius: 0.3 });
    model.node("weight", weight, {
        motion: { mass: 2, ...motion },
        collider,
        ...(swapped && link),
    });
    model.node("hook", {}, swapped ? undefined : link);
    model.node("above", { children: [0, 1], ...above });
    return model.import();
}

test("each set of limits takes the simplest kind that fits", () => {
    const cases: [string, object[], object?][] = [
        ["fixed", [linear(ALL), angular(ALL)]],
        ["ball", [linear([0]), linear([1, 2])]],
        ["ball", [linear(ALL), angular([0, 2], 0, 0.5), angular([1], -1, 1)]],
        ["hinge", [linear(ALL), angular([0]), angular([1])]],
        ["slider", [linear([0, 1]), angular(ALL)]],
        ["six_dof", [linear([0, 1]), angular([0, 1])]],
        ["six_dof", [linear(ALL, 0, 1), angular(ALL, 0, 1)]],
        ["six_dof", [linear(ALL), angular(ALL)], { translation: [0, 1, 0] }],
    ];
    for (const [kind, limits, weight] of cases) {
        const imported = hang({ limits }, { weight });
        assert(kind in must(imported.scene.joints?.[0]), `${imported.text} has no ${kind}`);
        imported.simulate(1);
    }
});

test("a joint that the file leaves open closes", () => {
    const weight = { translation: [0.2, 0.1, 0], rotation: about([1, 2, 3], 0.4) };
    const state = hang({ limits: [linear(ALL), angular(ALL)] }, { weight })
        .simulate(120)
        .last("weight");
    assertNear([...state.position, ...state.rotation], [0, 0, 0, 0, 0, 0, 1], 0.01);
});

test("a slider's limits are of the connected node, from the joint's, and turn over in a mirror", () => {
    const joint = { limits: [linear([0, 2]), angular(ALL), linear([1], -1, 2)] };
    const weight = { translation: [0, 0.5, 0] };
    const rest = (options: object) =>
        hang(joint, { weight, ...options })
            .simulate(120)
            .last("weight").position;
    assertNear(rest({}), [0, -1, 0], 0.01);
    assertNear(rest({ swapped: true }), [0, -2, 0], 0.01);
    assertNear(rest({ above: { scale: [1, -1, 1] } }), [0, -2, 0], 0.01);
});

test("a hinge's limits count from the frames, and not from where it starts", () => {
    const joint = { limits: [linear(ALL), angular([0, 1]), angular([2], -0.5, 1)] };
    const options = {
        weight: { rotation: about([0, 0, 1], 0.3) },
        motion: { centerOfMass: [0.2, 0, 0] },
    };
    assertNear(
        hang(joint, options).simulate(120).last("weight").rotation,
        about([0, 0, 1], -0.5),
        0.01,
    );
    const mirrored = hang(joint, { ...options, above: { scale: [-1, 1, 1] } });
    assertNear(mirrored.simulate(120).last("weight").rotation, about([0, 0, 1], 0.5), 0.01);
});

test("a limit over two axes is a tube, or a cone about the third", () => {
    const tube = hang(
        { limits: [linear([0, 1], 0, 1)] },
        { motion: { linearVelocity: [0, 0, 2] } },
    );
    assertNear(tube.simulate(120).last("weight").position, [0, -1, 4], 0.02);

    const cone = hang(
        { limits: [linear(ALL), angular([0, 1], 0, 0.4)] },
        { motion: { centerOfMass: [0, 0, 0.2] } },
    );
    const tip = carry(cone.simulate(120).last("weight"), [0, 0, 1]);
    assertNear(distance(tip, [0, -Math.sin(0.4), Math.cos(0.4)]), 0, 0.02);
});

test("soft limits and drives sag by the weight over the stiffness", () => {
    const rail = [linear([0, 2]), angular(ALL)];
    const spring = { stiffness: 100, damping: 20 };
    const drive = { type: "linear", axis: 1, positionTarget: 1, ...spring };
    const rest = (joint: object) => hang(joint).simulate(240).last("weight").position[1];
    assertNear(
        rest({ limits: [...rail, linear([1], -1, 1, spring)] }),
        -1 - (2 * GRAVITY) / 100,
        0.01,
    );
    assertNear(
        rest({ limits: rail, drives: [{ ...drive, mode: "force" }] }),
        1 - (2 * GRAVITY) / 100,
        0.01,
    );
    assertNear(
        rest({ limits: rail, drives: [{ ...drive, mode: "acceleration" }] }),
        1 - GRAVITY / 100,
        0.01,
    );
    const weak = hang({ limits: rail, drives: [{ ...drive, mode: "force", maxForce: GRAVITY }] });
    assertNear(weak.simulate(60).last("weight").velocity[1], -GRAVITY / 2, 0.05);
});

test("limits of any width, and dampers with no stiffness, are accepted", () => {
    const limits = [angular([0], -7, 7), angular([1], -4, 0.5), angular([2], 0.3, 0.3)];
    hang({ limits: [linear([0], 0, 1, { stiffness: 0, damping: 1 }), ...limits] }).simulate(1);
    hang({ limits: [linear([0], -3e38, 3e38), angular([0], -3e38, 1)] }).simulate(1);
    hang({ limits: [linear(ALL), angular([1, 2], 0, 1), angular([0], -7, 7)] }).simulate(1);
    hang(
        { limits: [linear(ALL, 1, 1), angular([1, 2], 0.5, 4)] },
        { weight: { translation: [1, 0, 0] } },
    ).simulate(1);
});

test("a joint that holds nothing dynamic is left out, with a warning", () => {
    const imported = hang({ limits: [linear(ALL)] }, { motion: { isKinematic: true } });
    assert.equal(imported.scene.joints, undefined);
    assert.match(imported.warnings, /"hook": its joint/);
});
