// Chooses a first view: the angle from which the action is largest and least hidden.
import { Box3, Euler, Quaternion, Ray, Vector3 } from "three";
import type { Figures, Part } from "./figures.js";
import { castRay } from "./picking.js";
import type { Survey } from "./survey.js";

export interface Angle {
    /** About y, from z. */
    azimuth: number;
    /** Above the level. */
    elevation: number;
    roll: number;
}

export interface Shot extends Angle {
    target: Vector3;
    distance: number;
}

/** The tangents of half the free part of the picture. */
export interface Lens {
    readonly x: number;
    readonly y: number;
}

const FILL = 0.86;
// Each in order of preference.
const AZIMUTHS = [0.5, -0.5, 1.25, -1.25, 2.6, -2.6];
const ELEVATIONS = [0.36, 0.62, 0.95];
// A scene is flat if its height is under this share of its length.
const FLAT = 0.45;
// So many more gaps count as seen whole, so that two or three bodies do not decide the angle.
const SURE_GAPS = 4;
const MAX_SAMPLES = 12;
// Bounds the triangles that the search may test.
const TRIANGLE_BUDGET = 4e6;

export function orientation(angle: Angle, euler = new Euler(), out = new Quaternion()): Quaternion {
    return out.setFromEuler(euler.set(-angle.elevation, angle.azimuth, angle.roll, "YXZ"));
}

/** The nearest shot from `angle` that holds every point. */
export function fit(points: Vector3[], angle: Angle, lens: Lens): Shot {
    const turn = orientation(angle);
    const back = turn.clone().invert();
    const [x, y] = [lens.x * FILL, lens.y * FILL];
    // Where each side of the view would cross z = 0, were it to touch the points.
    const sides = new Box3();
    const depths = new Box3();
    const [seen, crossing] = [new Vector3(), new Vector3()];
    for (const point of points) {
        depths.expandByPoint(seen.copy(point).applyQuaternion(back));
        sides.max.max(crossing.set(seen.x + x * seen.z, seen.y + y * seen.z, 0));
        sides.min.min(crossing.set(seen.x - x * seen.z, seen.y - y * seen.z, 0));
    }
    const eye = Math.max(
        (sides.max.x - sides.min.x) / (2 * x),
        (sides.max.y - sides.min.y) / (2 * y),
    );
    const depth = (depths.min.z + depths.max.z) / 2;
    const target = sides.min.add(sides.max).multiplyScalar(0.5).setZ(depth).applyQuaternion(turn);
    return { ...angle, target, distance: eye - depth };
}

/** Also returns the scenery to see through, if most of the cast is hidden from every side. */
export function bestShot(
    figures: Figures,
    survey: Survey,
    lens: Lens,
): { shot: Shot; screens: Part[] } {
    const scenery = figures.all.filter(({ moves, parts }) => !moves && parts.length > 0);
    const triangles = scenery
        .flatMap(({ parts }) => parts)
        .reduce((sum, part) => sum + costOf(part), 1);
    const affordable = TRIANGLE_BUDGET / (triangles * AZIMUTHS.length * ELEVATIONS.length);
    const count = Math.floor(Math.min(MAX_SAMPLES, survey.cast.length, affordable));
    const samples = Array.from(
        { length: count },
        (_, i) => survey.cast[Math.floor((i * survey.cast.length) / count)],
    ).filter((figure) => figure !== undefined);
    const centres = samples.map((figure) => figure.centre(new Vector3()));
    // A flat scene reads better from higher up.
    const extent = new Box3().setFromPoints(survey.points).getSize(new Vector3());
    const elevations = ELEVATIONS.slice(
        extent.y < FLAT * Math.max(extent.x, extent.z) && !survey.roams ? 1 : 0,
    );

    const candidates = elevations.flatMap((elevation, i) =>
        AZIMUTHS.map((azimuth, j) => {
            const shot = fit(survey.points, { azimuth, elevation, roll: 0 }, lens);
            const eye = new Vector3(0, 0, shot.distance)
                .applyQuaternion(orientation(shot))
                .add(shot.target);
            const screens = samples.flatMap((figure) => {
                const sight = figure.centre(new Vector3()).sub(eye);
                const hit = castRay(figures, new Ray(eye, sight.clone().normalize()), scenery);
                return hit?.part && hit.distance < sight.length() - figure.radius ? [hit.part] : [];
            });
            const hidden = screens.length / Math.max(1, count);
            const size = spreadOf(centres, eye.sub(shot.target).normalize()) / shot.distance;
            const cost = 1.5 * hidden - Math.log(size) + 0.16 * i + 0.07 * j;
            return { shot, screens: hidden > 0.5 ? [...new Set(screens)] : [], cost };
        }),
    );
    return candidates.reduce((best, next) => (next.cost < best.cost ? next : best));
}

// How much of the gaps between points is seen along `sight`: little, for a row seen from its end.
function spreadOf(points: Vector3[], sight: Vector3): number {
    const shares = points.flatMap((a, i) =>
        points.slice(0, i).map((b) => b.clone().sub(a).normalize().cross(sight).lengthSq()),
    );
    return shares.reduce((sum, share) => sum + share, SURE_GAPS) / (shares.length + SURE_GAPS);
}

function costOf({ shelf: { batch } }: Part): number {
    return (batch.geometry.index ?? batch.geometry.getAttribute("position")).count / 3;
}
