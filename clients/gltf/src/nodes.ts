// The tree of nodes, and where each stands in the world.
import type { Field } from "./field";
import * as m from "./math";

export const PHYSICS = "KHR_physics_rigid_bodies";

export class Node {
    readonly name: string;
    /** For messages. */
    readonly label: string;
    readonly physics: Field;
    readonly local: m.Affine;
    parent: Node | undefined;
    children: Node[] = [];
    world = m.IDENTITY;
    /** -1 for each axis that its own scale and those above it have reversed, and otherwise 1. */
    signs: m.Vec3;
    inScene = false;

    constructor(
        readonly json: Field,
        readonly index: number,
    ) {
        const name = json.get("name").text("");
        this.name = name || `node-${index}`;
        this.label = name ? `${json.path} "${name}"` : json.path;
        this.physics = json.get("extensions", PHYSICS);
        const size = json.get("scale").vector(m.ONES);
        if (json.get("matrix").present) {
            const numbers = json.get("matrix").numbers(16);
            const column = (i: number) => numbers.slice(4 * i, 4 * i + 3) as m.Vec3;
            this.local = { basis: m.perAxis(column), origin: column(3) };
            this.signs = m.determinant(this.local.basis) < 0 ? [-1, 1, 1] : m.ONES;
        } else {
            const translation = json.get("translation").vector(m.ZERO);
            this.local = m.fromParts(translation, json.get("rotation").rotation(), size);
            this.signs = m.perAxis((i) => (size[i] < 0 ? -1 : 1));
        }
    }

    /** Its pose in the world, with no scale, shear or mirroring. */
    get frame(): m.Affine {
        const basis = m.orthonormalise(m.scaleColumns(this.world.basis, this.signs));
        return { basis, origin: this.world.origin };
    }

    /** As `signs`, for turns about the axes: a mirror reverses those that it leaves in place. */
    get turnSigns(): m.Vec3 {
        return m.scale(this.signs, this.signs[0] * this.signs[1] * this.signs[2]);
    }

    get moves(): boolean {
        return this.physics.get("motion").present;
    }

    get isPhysical(): boolean {
        return ["motion", "collider", "trigger"].some((key) => this.physics.get(key).present);
    }

    /** Itself, then its parent, and so on. */
    *lineage(): Generator<Node> {
        yield this;
        for (let node = this.parent; node; node = node.parent) yield node;
    }
}

/** `roots` and all below them, each before its children, but for the branches that are pruned. */
export function descend(roots: Node[], isPruned: (child: Node) => boolean = () => false): Node[] {
    const found: Node[] = [];
    const waiting = [...roots].reverse();
    for (let node = waiting.pop(); node; node = waiting.pop()) {
        found.push(node);
        for (const child of [...node.children].reverse()) if (!isPruned(child)) waiting.push(child);
    }
    return found;
}

/** Every node of the file, by its index. */
export function readNodes(json: Field): Node[] {
    const nodes = json
        .get("nodes")
        .list()
        .map((node, index) => new Node(node, index));
    for (const node of nodes) {
        node.children = node.json
            .get("children")
            .list()
            .map((index) => {
                const child = index.pick(nodes, "node");
                if (child.parent)
                    index.fail(`${child.label} is a child of ${child.parent.label} already`);
                child.parent = node;
                return child;
            });
    }
    const roots = nodes.filter((node) => !node.parent);
    const reached = new Set(descend(roots));
    nodes.find((node) => !reached.has(node))?.json.fail("the nodes above it form a loop");
    for (const node of reached) {
        node.world = m.compose(node.parent?.world ?? m.IDENTITY, node.local);
        node.signs = m.times(node.signs, node.parent?.signs ?? m.ONES);
        if (
            ![...node.world.basis, node.world.origin].flat().map(Math.fround).every(Number.isFinite)
        ) {
            node.json.fail("its scale or its position in the world is too large");
        }
    }
    for (const node of descend(sceneRoots(json, nodes) ?? roots)) node.inScene = true;
    return nodes;
}

function sceneRoots(json: Field, nodes: Node[]): Node[] | undefined {
    const scenes = json.get("scenes").list();
    const scene = json.get("scene").present ? json.get("scene").pick(scenes, "scene") : scenes[0];
    return scene
        ?.get("nodes")
        .list()
        .map((index) => index.pick(nodes, "node"));
}
