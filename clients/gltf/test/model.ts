// Builds glTF files for the tests.
import type { Quat, Vec3 } from "../src/math";
import { Imported, scratchFile } from "./programs";

const COMPONENT_TYPES: Record<string, number> = {
    Int8Array: 5120,
    Uint8Array: 5121,
    Int16Array: 5122,
    Uint16Array: 5123,
    Float32Array: 5126,
};
const WIDTHS = { SCALAR: 1, VEC3: 3, VEC4: 4 };
type Numbers = Int8Array | Uint8Array | Int16Array | Uint16Array | Float32Array;

/** A cube of side 1 about the origin, wound anticlockwise from outside. */
export const CUBE = {
    points: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [
        (i & 1) - 0.5,
        ((i >> 1) & 1) - 0.5,
        (i >> 2) - 0.5,
    ]),
    indices: [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ].flatMap(([a = 0, b = 0, c = 0, d = 0]) => [a, b, c, a, c, d]),
};

export function about(axis: Vec3, angle: number): Quat {
    const sine = Math.sin(angle / 2) / Math.hypot(...axis);
    return [axis[0] * sine, axis[1] * sine, axis[2] * sine, Math.cos(angle / 2)];
}

export class Model {
    readonly physics = {
        physicsMaterials: [] as object[],
        collisionFilters: [] as object[],
        physicsJoints: [] as object[],
    };
    readonly nodes: object[] = [];
    readonly meshes: object[] = [];
    readonly accessors: object[] = [];
    /** More members of the file, or replacements. */
    more: object = {};
    private readonly shapes: object[] = [];
    private readonly bufferViews: object[] = [];
    private bytes = Buffer.alloc(0);

    view(numbers: Numbers, more = {}): number {
        const padding = Buffer.alloc(-numbers.byteLength & 3);
        const view = { buffer: 0, byteOffset: this.bytes.length, byteLength: numbers.byteLength };
        this.bytes = Buffer.concat([this.bytes, Buffer.from(numbers.buffer), padding]);
        return this.bufferViews.push({ ...view, ...more }) - 1;
    }

    accessor(numbers: Numbers, type: keyof typeof WIDTHS, more = {}): number {
        const componentType = COMPONENT_TYPES[numbers.constructor.name];
        const count = numbers.length / WIDTHS[type];
        return (
            this.accessors.push({
                bufferView: this.view(numbers),
                componentType,
                type,
                count,
                ...more,
            }) - 1
        );
    }

    /** `points` may be an accessor. */
    mesh(points: number[] | number, indices?: number[], more = {}): number {
        const primitive = {
            attributes: {
                POSITION: Array.isArray(points)
                    ? this.accessor(new Float32Array(points), "VEC3")
                    : points,
            },
            indices: indices && this.accessor(new Uint16Array(indices), "SCALAR"),
        };
        return this.meshes.push({ primitives: [{ ...primitive, ...more }] }) - 1;
    }

    cube(more = {}): number {
        return this.mesh(CUBE.points, CUBE.indices, more);
    }

    /** A collider or a trigger with an implicit shape. */
    solid(type: string, sizes = {}, more = {}): object {
        return { geometry: { shape: this.shapes.push({ type, [type]: sizes }) - 1 }, ...more };
    }

    node(name: string, members = {}, physics?: object): number {
        return (
            this.nodes.push({
                name,
                extensions: physics && { KHR_physics_rigid_bodies: physics },
                ...members,
            }) - 1
        );
    }

    get binary(): Buffer {
        return this.bytes;
    }

    /** With null, the buffer has no URI. With no `scenes`, every node is in the scene. */
    text(
        uri:
            string | null = `data:application/octet-stream;base64,${this.bytes.toString("base64")}`,
    ): string {
        const { nodes, meshes, accessors, bufferViews, shapes, physics } = this;
        return JSON.stringify({
            asset: { version: "2.0" },
            extensions: { KHR_implicit_shapes: { shapes }, KHR_physics_rigid_bodies: physics },
            buffers:
                this.bytes.length > 0
                    ? [{ uri: uri ?? undefined, byteLength: this.bytes.length }]
                    : [],
            ...{ nodes, meshes, accessors, bufferViews },
            ...this.more,
        });
    }

    glb(): Buffer {
        const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
        const chunk = (type: string, data: Buffer) => [words(data.length), Buffer.from(type), data];
        const text = this.text(null);
        const json = Buffer.from(text + " ".repeat(-Buffer.byteLength(text) & 3));
        const chunks = Buffer.concat([...chunk("JSON", json), ...chunk("BIN\0", this.bytes)]);
        return Buffer.concat([Buffer.from("glTF"), words(2, 12 + chunks.length), chunks]);
    }

    import(): Imported {
        return new Imported(scratchFile("model.gltf", this.text()));
    }
}
