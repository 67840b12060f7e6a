// The soak's scenes and bodies, for each of the three systems.
import type { BodyDef, Scene } from "../../clients/web/sdk/src/index";

export const SYSTEMS = ["rigid", "particles", "planar"] as const;
export type System = (typeof SYSTEMS)[number];

/** A rolling floor of 2,048 triangles. Those of one `variety` are the same, and so are shared. */
function terrain(variety: number) {
    const side = 33;
    const vertices: number[] = [];
    const indices: number[] = [];
    for (let at = 0; at < side * side; at++) {
        const [x, z] = [at % side, Math.floor(at / side)];
        vertices.push(x - 16, 0.1 * Math.sin(x + 2 * z + variety), z - 16);
        if (x > 0 && z > 0) indices.push(at, at - side, at - 1, at - 1, at - side, at - side - 1);
    }
    return { mesh: { vertices, indices } };
}

/** A body that falls and bounces. In a rigid room some are hulls, no two of them alike. */
export function debris(system: System, serial: number): BodyDef {
    const size = 0.2 + (serial % 100_003) * 1e-6;
    const hull = { points: [0, 0, 0, size, 0, 0, 0, size, 0, 0, 0, size] };
    const shape = {
        rigid: serial % 3 === 0 ? { hull } : { sphere: { radius: size } },
        particles: { sphere: { radius: size } },
        planar: { circle: { radius: size } },
    }[system];
    return {
        name: `debris-${serial}`,
        position: [(serial % 23) - 11, 1, 0],
        contactEvents: true,
        shapes: [{ ...shape, restitution: 0.5 }],
    };
}

/** Its fields are single words, so that its JSON is a scene file too. */
export function arena(system: System, variety = 0): Scene {
    const floor = system === "planar" ? { plane: {} } : terrain(variety);
    const bob = system === "planar" ? { circle: { radius: 0.3 } } : { sphere: { radius: 0.3 } };
    return {
        system,
        players: { grace: 2, leftovers: "remove" },
        bodies: [
            { name: "floor", motion: "static", shapes: [floor] },
            { name: "bob", position: [2, 6, 0], shapes: [bob] },
        ],
        joints: [{ a: "bob", rod: { anchor: [0, 6, 0] } }],
    };
}
