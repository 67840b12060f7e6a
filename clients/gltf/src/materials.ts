// Physics materials.
import type { Field, Warn } from "./field";
import { type Grip, type Material, Names, type Shape } from "./scene";

const COMBINES = ["average", "minimum", "maximum", "multiply"] as const;
const MAX_NAME_BYTES = 63;
/** A room holds 256. That leaves room for its library, and for one of each 25 pairs of modes. */
const MAX_MATERIALS = 160;

export class Materials {
    /** Those that are used. */
    readonly list: Material[] = [];
    private readonly names = new Names(MAX_NAME_BYTES);

    constructor(
        private readonly table: Field[],
        private readonly warn: Warn,
    ) {}

    /** What a shape must say to be made of the material that `index` names, if it names one. */
    use(index: Field): Shape {
        if (!index.present) return {};
        const source = index.pick(this.table, "physics material");
        const combine = (key: string) =>
            source.get(key).present ? source.get(key).oneOf(COMBINES) : "no_preference";
        const modes = {
            friction_combine: combine("frictionCombine"),
            restitution_combine: combine("restitutionCombine"),
        };
        const grip = this.readGrip(source);
        const having = (values: object) =>
            this.list.find((material) =>
                Object.entries(values).every(
                    ([key, value]) => material[key as keyof Material] === value,
                ),
            );
        const same = having({ ...modes, ...grip });
        if (same) return { material: same.name };
        const similar = this.list.length >= MAX_MATERIALS && having(modes);
        if (similar) return { material: similar.name, ...grip };

        // The prefix keeps a material called "ice" from changing the library's.
        const name = this.names.claim(`gltf-${source.get("name").text("") || index.count()}`);
        this.list.push({ name, ...grip, ...modes });
        return { material: name };
    }

    private readGrip(source: Field): Grip {
        const restitution = source.get("restitution").nonNegative(0);
        if (restitution > 1) this.warn(`${source.path}: its restitution is lowered to 1`);
        return {
            friction: source.get("dynamicFriction").nonNegative(0.6),
            static_friction: source.get("staticFriction").nonNegative(0.6),
            restitution: Math.min(restitution, 1),
        };
    }
}
