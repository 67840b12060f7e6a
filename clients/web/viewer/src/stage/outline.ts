// Traces a planar outline, with its circular and oval arcs, as a polygon.
import type { Edge, Outline } from "@orrery/client";
import { Vector2 } from "three";

const STEP_RADIANS = Math.PI / 48;
const ORIGIN = new Vector2();

/** The corners in order, without repeating the first. */
export function traceOutline({ points = [], start = [], edges = [] }: Outline): Vector2[] {
    const corners: Vector2[] = [];
    for (let i = 0; i + 1 < points.length; i += 2) {
        corners.push(new Vector2().fromArray(points, i));
    }
    let from = new Vector2(start[0], start[1]);
    for (const edge of edges) {
        const to = new Vector2().fromArray(edge.to);
        corners.push(from, ...pointsWithin(edge, from, to));
        from = to;
    }
    return corners;
}

// Works in the space where the oval is a unit circle.
function pointsWithin(edge: Edge, from: Vector2, to: Vector2): Vector2[] {
    const { radius = 0, angle: tilt = 0, clockwise = false, longWay = false } = edge;
    const radii = new Vector2(edge.radii?.[0] ?? radius, edge.radii?.[1] ?? radius);
    if (radii.x <= 0 || from.equals(to)) {
        return [];
    }
    const middle = from.clone().lerp(to, 0.5);
    const half = to.clone().sub(middle).rotateAround(ORIGIN, -tilt).divide(radii);
    // A radius may be a little too short to span its ends.
    const growth = Math.max(1, half.length());
    radii.multiplyScalar(growth);
    half.divideScalar(growth);

    const sine = Math.min(1, half.length());
    const side = clockwise === longWay ? 1 : -1;
    const centre = new Vector2(-half.y, half.x).setLength(side * Math.sqrt(1 - sine * sine));
    const start = half.clone().negate().sub(centre).angle();
    const turn = longWay ? 2 * (Math.PI - Math.asin(sine)) : 2 * Math.asin(sine);
    const steps = Math.ceil(turn / STEP_RADIANS);
    return Array.from({ length: steps - 1 }, (_, i) => {
        const angle = start + ((clockwise ? -turn : turn) * (i + 1)) / steps;
        const point = new Vector2(Math.cos(angle), Math.sin(angle)).add(centre);
        return point.multiply(radii).rotateAround(ORIGIN, tilt).add(middle);
    });
}
