// Collision filters: each of glTF's systems is a layer.
//
// No filter ignores the layer "default". Blender gives every collider a list of the systems that it
// collides with, and what is spawned in the room later must not fall through such a level.
import type { Field, Warn } from "./field";
import { type Filter, Names } from "./scene";

const DEFAULT = "default";
const MAX_LAYERS = 31;
const MAX_NAME_BYTES = 63;

export class Layers {
    /** By system. */
    private readonly layers = new Map<string, string>();

    constructor(
        private readonly table: Field[],
        warn: Warn,
    ) {
        const systems = new Set(table.flatMap((filter) => filter.get("collisionSystems").texts()));
        const ignored = new Set(table.flatMap((filter) => ignoredBy(filter, [...systems])));
        const names = new Names(MAX_NAME_BYTES);
        names.claim(DEFAULT);
        // A system that nothing ignores loses only its name if there is no layer left for it.
        for (const system of new Set([...ignored, ...systems])) {
            if (this.layers.size < MAX_LAYERS) {
                this.layers.set(system, names.claim(system));
            } else if (ignored.has(system)) {
                warn(
                    `collision system "${system}" is beyond a room's ${MAX_LAYERS} layers, so nothing ignores it`,
                );
            }
        }
    }

    get list(): string[] {
        return [...this.layers.values()];
    }

    use(index: Field): Filter | undefined {
        if (!index.present) return undefined;
        const filter = index.pick(this.table, "collision filter");
        const toLayers = (systems: string[]) =>
            systems.length > 0
                ? [...new Set(systems.map((s) => this.layers.get(s) ?? DEFAULT))]
                : undefined;
        return {
            layers: toLayers(filter.get("collisionSystems").texts()),
            ignores: toLayers(ignoredBy(filter, [...this.layers.keys()])),
        };
    }
}

function ignoredBy(filter: Field, systems: string[]): string[] {
    const only = filter.get("collideWithSystems");
    const wanted = new Set(only.present ? only.texts() : systems);
    const unwanted = new Set(filter.get("notCollideWithSystems").texts());
    return systems.filter((system) => !wanted.has(system) || unwanted.has(system));
}
