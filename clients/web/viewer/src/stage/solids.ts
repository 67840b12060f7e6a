// The triangles of every shape. Shapes of one kind share a unit form, so that they draw together.
// A planar shape is a slab from z = -1 to 0, which the stage scales to a depth that suits the room.
import type { Heightfield, Mesh, Outline, ShapeDef } from "@orrery/client";
import * as three from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import { traceOutline } from "./outline.js";
import { placeOf } from "./vectors.js";

/** What the surface shows: a box's edges, a ball's seam, a wheel's dot, or a terrain's grid. */
export type Marking = "none" | "edges" | "seam" | "dot" | "grid";

export interface Form {
    /** Forms with one key have the same triangles. */
    readonly key: string;
    readonly marking: Marking;
    /** Whether it is a sheet, which is seen from both sides. */
    readonly sheet?: boolean;
    /** `sides` is how many a circle gets. */
    build(sides: number): three.BufferGeometry;
}

export interface Solid {
    readonly form: Form;
    /** From the form's space to the body's. */
    readonly matrix: three.Matrix4;
}

const CREASE_RADIANS = 0.5;
// Beyond this, smoothing a mesh would stall the page.
const MAX_SMOOTHED_INDICES = 150_000;
// Lists up to this long are compared by value, so that copies of a hull share a draw call.
const MAX_COMPARED_NUMBERS = 4096;

export const BOX: Form = {
    key: "box",
    marking: "edges",
    build: () => new three.BoxGeometry(2, 2, 2),
};
export const BEAD: Form = {
    key: "bead",
    marking: "none",
    build: (sides) => new three.SphereGeometry(1, sides, Math.ceil(sides / 4) * 2),
};
export const ROD: Form = {
    key: "rod",
    marking: "none",
    build: (sides) => new three.CylinderGeometry(1, 1, 2, sides),
};
const TILE: Form = { ...BOX, key: "tile", marking: "none" };
const BALL: Form = { ...BEAD, key: "ball", marking: "seam" };
const WHEEL: Form = { ...ROD, key: "wheel", marking: "dot" };
const CONE: Form = {
    key: "cone",
    marking: "none",
    build: (sides) => new three.ConeGeometry(1, 2, sides, 4),
};
const TUBE: Form = {
    key: "tube",
    marking: "none",
    build: (sides) => new three.CylinderGeometry(1, 1, 2, sides, 1, true),
};
const DOME: Form = {
    key: "dome",
    marking: "none",
    build: (sides) => new three.SphereGeometry(1, sides, sides / 4, 0, 2 * Math.PI, 0, Math.PI / 2),
};

export interface Setting {
    readonly planar: boolean;
    readonly dynamic: boolean;
    /** Whether the body can spin, which its markings should then show. */
    readonly spins: boolean;
}

/** A plane has none, since it is endless. */
export function solidsOf(shape: ShapeDef, setting: Setting): Solid[] {
    const solids = setting.planar ? slabsOf(shape, setting) : volumesOf(shape, setting);
    const place = placeOf(shape);
    for (const solid of solids) {
        solid.matrix.premultiply(place);
    }
    return solids;
}

export function scaled(form: Form, x = 1, y = x, z = x): Solid {
    return { form, matrix: new three.Matrix4().makeScale(x, y, z) };
}

function volumesOf(shape: ShapeDef, { dynamic, spins }: Setting): Solid[] {
    const { sphere, ellipsoid, box, cylinder, cone } = shape;
    if (sphere) return [scaled(spins ? BALL : BEAD, sphere.radius)];
    if (ellipsoid) return [scaled(BEAD, ...ellipsoid.radii)];
    if (box) return [scaled(BOX, ...box.halfExtents)];
    if (cylinder) return [scaled(spins ? WHEEL : ROD, cylinder.radius, cylinder.halfHeight)];
    if (cone) return [scaled(CONE, cone.radius, cone.halfHeight)];
    if (shape.capsule) return capsule(shape.capsule.radius, shape.capsule.halfHeight);
    if (shape.hull) return [scaled(hull(shape.hull.points))];
    if (shape.mesh) return [scaled(dynamic ? hull(shape.mesh.vertices) : mesh(shape.mesh))];
    if (shape.heightfield) return [scaled(terrain(shape.heightfield))];
    return [];
}

