// Between the schema's lists of numbers and three's vectors.
import type { ShapeDef } from "@orrery/client";
import { Matrix4, Quaternion, Vector3 } from "three";

export const X = new Vector3(1, 0, 0);
export const Y = new Vector3(0, 1, 0);
export const Z = new Vector3(0, 0, 1);

export function vectorOf(numbers: readonly number[] = []): Vector3 {
    return new Vector3(numbers[0] ?? 0, numbers[1] ?? 0, numbers[2] ?? 0);
}

export function rotationOf(numbers: readonly number[] = []): Quaternion {
    return numbers.length === 4
        ? new Quaternion().fromArray(numbers).normalize()
        : new Quaternion();
}

export function placeOf(thing: Pick<ShapeDef, "position" | "rotation">): Matrix4 {
    return new Matrix4()
        .makeRotationFromQuaternion(rotationOf(thing.rotation))
        .setPosition(vectorOf(thing.position));
}

export function listOf(vector: Vector3): [number, number, number] {
    return [vector.x, vector.y, vector.z];
}

export function median(numbers: number[]): number | undefined {
    return numbers.sort((a, b) => a - b)[numbers.length >> 1];
}
