// Arithmetic on vectors of three, for the one body that is predicted.

export type Vector = readonly [x: number, y: number, z: number];

export const ZERO: Vector = [0, 0, 0];

/** `a + times b`. */
export function add(a: Vector, b: Vector, times = 1): Vector {
    return [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];
}

export const subtract = (a: Vector, b: Vector): Vector => add(a, b, -1);
export const scale = (a: Vector, times: number): Vector => add(ZERO, a, times);
export const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vector): number => Math.sqrt(dot(a, a));

/** Zero stays zero. */
export const unit = (a: Vector): Vector => (length(a) > 0 ? scale(a, 1 / length(a)) : ZERO);

/** `a` less its part along a unit vector. */
export const across = (a: Vector, axis: Vector): Vector => add(a, axis, -dot(a, axis));

export function shorten(a: Vector, most: number): Vector {
    return length(a) > most ? scale(a, most / length(a)) : a;
}
