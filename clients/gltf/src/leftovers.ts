// Names what a file has that bears on physics, and that no body or joint has taken up.
import type { Field, Warn } from "./field";
import { type Node, PHYSICS } from "./nodes";
import type { Body } from "./scene";

const READ = [PHYSICS, "KHR_implicit_shapes", "KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
/** These change only looks, or else the file has a plain copy of what they hold. */
const HARMLESS = /_(materials|texture|lights|xmp)(_|$)|draco|meshopt/;
const MAX_NAMED = 5;
const ROOM_REACH_M = 4000;
const DEFAULT_ROOM_TRIANGLES = 2_000_000;

/** Of `nodes`, those are named that show a mesh and are no part of anything solid. */
export function warnOfLeftovers(json: Field, nodes: Node[], bodies: Body[], warn: Warn): void {
    const extensions = [
        ...json.get("extensionsUsed").texts(),
        ...json.get("extensionsRequired").texts(),
    ];
    for (const name of extensions) {
        if (!READ.includes(name) && !HARMLESS.test(name)) warn(`the extension ${name} is not read`);
    }
    const animations = json
        .get("animations")
        .list()
        .map((a) => a.get("name").text("") || a.path);
    if (animations.length > 0) warn(`animations are left out: ${some(animations)}`);
    const scenes = json.get("scenes").list().length;
    if (scenes > 1)
        warn(`of its ${scenes} scenes, only scenes[${json.get("scene").count(0)}] is imported`);

    const ghosts = nodes.filter(
        (node) =>
            node.json.get("mesh").present &&
            ![...node.lineage(), ...node.children].some((near) => near.isPhysical),
    );
    if (ghosts.length > 0)
        warn(`meshes with no collider are left out: ${some(ghosts.map((node) => node.name))}`);

    const far = bodies.filter((body) => body.position?.some((x) => Math.abs(x) > ROOM_REACH_M));
    if (far.length > 0) {
        warn(
            `a room reaches ${ROOM_REACH_M} m each way, and these lie beyond: ${some(far.map((body) => body.name))}`,
        );
    }
    const shapes = bodies.flatMap((body) => body.shapes);
    const triangles = shapes.reduce((sum, shape) => sum + (shape.mesh?.indices.length ?? 0) / 3, 0);
    if (triangles > DEFAULT_ROOM_TRIANGLES) {
        warn(
            `it has ${triangles} triangles, and by default a room takes ${DEFAULT_ROOM_TRIANGLES}`,
        );
    }
}

function some(names: string[]): string {
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    return (
        names
            .slice(0, MAX_NAMED)
            .map((name) => `"${name}"`)
            .join(", ") + more
    );
}
