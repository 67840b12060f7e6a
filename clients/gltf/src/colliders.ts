// The shape of a collider, of a trigger, or of a mesh in a file that has no physics.
import type { Field, Warn } from "./field";
import { hullOf } from "./hull";
import { implicitShape } from "./implicit_shapes";
import * as m from "./math";
import { type Meshes, Surface } from "./meshes";
import { descend, type Node } from "./nodes";
import type { Shape } from "./scene";

export class Colliders {
    private readonly implicitShapes: Field[];

    constructor(
        json: Field,
        private readonly nodes: Node[],
        private readonly meshes: Meshes,
    ) {
        this.implicitShapes = json.get("extensions", "KHR_implicit_shapes", "shapes").list();
    }

    /** `map` goes from `node`, which has the geometry, to its body. */
    shapeOf(
        geometry: Field,
        node: Node,
        map: m.Affine,
        isDynamic: boolean,
        warn: Warn,
    ): Shape | undefined {
        const [shape, mesh, source] = [
            geometry.get("shape"),
            geometry.get("mesh"),
            geometry.get("node"),
        ];
        if (shape.present) {
            return implicitShape(shape.pick(this.implicitShapes, "shape"), map, isDynamic, warn);
        }
        const surface = new Surface();
        if (mesh.present) this.meshes.addMesh(surface, this.meshes.find(mesh), [map]);
        else if (source.present)
            this.addBranch(surface, source.pick(this.nodes, "node"), node, map);
        else geometry.fail("needs a shape, a node or a mesh");

        if (geometry.get("convexHull").flag()) return hullOf(surface.points, warn);
        if (!isDynamic) return meshOf(surface, warn);
        warn("the mesh of a dynamic body becomes its convex hull");
        return hullOf(surface.points, warn);
    }

    sceneryOf(node: Node, map: m.Affine, warn: Warn): Shape | undefined {
        const surface = new Surface();
        this.meshes.addNode(surface, node, map);
        return meshOf(surface, warn);
    }

    /** Adds the meshes of `root` and of the nodes below it, but for those of other bodies. */
    private addBranch(surface: Surface, root: Node, user: Node, map: m.Affine): void {
        const lineage = [...root.lineage()];
        // A node elsewhere in the scene lends its shape, and not its place.
        const way = lineage.includes(user)
            ? lineage.slice(0, lineage.indexOf(user))
            : root.inScene
              ? []
              : [root];
        const maps = new Map([
            [root, way.reduceRight((outer, node) => m.compose(outer, node.local), map)],
        ]);
        for (const node of descend([root], (child) => child.moves)) {
            const outer = node.parent && maps.get(node.parent);
            const own = maps.get(node) ?? m.compose(outer ?? map, node.local);
            maps.set(node, own);
            this.meshes.addNode(surface, node, own);
        }
    }
}

function meshOf({ points, indices }: Surface, warn: Warn): Shape | undefined {
    const corner = (i: number) => points[indices[i] ?? 0] ?? m.ZERO;
    for (let i = 0; i < indices.length; i += 3) {
        const [u, v] = [m.sub(corner(i + 1), corner(i)), m.sub(corner(i + 2), corner(i))];
        const hasArea = m.length(m.cross(u, v)) > m.ROUNDING * m.length(u) * m.length(v);
        if (hasArea) return { mesh: { vertices: points.flat(), indices } };
    }
    warn("it has no triangle with any area, and is left out");
    return undefined;
}
