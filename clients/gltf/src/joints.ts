// Finds the simplest kind of joint that allows just what a glTF joint does.
//
// glTF measures the connected node in the joint node's frame, and Orrery measures `a` in `b`'s.
// The simple kinds start from the bodies as they stand, so one fits only if the file has it closed.
import type { Warn } from "./field";
import { ENDLESS, type Freedoms, heldAt, remeasure } from "./freedoms";
import * as m from "./math";
import type { Node } from "./nodes";
import { type Freedom, type JointKind, poseOf, type SixDof } from "./scene";

const CLOSED_M = 1e-4;
const CLOSED_RAD = 1e-3;

interface Framed extends Freedoms {
    a: m.Affine;
    b: m.Affine;
}

export function fitJoint(freedoms: Freedoms, node: Node, connected: Node, warn: Warn): JointKind {
    const framed = { ...unmirror(freedoms, node, connected), a: connected.frame, b: node.frame };
    const joint = turnToX(moveToHolds(framed));
    return simpleKind(joint) ?? { six_dof: sixDof(joint, warn) };
}

/** A node's frame has its mirrored axes turned back, so what is measured along them changes sign. */
function unmirror(freedoms: Freedoms, node: Node, connected: Node): Freedoms {
    if (m.AXES.some((i) => node.signs[i] !== connected.signs[i])) return freedoms;
    return {
        ...freedoms,
        linear: m.perAxis((i) => remeasure(freedoms.linear[i], 0, node.signs[i])),
        angular: m.perAxis((i) => remeasure(freedoms.angular[i], 0, node.turnSigns[i])),
    };
}

/** A travel that is held at some length is one that is locked, from a frame that far along. */
function moveToHolds(joint: Framed): Framed {
    const shift = m.perAxis((i) =>
        joint.distance?.axes.includes(i) ? 0 : (heldAt(joint.linear[i]) ?? 0),
    );
    return {
        ...joint,
        b: { basis: joint.b.basis, origin: m.place(joint.b, shift) },
        linear: m.perAxis((i) => remeasure(joint.linear[i], shift[i])),
    };
}

const isLocked = (freedom: Freedom) => heldAt(freedom) === 0;
const isLoose = (freedom: Freedom) => !freedom.limit && !freedom.spring;

/** Renames the axes in turn so that x, the axis of twist and of the cone, is the odd one out. */
function turnToX(joint: Framed): Framed {
    const locked = m.perAxis((i) => isLocked(joint.angular[i]));
    const odd = m.AXES.find(
        (i) => locked[i] !== locked[m.after(i, 1)] && locked[i] !== locked[m.after(i, 2)],
    );
    const first = joint.cone?.axis ?? odd ?? 0;
    const turn = <T>(items: m.Triple<T>) => m.perAxis((i) => items[m.after(first, i)]);
    const { a, b, distance, cone } = joint;
    return {
        a: { ...a, basis: turn(a.basis) },
        b: { ...b, basis: turn(b.basis) },
        linear: turn(joint.linear),
        angular: turn(joint.angular),
        distance: distance && {
            ...distance,
            axes: distance.axes.map((i) => m.after(i, 3 - first)),
        },
        cone: cone && { ...cone, axis: 0 },
    };
}

function simpleKind(joint: Framed): JointKind | undefined {
    const { linear, angular, b, cone } = joint;
    const { origin: offset, basis } = m.within(b, joint.a);
    const [x, y, z, w] = m.toQuat(basis);
    const twist = 2 * Math.atan2(x, w);
    const isAligned = 2 * Math.hypot(y, z) < CLOSED_RAD;
    const travels = m.AXES.filter((i) => !isLocked(linear[i]));
    if (
        joint.distance ||
        m.AXES.some((i) => isLocked(linear[i]) && Math.abs(offset[i]) > CLOSED_M)
    ) {
        return undefined;
    }

    const [anchor, axis] = [b.origin, b.basis[0]];
    if (angular.every(isLocked)) {
        if (!isAligned || Math.abs(twist) > CLOSED_RAD || travels.length > 1) return undefined;
        const [along] = travels;
        if (along === undefined) return { fixed: { anchor } };
        return { slider: { axis: b.basis[along], ...remeasure(linear[along], offset[along]) } };
    }
    if (travels.length > 0) return undefined;
    if (angular.every(isLoose) && !cone) return { ball: { anchor } };
    if (!isAligned) return undefined;

    const turning = remeasure(angular[0], twist);
    const swings = angular.slice(1);
    if (swings.every(isLocked)) return { hinge: { anchor, axis, ...turning } };
    const isPlainCone = cone?.limit.min === undefined && cone?.limit.stiffness === undefined;
    const angles = [turning.limit?.min, turning.limit?.max, cone?.limit.max];
    const isTooWide = angles.some((angle = 0) => Math.abs(angle) > Math.PI - CLOSED_RAD);
    if (!swings.every(isLoose) || !isPlainCone || isTooWide || turning.spring) return undefined;
    return { ball: { anchor, axis, cone: cone?.limit.max, twist: turning.limit } };
}

function sixDof({ a, b, linear, angular, distance, cone }: Framed, warn: Warn): SixDof {
    const unlessLocked = (freedom: Freedom) => (isLocked(freedom) ? undefined : freedom);
    // A distance is over the travels that have no limit of their own.
    const [x, y, z] = m.perAxis((i) => {
        const freedom = unlessLocked(linear[i]);
        if (!distance || !freedom) return freedom;
        if (!distance.axes.includes(i))
            return { ...freedom, limit: freedom.limit ?? { max: ENDLESS } };
        if (freedom.limit)
            warn("an axis with a limit of its own does not count in the limit on distance");
        return freedom;
    });
    const hasDistance = [x, y, z].some((freedom) => freedom && !freedom.limit);
    const [about_x, about_y, about_z] = angular.map(unlessLocked);
    return {
        anchor: b.origin,
        rotation: poseOf(b).rotation,
        anchor_a: a.origin,
        rotation_a: m.toQuat(a.basis),
        ...{ x, y, z, about_x, about_y, about_z },
        distance: hasDistance ? distance?.limit : undefined,
        cone: cone?.limit,
    };
}
