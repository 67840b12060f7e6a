// The part of Orrery's scene format that an import uses (see proto/orrery/v1), and its text.
import * as m from "./math";

export interface Scene {
    layers: string[];
    materials: Material[];
    bodies: Body[];
    joints: Joint[];
}

export interface Grip {
    friction: number;
    static_friction: number;
    restitution: number;
}

export interface Material extends Grip {
    name: string;
    friction_combine: string;
    restitution_combine: string;
}

export interface Pose {
    position?: m.Vec3;
    rotation?: m.Quat;
}

export interface Motion {
    motion: "static" | "kinematic" | "dynamic";
    velocity?: m.Vec3;
    angular_velocity?: m.Vec3;
    mass?: number;
    centre_of_mass?: m.Vec3;
    inertia?: number[];
    gravity_scale?: number;
    locks?: { linear?: string; angular?: string };
}

export interface Body extends Pose, Motion {
    name: string;
    colour?: string;
    shapes: Shape[];
}

export interface Round {
    radius: number;
    half_height: number;
}

export interface Filter {
    layers?: string[];
    ignores?: string[];
}

/** It has one geometry. */
export interface Shape extends Pose, Partial<Grip> {
    name?: string;
    material?: string;
    sensor?: true;
    filter?: Filter;
    sphere?: { radius: number };
    ellipsoid?: { radii: m.Vec3 };
    box?: { half_extents: m.Vec3 };
    capsule?: Round;
    cylinder?: Round;
    cone?: Round;
    plane?: Record<string, never>;
    hull?: { points: number[] };
    mesh?: { vertices: number[]; indices: number[] };
}

export interface Limit {
    min?: number;
    max?: number;
    stiffness?: number;
    damping?: number;
}

export interface Spring {
    stiffness: number;
    damping: number;
    target: number;
    speed: number;
    max_force?: number;
    per_mass?: true;
}

export interface Freedom {
    limit?: Limit;
    spring?: Spring;
}

export interface SixDof extends Partial<Record<`${"" | "about_"}${"x" | "y" | "z"}`, Freedom>> {
    anchor: m.Vec3;
    rotation?: m.Quat;
    anchor_a: m.Vec3;
    rotation_a: m.Quat;
    distance?: Limit;
    cone?: Limit;
}

/** It has one member. */
export interface JointKind {
    fixed?: { anchor: m.Vec3 };
    ball?: { anchor: m.Vec3; axis?: m.Vec3; cone?: number; twist?: Limit };
    hinge?: Freedom & { anchor: m.Vec3; axis: m.Vec3 };
    slider?: Freedom & { axis: m.Vec3 };
    six_dof?: SixDof;
}

export interface Joint extends JointKind {
    name: string;
    a: string;
    b?: string;
    collide?: true;
}

/** Anything smaller is what is left of a zero after a few rotations in double precision. */
const NOISE = 1e-12;
const MAX_NAME_BYTES = 255;

/** Leaves out what is the default. */
export function unlessZero(v: m.Vec3): m.Vec3 | undefined {
    return m.length(v) > NOISE ? v : undefined;
}

export function poseOf(frame: m.Affine): Pose {
    const rotation = m.toQuat(frame.basis);
    const isTurned = unlessZero([rotation[0], rotation[1], rotation[2]]);
    return { position: unlessZero(frame.origin), rotation: isTurned && rotation };
}

/** Hands out names that the server accepts, each once. */
export class Names {
    private readonly copies = new Map<string, number>();

    constructor(private readonly maxBytes = MAX_NAME_BYTES) {}

    claim(wanted: string): string {
        // The way through UTF-8 replaces a lone surrogate.
        const bytes = Buffer.from(wanted.replace(/\p{Cc}/gu, " ") || "unnamed");
        const cut = (size: number) =>
            new TextDecoder().decode(bytes.subarray(0, size), { stream: true });
        const first = cut(this.maxBytes);
        let name = first;
        while (this.copies.has(name)) {
            const copy = (this.copies.get(first) ?? 0) + 1;
            this.copies.set(first, copy);
            name = `${cut(this.maxBytes - `-${copy}`.length)}-${copy}`;
        }
        this.copies.set(name, 1);
        return name;
    }
}

/** The shortest decimal that is the same in single precision, which glTF and the engine both use. */
function shorten(value: number): number {
    if (Number.isInteger(value)) return value;
    if (Math.abs(value) < NOISE) return 0;
    const single = Math.fround(value);
    for (let digits = 7; ; digits++) {
        const decimal = Number(single.toPrecision(digits));
        if (Math.fround(decimal) === single || digits === 9) return decimal;
    }
}

/** JSON, with a line for each material, body and joint. */
export function* printScene(scene: Scene): Generator<string> {
    const print = (item: unknown) =>
        JSON.stringify(item, (_, value: unknown) =>
            typeof value === "number" ? shorten(value) : value,
        );
    const lists = (Object.entries(scene) as [string, unknown[]][]).filter(
        ([, list]) => list.length > 0,
    );
    yield "{\n";
    for (const [i, [key, list]] of lists.entries()) {
        yield `  "${key}": [\n`;
        for (const [j, item] of list.entries())
            yield `    ${print(item)}${j + 1 < list.length ? "," : ""}\n`;
        yield `  ]${i + 1 < lists.length ? "," : ""}\n`;
    }
    yield "}\n";
}
