// Vectors, rotations and affine maps. A matrix is its three columns.

export type Axis = 0 | 1 | 2;
export type Triple<T> = [T, T, T];
export type Vec3 = Triple<number>;
export type Mat3 = Triple<Vec3>;
export type Quat = [number, number, number, number];

export interface Affine {
    basis: Mat3;
    origin: Vec3;
}

export const AXES: Triple<Axis> = [0, 1, 2];
export const ZERO: Vec3 = [0, 0, 0];
export const ONES: Vec3 = [1, 1, 1];
export const UNIT: Mat3 = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
];
export const IDENTITY: Affine = { basis: UNIT, origin: ZERO };

/** Relative differences under this are the rounding of an exporter's floats. */
export const ROUNDING = 1e-5;

export const perAxis = <T>(make: (axis: Axis) => T): Triple<T> => [make(0), make(1), make(2)];
export const after = (axis: Axis, steps: number): Axis => ((axis + steps) % 3) as Axis;

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const sub = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (v: Vec3, by: number): Vec3 => [v[0] * by, v[1] * by, v[2] * by];
export const times = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (v: Vec3): number => Math.sqrt(dot(v, v));
export const normalise = (v: Vec3): Vec3 => scale(v, 1 / length(v));
export const cross = (a: Vec3, b: Vec3): Vec3 => [
    a[1] * b[2] - a[2] * b[1],
    a[2] * b[0] - a[0] * b[2],
    a[0] * b[1] - a[1] * b[0],
];

export const apply = (m: Mat3, v: Vec3): Vec3 =>
    add(add(scale(m[0], v[0]), scale(m[1], v[1])), scale(m[2], v[2]));
export const multiply = (a: Mat3, b: Mat3): Mat3 => perAxis((i) => apply(a, b[i]));
export const transpose = (m: Mat3): Mat3 => perAxis((i) => perAxis((j) => m[j][i]));
export const scaleColumns = (m: Mat3, by: Vec3): Mat3 => perAxis((i) => scale(m[i], by[i]));
export const determinant = (m: Mat3): number => dot(m[0], cross(m[1], m[2]));

export const place = (map: Affine, point: Vec3): Vec3 => add(apply(map.basis, point), map.origin);

export function compose(outer: Affine, inner: Affine): Affine {
    return { basis: multiply(outer.basis, inner.basis), origin: place(outer, inner.origin) };
}

/** `map` as seen from `frame`, which must be rigid. */
export function within(frame: Affine, map: Affine): Affine {
    const back = transpose(frame.basis);
    return { basis: multiply(back, map.basis), origin: apply(back, sub(map.origin, frame.origin)) };
}

export function fromParts(translation: Vec3, rotation: Quat, size: Vec3): Affine {
    return { basis: scaleColumns(toMatrix(rotation), size), origin: translation };
}

/** `q` need not have length 1. */
export function toMatrix(q: Quat): Mat3 {
    const [x, y, z, w] = q;
    const s = 2 / (x * x + y * y + z * z + w * w);
    return [
        [1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
        [s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)],
        [s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)],
    ];
}

/** The quaternion of a rotation, with w >= 0. */
export function toQuat([x, y, z]: Mat3): Quat {
    // Each row is the answer times one of its own parts, and the longest is the most exact.
    const rows: Quat[] = [
        [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
        [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
    ];
    const best = greatest(rows, (row) => Math.hypot(...row));
    const size = Math.hypot(...best) * (best[3] < 0 ? -1 : 1);
    return best.map((part) => part / size) as Quat;
}

/** The first of `items`, which must not be empty, with the greatest measure. */
export function greatest<T>(items: readonly T[], measure: (item: T) => number): T {
    return items.reduce((best, item) => (measure(item) > measure(best) ? item : best));
}

/** A rotation with the y axis of `m`, and a z as near as can be to its z. `m` may be singular. */
export function orthonormalise(m: Mat3): Mat3 {
    const y = normalise([m[1], cross(m[2], m[0])].find((v) => length(v) > 0) ?? UNIT[1]);
    const across = (v: Vec3) => sub(v, scale(y, dot(v, y)));
    const z = [m[2], cross(m[0], y)].find((v) => length(across(v)) > ROUNDING * length(v));
    const unitZ = normalise(across(z ?? greatest(UNIT, (v) => length(across(v)))));
    return [cross(y, unitZ), y, unitZ];
}

function arePerpendicular(a: Vec3, b: Vec3): boolean {
    return Math.abs(dot(a, b)) <= ROUNDING * length(a) * length(b);
}

export function isSheared(m: Mat3): boolean {
    return AXES.some((i) => !arePerpendicular(m[i], m[after(i, 1)]));
}

/** A matrix with no shear that makes the same ellipsoid of a ball: Hestenes' one-sided Jacobi. */
export function principalAxes(m: Mat3): Mat3 {
    const SWEEPS = 8; // It converges quadratically, in four or five.
    const columns: Mat3 = [...m];
    for (let turn = 0; turn < 3 * SWEEPS; turn++) {
        const [i, j] = [after(0, turn), after(1, turn)];
        const [a, b] = [columns[i], columns[j]];
        if (arePerpendicular(a, b)) continue;
        // The smaller of the two turns that would do: the other swaps columns, and may never settle.
        const angle = Math.atan((2 * dot(a, b)) / (dot(a, a) - dot(b, b))) / 2;
        columns[i] = add(scale(a, Math.cos(angle)), scale(b, Math.sin(angle)));
        columns[j] = sub(scale(b, Math.cos(angle)), scale(a, Math.sin(angle)));
    }
    return columns;
}
