// The triangles and the colours of the file's meshes.
import { ColorUtils, Primitive } from "@gltf-transform/core";
import type { Accessors } from "./accessors";
import { refuseCompression } from "./container";
import { BadFile, type Field, type Warn } from "./field";
import * as m from "./math";
import type { Node } from "./nodes";

/** Triangles, with each point once. */
export class Surface {
    readonly points: m.Vec3[] = [];
    readonly indices: number[] = [];
    private readonly known = new Map<string, number>();

    /** Adds the triangles that `corners` make of `points`. Exporters split a point at each seam. */
    add(points: m.Vec3[], corners: number[], map: m.Affine): void {
        const welded = new Int32Array(points.length).fill(-1);
        const weld = (corner = 0) => {
            if (welded[corner] === -1)
                welded[corner] = this.indexOf(m.place(map, points[corner] ?? m.ZERO));
            return welded[corner] ?? 0;
        };
        const mirrored = m.determinant(map.basis) < 0;
        for (let i = 0; i + 2 < corners.length; i += 3) {
            const [a, b, c] = [weld(corners[i]), weld(corners[i + 1]), weld(corners[i + 2])];
            if (a === b || b === c || c === a) continue;
            this.indices.push(a, mirrored ? c : b, mirrored ? b : c);
        }
    }

    private indexOf(point: m.Vec3): number {
        const key = point.join();
        const known = this.known.get(key);
        if (known !== undefined) return known;
        this.known.set(key, this.points.length);
        return this.points.push(point) - 1;
    }
}

/** Instances multiply a small file's triangles. Four times what a room takes by default. */
const MAX_TRIANGLES = 8_000_000;
const DRACO = "KHR_draco_mesh_compression";
const { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN } = Primitive.Mode;

export class Meshes {
    private readonly meshes: Field[];
    private readonly materials: Field[];
    private readonly accessorFields: Field[];
    private triangleCount = 0;

    constructor(
        json: Field,
        private readonly accessors: Accessors,
        private readonly warn: Warn,
    ) {
        this.meshes = json.get("meshes").list();
        this.materials = json.get("materials").list();
        this.accessorFields = json.get("accessors").list();
    }

    find(index: Field): Field {
        return index.pick(this.meshes, "mesh");
    }

    /** Adds what `node` itself shows, if anything. */
    addNode(surface: Surface, node: Node, map: m.Affine): void {
        if (!node.json.get("mesh").present) return;
        if (node.json.get("skin").present) {
            this.warn(`${node.label}: its skin is left out, so its mesh is in the bind pose`);
        }
        const maps = this.instances(node).map((instance) => m.compose(map, instance));
        this.addMesh(surface, this.find(node.json.get("mesh")), maps, node.json.get("weights"));
    }

    addMesh(surface: Surface, mesh: Field, maps: m.Affine[], nodeWeights?: Field): void {
        const weights = (nodeWeights?.present ? nodeWeights : mesh.get("weights")).list();
        for (const primitive of mesh.get("primitives").list()) {
            if (!primitive.get("attributes", "POSITION").present) continue;
            const points = this.points(primitive, weights);
            const corners = this.corners(primitive, points.length);
            this.triangleCount += (maps.length * corners.length) / 3;
            if (this.triangleCount > MAX_TRIANGLES) {
                throw new BadFile(
                    `it has more than ${MAX_TRIANGLES} triangles; simplify its meshes`,
                );
            }
            for (const map of maps) surface.add(points, corners, map);
        }
    }

    /** The base colour of the largest part of the node's mesh, as "#rrggbb". */
    colour(node: Node): string | undefined {
        if (!node.json.get("mesh").present) return undefined;
        const size = (primitive: Field) =>
            primitive
                .get("attributes", "POSITION")
                .pick(this.accessorFields, "accessor")
                .get("count")
                .count();
        const parts = this.find(node.json.get("mesh"))
            .get("primitives")
            .list()
            .filter(
                (part) =>
                    part.get("material").present && part.get("attributes", "POSITION").present,
            );
        if (parts.length === 0) return undefined;
        const material = m.greatest(parts, size).get("material").pick(this.materials, "material");
        const factor = material.get("pbrMetallicRoughness", "baseColorFactor");
        if (!factor.present) return undefined;
        const linear = factor
            .numbers(4)
            .slice(0, 3)
            .map((part) => Math.min(Math.max(part, 0), 1));
        const bytes = ColorUtils.convertLinearToSRGB(linear, [0, 0, 0]).map((c) =>
            Math.round(255 * c),
        );
        return `#${Buffer.from(bytes).toString("hex")}`;
    }

    private points(primitive: Field, weights: Field[]): m.Vec3[] {
        const position = primitive.get("attributes", "POSITION");
        const isStored = position.pick(this.accessorFields, "accessor").get("bufferView").present;
        if (!isStored && primitive.get("extensions", DRACO).present) refuseCompression(DRACO);
        let points = this.accessors.elements(position, "VEC3", m.ZERO);
        for (const [i, target] of primitive.get("targets").list().entries()) {
            const weight = weights[i]?.number() ?? 0;
            if (weight === 0 || !target.get("POSITION").present) continue;
            const moves = this.accessors.elements(target.get("POSITION"), "VEC3", m.ZERO);
            points = points.map((point, j) => m.add(point, m.scale(moves[j] ?? m.ZERO, weight)));
        }
        return points;
    }

    /** Three for each triangle. */
    private corners(primitive: Field, pointCount: number): number[] {
        const indices = primitive.get("indices");
        const run = indices.present
            ? this.accessors.scalars(indices)
            : [...Array(pointCount).keys()];
        const stray = run.find(
            (index) => !Number.isInteger(index) || index < 0 || index >= pointCount,
        );
        if (stray !== undefined) indices.fail(`there is no vertex ${stray}; it has ${pointCount}`);

        const mode = primitive.get("mode").count(TRIANGLES);
        if (mode === TRIANGLES) return run;
        if (mode !== TRIANGLE_STRIP && mode !== TRIANGLE_FAN) {
            this.warn(`${primitive.path}: points and lines have no surface, and are left out`);
            return [];
        }
        return run.slice(2).flatMap((last, i) => {
            const [first = 0, second = 0] = [run[mode === TRIANGLE_FAN ? 0 : i], run[i + 1]];
            return mode === TRIANGLE_STRIP && i % 2 === 1
                ? [second, first, last]
                : [first, second, last];
        });
    }

    private instances(node: Node): m.Affine[] {
        const attributes = node.json.get("extensions", "EXT_mesh_gpu_instancing", "attributes");
        const read = <T extends number[]>(name: string, type: "VEC3" | "VEC4", blank: T) =>
            attributes.get(name).present
                ? this.accessors.elements(attributes.get(name), type, blank)
                : [];
        const unturned: m.Quat = [0, 0, 0, 1];
        const places = read("TRANSLATION", "VEC3", m.ZERO);
        const turns = read("ROTATION", "VEC4", unturned);
        const sizes = read("SCALE", "VEC3", m.ONES);
        if (turns.some((turn) => Math.hypot(...turn) === 0)) {
            attributes.get("ROTATION").fail("each must be a unit quaternion");
        }
        return Array.from(
            { length: Math.max(places.length, turns.length, sizes.length, 1) },
            (_, i) => m.fromParts(places[i] ?? m.ZERO, turns[i] ?? unturned, sizes[i] ?? m.ONES),
        );
    }
}