function slabsOf({ circle, oval, box, outline }: ShapeDef, { spins }: Setting): Solid[] {
    // The form's y becomes the depth.
    const slab = (form: Form, x = 1, y = x): Solid => {
        const matrix = new three.Matrix4().makeRotationX(Math.PI / 2).setPosition(0, 0, -0.5);
        return { form, matrix: matrix.scale(new three.Vector3(x, 0.5, y)) };
    };
    if (circle) return [slab(spins ? WHEEL : ROD, circle.radius)];
    if (oval) return [slab(ROD, oval.radii[0], oval.radii[1])];
    if (box) return [slab(TILE, box.halfExtents[0], box.halfExtents[1])];
    if (outline) return [scaled(extrusion(outline))];
    return [];
}

// In three pieces, so that capsules of any proportions share their forms.
function capsule(radius: number, halfHeight: number): Solid[] {
    const top = scaled(DOME, radius);
    const bottom = scaled(DOME, radius);
    top.matrix.setPosition(0, halfHeight, 0);
    bottom.matrix.scale(new three.Vector3(1, -1, -1)).setPosition(0, -halfHeight, 0);
    return halfHeight > 0 ? [top, bottom, scaled(TUBE, radius, halfHeight)] : [top, bottom];
}

function keyOf(kind: string, ...lists: (readonly number[])[]): string {
    const short = lists.every((list) => list.length <= MAX_COMPARED_NUMBERS);
    return `${kind} ${short ? lists.join(";") : three.MathUtils.generateUUID()}`;
}

function hull(numbers: readonly number[]): Form {
    const point = (_: unknown, i: number) => new three.Vector3().fromArray(numbers, 3 * i);
    return {
        key: keyOf("hull", numbers),
        marking: "none",
        build: () => new ConvexGeometry(Array.from({ length: numbers.length / 3 }, point)),
    };
}

function triangles(vertices: ArrayLike<number>, indices: ArrayLike<number>): three.BufferGeometry {
    return new three.BufferGeometry()
        .setAttribute("position", new three.BufferAttribute(Float32Array.from(vertices), 3))
        .setIndex(new three.BufferAttribute(Uint32Array.from(indices), 1));
}

function mesh({ vertices, indices }: Mesh): Form {
    return {
        key: keyOf("mesh", vertices, indices),
        marking: "none",
        sheet: true,
        build: () => shaded(triangles(vertices, indices).toNonIndexed()),
    };
}

// Smooth across gentle edges, and sharp at the others.
function shaded(geometry: three.BufferGeometry): three.BufferGeometry {
    if (geometry.getAttribute("position").count > MAX_SMOOTHED_INDICES) {
        geometry.computeVertexNormals();
        return geometry;
    }
    // Three welds vertices that are within a hundredth of a unit, whatever their scale.
    geometry.computeBoundingSphere();
    const scale = 1000 / (geometry.boundingSphere?.radius ?? 1);
    const creased = toCreasedNormals(geometry.clone().scale(scale, scale, scale), CREASE_RADIANS);
    return geometry.setAttribute("normal", creased.getAttribute("normal"));
}

function terrain(field: Heightfield): Form {
    const { heights, spacing = [] } = field;
    const columns = field.columns ?? Math.round(Math.sqrt(heights.length));
    const rows = heights.length / columns;
    const build = () => {
        const vertices = new Float32Array(3 * heights.length);
        const indices = new Uint32Array(6 * (columns - 1) * (rows - 1));
        heights.forEach((height, i) => {
            const column = i % columns;
            const row = (i - column) / columns;
            vertices[3 * i] = (column - (columns - 1) / 2) * (spacing[0] ?? 1);
            vertices[3 * i + 1] = height;
            vertices[3 * i + 2] = (row - (rows - 1) / 2) * (spacing[1] ?? 1);
            if (column < columns - 1 && row < rows - 1) {
                // As in the engine, the cut joins the two corners next to the cell's first.
                const below = i + columns;
                indices.set([i, below, i + 1, i + 1, below, below + 1], 6 * (i - row));
            }
        });
        const geometry = triangles(vertices, indices);
        geometry.computeVertexNormals();
        return geometry;
    };
    return {
        key: keyOf("terrain", heights, spacing, [columns]),
        marking: "grid",
        sheet: true,
        build,
    };
}

function extrusion(outline: Outline): Form {
    const corners = traceOutline(outline);
    const options = { depth: 1, bevelEnabled: false };
    return {
        key: keyOf(
            "outline",
            corners.flatMap(({ x, y }) => [x, y]),
        ),
        marking: "none",
        build: () =>
            shaded(
                new three.ExtrudeGeometry(new three.Shape(corners), options).translate(0, 0, -1),
            ),
    };
}
