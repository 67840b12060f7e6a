// The shapes of KHR_implicit_shapes under any affine map. One that Orrery has not becomes a hull.
import type { Field, Warn } from "./field";
import { hullOf } from "./hull";
import * as m from "./math";
import { Surface } from "./meshes";
import { poseOf, type Shape } from "./scene";

/** Points round a hull's ring: its sides then lie within 0.5% of the radius. */
const RING_POINTS = 32;
/** A ball's rings have fewer, since there are many: within 2%. */
const BALL_RING_POINTS = 16;
const BALL_RINGS = 8;

/** `map` goes from the shape to its body. */
export function implicitShape(
    shape: Field,
    map: m.Affine,
    isDynamic: boolean,
    warn: Warn,
): Shape | undefined {
    const type = shape.get("type").text();
    const sizes = shape.get(type);
    switch (type) {
        case "sphere":
            return sphere(sizes.get("radius").positive(0.5), map, warn);
        case "box":
            return box(sizes.get("size"), map, warn);
        case "capsule":
        case "cylinder":
            return roundShape(type, sizes, map, warn);
        case "plane":
            return plane(sizes, map, isDynamic, warn);
        default:
            warn(`shapes of type "${type}" are not known, so it is left out`);
            return undefined;
    }
}

const isSame = (a: number, b: number) => Math.abs(a - b) <= 10 * m.ROUNDING * Math.max(a, b);

/** The pose and the scale that make up `map`, unless it shears or flattens. It keeps y's sense. */
function split(map: m.Affine) {
    const size = m.perAxis((i) => m.length(map.basis[i]));
    if (m.isSheared(map.basis) || size.includes(0)) return undefined;
    return { size, pose: poseOf({ basis: m.orthonormalise(map.basis), origin: map.origin }) };
}

function asHull(points: m.Vec3[], map: m.Affine, reason: string, warn: Warn): Shape | undefined {
    warn(`${reason}, so it becomes a hull`);
    return hullOf(
        points.map((point) => m.place(map, point)),
        warn,
    );
}

function ring(radius: number, y: number, count = RING_POINTS): m.Vec3[] {
    return Array.from({ length: radius > 0 ? count : 1 }, (_, i) => {
        const angle = (2 * Math.PI * i) / count;
        return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
    });
}

function ball(radius: number, y: number): m.Vec3[] {
    return Array.from({ length: radius > 0 ? BALL_RINGS + 1 : 1 }, (_, i) => {
        const angle = (Math.PI * i) / BALL_RINGS;
        const across = i === BALL_RINGS ? 0 : radius * Math.sin(angle);
        return ring(across, y + radius * Math.cos(angle), BALL_RING_POINTS);
    }).flat();
}

function sphere(radius: number, map: m.Affine, warn: Warn): Shape | undefined {
    const parts = split({ basis: m.principalAxes(map.basis), origin: map.origin });
    if (!parts) return asHull(ball(radius, 0), map, "its sphere is flattened", warn);
    const radii = m.scale(parts.size, radius);
    if (!radii.every((r) => isSame(r, radii[0]))) return { ...parts.pose, ellipsoid: { radii } };
    return { position: parts.pose.position, sphere: { radius: radii[0] } };
}

function box(size: Field, map: m.Affine, warn: Warn): Shape | undefined {
    for (const side of size.list()) side.nonNegative();
    const half = m.scale(size.vector(m.ONES), 0.5);
    const fromCube = { basis: m.scaleColumns(map.basis, half), origin: map.origin };
    const parts = split(fromCube);
    if (parts) return { ...parts.pose, box: { half_extents: parts.size } };
    const corners = Array.from({ length: 8 }, (_, i) =>
        m.perAxis((axis) => ((i >> axis) & 1 ? 1 : -1)),
    );
    return hullOf(
        corners.map((corner) => m.place(fromCube, corner)),
        warn,
    ); // It is exact.
}

function roundShape(
    type: "capsule" | "cylinder",
    sizes: Field,
    map: m.Affine,
    warn: Warn,
): Shape | undefined {
    const half = sizes.get("height").nonNegative(0.5) / 2;
    const top = sizes.get("radiusTop").nonNegative(0.25);
    const bottom = sizes.get("radiusBottom").nonNegative(0.25);
    const radius = Math.max(top, bottom);
    if (radius === 0) sizes.fail("one of its radii must be above 0");
    if (type === "capsule" && half === 0) return sphere(radius, map, warn);

    const isCone = type === "cylinder" && Math.min(top, bottom) === 0;
    const isTapered = !isCone && !isSame(top, bottom);
    const upright = isCone && bottom === 0 ? m.scaleColumns(map.basis, [1, -1, 1]) : map.basis;
    const parts = split({ basis: upright, origin: map.origin });
    if (parts && !isTapered && half > 0) {
        const [x, y, z] = parts.size;
        if (isSame(x, z) && (type === "cylinder" || isSame(x, y))) {
            return {
                ...parts.pose,
                [isCone ? "cone" : type]: { radius: radius * x, half_height: half * y },
            };
        }
    }
    const end = type === "capsule" ? ball : ring;
    const reason = `its ${type} ${isTapered ? "tapers" : "is scaled unevenly"}`;
    return asHull([...end(top, half), ...end(bottom, -half)], map, reason, warn);
}

/** Without both its sizes it is endless. */
function plane(sizes: Field, map: m.Affine, isDynamic: boolean, warn: Warn): Shape | undefined {
    const [sizeX, sizeZ] = [sizes.get("sizeX"), sizes.get("sizeZ")];
    if (sizeX.present && sizeZ.present) {
        const [x, z] = [sizeX.positive() / 2, sizeZ.positive() / 2];
        const surface = new Surface();
        surface.add(
            [
                [-x, 0, -z],
                [-x, 0, z],
                [x, 0, z],
                [x, 0, -z],
            ],
            [0, 1, 2, 0, 2, 3],
            map,
        );
        if (isDynamic || sizes.get("doubleSided").flag()) return hullOf(surface.points, warn);
        return { mesh: { vertices: surface.points.flat(), indices: surface.indices } };
    }
    if (isDynamic) {
        warn("an endless plane cannot be dynamic, so it is left out");
        return undefined;
    }
    if (sizeX.present || sizeZ.present) warn("its plane is made endless both ways");
    if (sizes.get("doubleSided").flag()) warn("its plane is made solid below, not double-sided");
    const [x, y, z] = map.basis;
    const normal = m.cross(z, x);
    const basis = m.orthonormalise([x, m.scale(normal, m.dot(normal, y) < 0 ? -1 : 1), z]);
    return { ...poseOf({ basis, origin: map.origin }), plane: {} };
}
