// A body's mass. The stream has it only if the scene gave it; otherwise it is worked out here.
import type { Body, Room, Shape } from "@orrery/client";

const DEFAULT_DENSITY_KG_M3 = 1000;
// A hull or an outline is taken to fill this much of its box.
const FILL = 0.6;

export function massOf(body: Body, room: Room): number {
    const metre = room.info.unitsPerMetre;
    const slab = room.info.system === "planar" ? metre : undefined;
    const weigh = (shape: Shape) =>
        (shape.density ?? DEFAULT_DENSITY_KG_M3 / metre ** 3) *
        (slab ? slab * areaOf(shape) : volumeOf(shape));
    const solids = body.shapes.filter(({ sensor }) => !sensor);
    return body.mass ?? (solids.reduce((sum, shape) => sum + weigh(shape), 0) || 1);
}

function volumeOf({ sphere, box, capsule, ellipsoid, cylinder, cone, hull, mesh }: Shape): number {
    const { radius = 0, halfHeight = 0 } = { ...sphere, ...capsule, ...cylinder, ...cone };
    const ball = (4 / 3) * Math.PI * radius ** 3;
    const drum = 2 * Math.PI * radius ** 2 * halfHeight;
    if (sphere ?? capsule) return ball + drum;
    if (cylinder) return drum;
    if (cone) return drum / 3;
    if (box) return 8 * product(box.halfExtents);
    if (ellipsoid) return (4 / 3) * Math.PI * product(ellipsoid.radii);
    return FILL * boxSize(hull?.points ?? mesh?.vertices ?? [], 3);
}

function areaOf({ sphere, circle, box, capsule, oval, outline }: Shape): number {
    const { radius = 0, halfHeight = 0 } = { ...sphere, ...circle, ...capsule };
    if (radius > 0) return Math.PI * radius ** 2 + 4 * radius * halfHeight;
    if (box) return 4 * product(box.halfExtents.slice(0, 2));
    if (oval) return Math.PI * product(oval.radii.slice(0, 2));
    const ends = outline?.edges?.flatMap(({ to = [] }) => to.slice(0, 2)) ?? [];
    const arc = outline?.edges?.reduce((most, edge) => Math.max(most, edge.radius ?? 0), 0) ?? 0;
    // The two ends of a half disc have no box.
    return FILL * boxSize([...(outline?.points ?? []), ...ends], 2) || arc ** 2;
}

function product(numbers: readonly number[]): number {
    return numbers.reduce((a, b) => a * b, 1);
}

function boxSize(coordinates: readonly number[], axes: number): number {
    const spans = Array.from({ length: axes }, (_, axis) => {
        const along = coordinates.filter((_, i) => i % axes === axis).sort((a, b) => a - b);
        return (along.at(-1) ?? 0) - (along[0] ?? 0);
    });
    return product(spans);
}
