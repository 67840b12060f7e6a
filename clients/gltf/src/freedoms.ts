// Sorts a glTF joint's limits and drives by the six ways in which one frame can move in another.
import type { Field, Warn } from "./field";
import * as m from "./math";
import type { Freedom, Limit, Spring } from "./scene";

/** Further than two bodies of a room can be apart. Exporters write a huge limit for none. */
export const ENDLESS = 1e5;

export interface Freedoms {
    linear: m.Triple<Freedom>;
    angular: m.Triple<Freedom>;
    /** On the distance over some axes. */
    distance?: { axes: m.Axis[]; limit: Limit };
    /** On the angle between the two frames' like axes. */
    cone?: { axis: m.Axis; limit: Limit };
}

/** Where a freedom is held fast, if it is. */
export function heldAt({ limit }: Freedom): number | undefined {
    return limit?.stiffness === undefined && limit?.min === limit?.max ? limit?.min : undefined;
}

/** The same freedom, measured from `start` and, with a sign of -1, the other way. */
export function remeasure({ limit, spring }: Freedom, start: number, sign = 1): Freedom {
    const move = (value?: number) => (value === undefined ? undefined : sign * (value - start));
    const [min, max] = sign > 0 ? [limit?.min, limit?.max] : [limit?.max, limit?.min];
    return {
        limit: limit && { ...limit, min: move(min), max: move(max) },
        spring: spring && {
            ...spring,
            target: sign * (spring.target - start),
            speed: sign * spring.speed,
        },
    };
}

export function readFreedoms(joint: Field, warn: Warn): Freedoms {
    const freedoms: Freedoms = { linear: [{}, {}, {}], angular: [{}, {}, {}] };
    for (const source of joint.get("limits").list()) {
        const limit = readLimit(source);
        const [linear, angular] = [
            readAxes(source.get("linearAxes")),
            readAxes(source.get("angularAxes")),
        ];
        if (linear.length + angular.length === 0) source.fail("needs linearAxes or angularAxes");
        if (limit.min === undefined && limit.max === undefined) continue;
        addLimit(freedoms, "linear", linear, limit, warn);
        addLimit(freedoms, "angular", angular, limit, warn);
    }
    for (const drive of joint.get("drives").list()) {
        const type = drive.get("type").oneOf(["linear", "angular"] as const);
        const freedom = freedoms[type][drive.get("axis").oneOf(m.AXES)];
        if (freedom.spring) warn(`${drive.path} is a second drive on one axis, and is left out`);
        else freedom.spring = readDrive(drive);
    }
    return freedoms;
}

function readAxes(axes: Field): m.Axis[] {
    return [...new Set(axes.list().map((axis) => axis.oneOf(m.AXES)))];
}

function readLimit(source: Field): Limit {
    const [min, max] = ["min", "max"].map((key) => {
        const end = source.get(key).number(ENDLESS);
        return Math.abs(end) < ENDLESS ? end : undefined;
    });
    if ((min ?? -Infinity) > (max ?? Infinity)) source.fail("its min is above its max");
    if (!source.get("stiffness").present) return { min, max };
    const stiffness = source.get("stiffness").nonNegative();
    return { min, max, stiffness, damping: source.get("damping").nonNegative(0) };
}

function readDrive(drive: Field): Spring | undefined {
    const spring: Spring = {
        stiffness: drive.get("stiffness").nonNegative(0),
        damping: drive.get("damping").nonNegative(0),
        target: drive.get("positionTarget").number(0),
        speed: drive.get("velocityTarget").number(0),
        max_force: drive.get("maxForce").present ? drive.get("maxForce").nonNegative() : undefined,
        per_mass:
            drive.get("mode").oneOf(["force", "acceleration"], "force") === "acceleration" ||
            undefined,
    };
    return spring.stiffness + spring.damping > 0 && spring.max_force !== 0 ? spring : undefined;
}

function addLimit(
    freedoms: Freedoms,
    type: "linear" | "angular",
    axes: m.Axis[],
    limit: Limit,
    warn: Warn,
): void {
    const narrow = (axis: m.Axis, to: Limit) => {
        freedoms[type][axis].limit = intersect(freedoms[type][axis].limit, to, warn);
    };
    // Over several axes, a limit is on a length or an angle that is never negative.
    const radial = { ...limit, min: (limit.min ?? 0) > 0 ? limit.min : undefined };
    if (axes.length <= 1) {
        for (const axis of axes) narrow(axis, limit);
    } else if ((limit.max ?? Infinity) <= 0) {
        for (const axis of axes) narrow(axis, { ...limit, min: 0, max: 0 });
    } else if (
        radial.min === undefined &&
        (limit.max ?? Infinity) >= (type === "linear" ? Infinity : Math.PI)
    ) {
        return;
    } else if (type === "linear" ? freedoms.distance : freedoms.cone) {
        warn(`a second limit over several ${type} axes is left out`);
    } else if (type === "linear") {
        freedoms.distance = { axes, limit: radial };
    } else {
        freedoms.cone = { axis: m.AXES.find((axis) => !axes.includes(axis)) ?? 0, limit: radial };
        if (axes.length === 2) return;
        warn("a limit on the whole angle becomes one on the swing and one on the twist");
        if (limit.max !== undefined) narrow(0, { ...limit, min: -limit.max });
    }
}

function intersect(first: Limit | undefined, second: Limit, warn: Warn): Limit {
    if (!first) return second;
    const both = (pick: (...values: number[]) => number, a?: number, b?: number) =>
        a === undefined || b === undefined ? (a ?? b) : pick(a, b);
    const [min, max] = [
        both(Math.max, first.min, second.min),
        both(Math.min, first.max, second.max),
    ];
    if (first.stiffness === second.stiffness && (min ?? -Infinity) <= (max ?? Infinity)) {
        return { ...first, min, max };
    }
    warn("of two limits on one axis, only the harder is kept");
    return (second.stiffness ?? Infinity) > (first.stiffness ?? Infinity) ? second : first;
}
