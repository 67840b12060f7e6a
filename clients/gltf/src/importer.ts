// Walks a glTF scene, and gathers its nodes into bodies and joints.
import { Accessors } from "./accessors";
import { Colliders } from "./colliders";
import type { Container } from "./container";
import { BadFile, type Field, type Warn } from "./field";
import { readFreedoms } from "./freedoms";
import { fitJoint } from "./joints";
import { Layers } from "./layers";
import { warnOfLeftovers } from "./leftovers";
import { Materials } from "./materials";
import * as m from "./math";
import { Meshes } from "./meshes";
import { readMotion } from "./motion";
import { descend, type Node, PHYSICS, readNodes } from "./nodes";
import { type Body, type Joint, Names, poseOf, type Scene, type Shape } from "./scene";

/** For a dynamic body that has neither a mass nor a collider to weigh. */
const DEFAULT_MASS_KG = 1;

export async function importScene(container: Container, warn: Warn): Promise<Scene> {
    const meshes = new Meshes(container.json, await Accessors.decode(container), warn);
    return new Importer(container.json, meshes, warn).run();
}

const isScaledAway = (node: Node) => node.world.basis.every((column) => m.length(column) === 0);

/** The compound trigger that a trigger is a part of, or else itself. */
function wholeTrigger(node: Node): Node {
    const lists = (above: Node) => above.physics.get("trigger", "nodes").list();
    const whole = [...node.lineage()]
        .slice(1)
        .find((above) => lists(above).some((i) => i.count() === node.index));
    return whole ? wholeTrigger(whole) : node;
}

class Importer {
    private readonly nodes: Node[];
    private readonly colliders: Colliders;
    private readonly materials: Materials;
    private readonly layers: Layers;
    private readonly jointTable: Field[];
    private readonly bodies = new Map<Node, { body: Body; shapeNames: Names }>();
    private readonly bodyNames = new Names();
    private readonly jointNames = new Names();

    constructor(
        private readonly json: Field,
        private readonly meshes: Meshes,
        private readonly warn: Warn,
    ) {
        const tables = json.get("extensions", PHYSICS);
        this.nodes = readNodes(json);
        this.colliders = new Colliders(json, this.nodes, meshes);
        this.materials = new Materials(tables.get("physicsMaterials").list(), warn);
        this.layers = new Layers(tables.get("collisionFilters").list(), warn);
        this.jointTable = tables.get("physicsJoints").list();
    }

    run(): Scene {
        const shown = this.nodes.filter((node) => node.inScene);
        const hasPhysics = shown.some((node) => node.isPhysical);
        for (const node of shown) {
            if (hasPhysics) this.addPhysics(node);
            else this.addScenery(node);
        }
        const joints = shown.flatMap(
            (node) => (node.physics.get("joint").present && this.jointOf(node)) || [],
        );
        const bodies = [...this.bodies].map(([node, { body }]) => this.finish(node, body));
        if (bodies.length === 0)
            throw new BadFile("its scene has no collider and no triangle to import");
        warnOfLeftovers(this.json, hasPhysics ? shown : [], bodies, this.warn);
        return { layers: this.layers.list, materials: this.materials.list, bodies, joints };
    }

    private warnAt(node: Node): Warn {
        return (message) => {
            this.warn(`${node.label}: ${message}`);
        };
    }

    /** The body that `node` is the origin of. */
    private bodyAt(node: Node) {
        const known = this.bodies.get(node);
        if (known) return known;
        const body: Body = {
            name: this.bodyNames.claim(node.name),
            ...poseOf(node.frame),
            ...readMotion(node, this.warnAt(node)),
            colour: undefined,
            shapes: [],
        };
        const entry = { body, shapeNames: new Names() };
        this.bodies.set(node, entry);
        return entry;
    }

    private addShape(owner: Node, node: Node, shape: Shape): void {
        const { body, shapeNames } = this.bodyAt(owner);
        body.shapes.push({ name: shapeNames.claim(node.name), ...shape });
    }

    private addScenery(node: Node): void {
        if (!node.json.get("mesh").present || isScaledAway(node)) return;
        const shape = this.colliders.sceneryOf(
            node,
            m.within(node.frame, node.world),
            this.warnAt(node),
        );
        if (shape) this.addShape(node, node, shape);
    }

    private addPhysics(node: Node): void {
        if (!node.physics.present || isScaledAway(node)) return;
        const mover = [...node.lineage()].find((above) => above.moves);
        const isDynamic = mover !== undefined && this.bodyAt(mover).body.motion === "dynamic";
        const add = (source: Field, owner: Node, more: Shape) => {
            const map = m.within(owner.frame, node.world);
            // Earlier drafts of the extension have no `geometry` round its members.
            const geometry = source.get("geometry").present ? source.get("geometry") : source;
            const shape = this.colliders.shapeOf(geometry, node, map, isDynamic, this.warnAt(node));
            if (shape) this.addShape(owner, node, { ...more, ...shape });
        };

        const collider = node.physics.get("collider");
        if (collider.present) {
            const filter = this.layers.use(collider.get("collisionFilter"));
            add(collider, mover ?? node, {
                filter,
                ...this.materials.use(collider.get("physicsMaterial")),
            });
        }
        const trigger = node.physics.get("trigger");
        if (trigger.present && (trigger.get("geometry").present || !trigger.get("nodes").present)) {
            const whole = wholeTrigger(node);
            const filter =
                this.layers.use(trigger.get("collisionFilter")) ??
                this.layers.use(whole.physics.get("trigger", "collisionFilter"));
            add(trigger, mover ?? whole, { sensor: true, filter });
        }
    }

    /** The origin of the body that `node` belongs to. None does if it belongs to the world. */
    private ownerOf(node: Node): Node | undefined {
        const owners = [...node.lineage()].filter((above) => this.bodies.has(above));
        return owners.find((owner) => owner.moves) ?? owners[0];
    }

    private jointOf(node: Node): Joint | undefined {
        const source = node.physics.get("joint");
        const warn = this.warnAt(node);
        const connected = source.get("connectedNode").pick(this.nodes, "node");
        const freedoms = readFreedoms(source.get("joint").pick(this.jointTable, "joint"), warn);
        const [a, b] = [this.ownerOf(connected), this.ownerOf(node)];
        const isDynamic = (owner?: Node) => owner && this.bodyAt(owner).body.motion === "dynamic";
        const isLost = !a && [...connected.lineage()].some((above) => above.moves);
        if (isLost || a === b || !(isDynamic(a) || isDynamic(b))) {
            warn(
                "its joint does not join a dynamic body to anything else in the scene, and is left out",
            );
            return undefined;
        }
        // Only `b` can be the world, so a static body with no shape stands in for it as `a`.
        const ends = { a: this.bodyAt(a ?? connected).body.name, b: b && this.bodyAt(b).body.name };
        // Blender gives every joint's node the same name.
        const isNamed = !node.name.startsWith("jointSpace");
        return {
            name: this.jointNames.claim(isNamed ? node.name : `${ends.b ?? "world"}/${ends.a}`),
            ...ends,
            collide: source.get("enableCollision").flag() || undefined,
            ...fitJoint(freedoms, node, connected, warn),
        };
    }

    private finish(node: Node, body: Body): Body {
        for (const part of descend([node], (child) => this.bodies.has(child))) {
            body.colour ??= this.meshes.colour(part);
        }
        if (body.motion === "dynamic" && body.shapes.every((shape) => shape.sensor)) {
            body.mass ??= DEFAULT_MASS_KG;
        }
        return body;
    }
}
