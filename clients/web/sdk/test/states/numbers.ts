// Seeded random numbers, and comparisons within a tolerance.
import assert from "node:assert/strict";

/** From 0 up to 1, by Park and Miller's generator. */
export function seeded(seed: number): () => number {
    let state = 1 + ((seed * 2654435761 + 12345) % 2147483646);
    return () => ((state = (state * 48271) % 2147483647) - 1) / 2147483646;
}

export function assertNear(
    actual: number | ArrayLike<number>,
    expected: number | number[],
    tolerance: number,
    place = "",
): void {
    const found = typeof actual === "number" ? [actual] : Array.from(actual);
    const wanted = [expected].flat();
    const isNear = wanted.every((each, i) => Math.abs((found[i] ?? NaN) - each) <= tolerance);
    if (isNear && found.length === wanted.length) return;
    assert.fail(`${found.join(" ")} is not within ${tolerance} of ${wanted.join(" ")} ${place}`);
}
