// Makes a hull that the server accepts of any points. The server finds the hull itself.
import type { Warn } from "./field";
import * as m from "./math";
import type { Shape } from "./scene";

/** A flat hull gets this thickness for each unit of its width, as does any that is far thinner. */
const THICKNESS = 2e-3;
const FLAT = THICKNESS / 20;

export function hullOf(points: m.Vec3[], warn: Warn): Shape | undefined {
    const [first] = points;
    const offsets = points.map((point) => m.sub(point, first ?? m.ZERO));
    const along = m.greatest([m.ZERO, ...offsets], m.length);
    const across = m.greatest([m.ZERO, ...offsets.map((v) => m.cross(along, v))], m.length);
    const width = m.length(along);
    if (m.length(across) <= FLAT * width * width) {
        warn("it has neither volume nor area, and is left out");
        return undefined;
    }
    const normal = m.normalise(across);
    if (offsets.some((v) => Math.abs(m.dot(v, normal)) > FLAT * width)) {
        return { hull: { points: points.flat() } };
    }
    warn(`its hull is flat, so it is made ${(THICKNESS * width).toPrecision(2)} m thick`);
    const half = m.scale(normal, (THICKNESS * width) / 2);
    return { hull: { points: points.flatMap((p) => [...m.add(p, half), ...m.sub(p, half)]) } };
}
