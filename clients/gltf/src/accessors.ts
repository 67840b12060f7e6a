// The file's arrays of numbers. glTF Transform decodes them, once their extents have been checked.
import { Accessor, type GLTF, Logger, NodeIO } from "@gltf-transform/core";
import type { Container } from "./container";
import type { Field } from "./field";

const TYPES = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"] as const;
const COMPONENT_TYPES = [5120, 5121, 5122, 5123, 5125, 5126] as const;
const INDEX_TYPES = [5121, 5123, 5125] as const;

/** An accessor with no buffer view costs the file nothing, so its length says nothing of this. */
const MAX_DECODED_BYTES = 2 ** 31;

export class Accessors {
    private constructor(private readonly decoded: Accessor[]) {}

    static async decode({ json, buffers }: Container): Promise<Accessors> {
        const bufferViews = json
            .get("bufferViews")
            .list()
            .map((view) => readView(view, buffers));
        const accessors = json
            .get("accessors")
            .list()
            .map((a) => readAccessor(a, bufferViews));
        const bytes = accessors.reduce((sum, a) => sum + a.count * elementBytes(a), 0);
        if (bytes > MAX_DECODED_BYTES) json.get("accessors").fail("they hold more than 2 GiB");

        const document = await new NodeIO()
            .setLogger(new Logger(Logger.Verbosity.SILENT))
            .readJSON({
                json: {
                    asset: { version: "2.0" },
                    buffers: buffers.map((buffer, i) => ({
                        uri: `${i}`,
                        byteLength: buffer.length,
                    })),
                    bufferViews,
                    accessors,
                },
                resources: Object.fromEntries(
                    buffers.map((buffer, i) => [i, new Uint8Array(buffer)]),
                ),
            });
        return new Accessors(document.getRoot().listAccessors());
    }

    /** The elements of the accessor that `index` names. `T` has as many numbers as `type`. */
    elements<T extends number[]>(index: Field, type: "VEC3" | "VEC4", blank: T): T[] {
        const accessor = this.find(index, type);
        return Array.from({ length: accessor.getCount() }, (_, i) => {
            const element = accessor.getElement(i, [...blank] as T);
            if (!element.every(Number.isFinite)) index.fail(`element ${i} is not finite`);
            return element;
        });
    }

    scalars(index: Field): number[] {
        const accessor = this.find(index, "SCALAR");
        return Array.from({ length: accessor.getCount() }, (_, i) => accessor.getScalar(i));
    }

    private find(index: Field, type: GLTF.AccessorType): Accessor {
        const accessor = index.pick(this.decoded, "accessor");
        if (accessor.getType() !== type) {
            index.fail(`its accessor must be of type ${type}, got ${accessor.getType()}`);
        }
        return accessor;
    }
}

function elementBytes({ type, componentType }: Pick<GLTF.IAccessor, "type" | "componentType">) {
    return Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
}

function readView(view: Field, buffers: Buffer[]): GLTF.IBufferView {
    const size = view.get("buffer").pick(buffers, "buffer").length;
    const byteOffset = view.get("byteOffset").count(0);
    const byteLength = view.get("byteLength").count();
    if (byteOffset + byteLength > size) {
        view.fail(`ends at byte ${byteOffset + byteLength} of a buffer that has ${size}`);
    }
    const byteStride = view.get("byteStride").count(0) || undefined;
    return { buffer: view.get("buffer").count(), byteOffset, byteLength, byteStride };
}

function readAccessor(accessor: Field, views: GLTF.IBufferView[]): GLTF.IAccessor {
    const locate = (part: Field, count: number, bytesEach: number) => {
        const view = part.get("bufferView").pick(views, "buffer view");
        const byteOffset = part.get("byteOffset").count(0);
        const end = byteOffset + (count - 1) * (view.byteStride ?? bytesEach) + bytesEach;
        if (end > view.byteLength) {
            part.fail(`ends at byte ${end} of a buffer view that has ${view.byteLength}`);
        }
        return { bufferView: part.get("bufferView").count(), byteOffset };
    };
    const result: GLTF.IAccessor = {
        type: accessor.get("type").oneOf(TYPES),
        componentType: accessor.get("componentType").oneOf(COMPONENT_TYPES),
        count: accessor.get("count").count(),
        normalized: accessor.get("normalized").flag(),
    };
    if (accessor.get("bufferView").present) {
        Object.assign(result, locate(accessor, result.count, elementBytes(result)));
    }
    const sparse = accessor.get("sparse");
    if (sparse.present) {
        const count = sparse.get("count").count();
        const componentType = sparse.get("indices", "componentType").oneOf(INDEX_TYPES);
        const indexBytes = Accessor.getComponentSize(componentType);
        result.sparse = {
            count,
            indices: { componentType, ...locate(sparse.get("indices"), count, indexBytes) },
            values: locate(sparse.get("values"), count, elementBytes(result)),
        };
    }
    return result;
}
