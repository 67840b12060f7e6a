// Growth for the typed arrays that hold a few numbers for each body.

type Numbers = Uint8Array | Int32Array | Float32Array | Float64Array;

/** The array itself if it has `length` entries, or else a copy that is at least twice as long. */
export function grown<T extends Numbers>(array: T, length: number): T {
    if (array.length >= length) return array;
    const Kind = array.constructor as new (length: number) => T;
    const copy = new Kind(Math.max(length, 2 * array.length));
    copy.set(array);
    return copy;
}
