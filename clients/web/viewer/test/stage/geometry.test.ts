// The stage's triangles against formulas. A volume comes out positive only if they are wound outwards.
import type { Edge, ShapeDef } from "@orrery/client";
import assert from "node:assert/strict";
import { test } from "node:test";
import { Box3, type BufferGeometry, PerspectiveCamera, Triangle, Vector3 } from "three";
import { fit, orientation } from "../../src/stage/framing.js";
import { Governor } from "../../src/stage/quality.js";
import { solidsOf } from "../../src/stage/solids.js";
import { liquidOf } from "../../src/stage/water.js";

const { PI } = Math;

function trianglesIn(geometry: BufferGeometry): Triangle[] {
    const corners = (geometry.index ? geometry.toNonIndexed() : geometry).getAttribute("position");
    return Array.from({ length: corners.count / 3 }, (_, i) =>
        new Triangle().setFromAttributeAndIndices(corners, 3 * i, 3 * i + 1, 3 * i + 2),
    );
}

function trianglesOf(shape: ShapeDef, { planar = false, dynamic = false } = {}): Triangle[] {
    return solidsOf(shape, { planar, dynamic, spins: true }).flatMap(({ form, matrix }) =>
        trianglesIn(form.build(48).applyMatrix4(matrix)),
    );
}

function assertVolume(triangles: Triangle[], expected: number, what = ""): void {
    const volume = triangles.reduce((sum, { a, b, c }) => sum + a.dot(b.clone().cross(c)) / 6, 0);
    assert.ok(Math.abs(volume / expected - 1) < 0.01, `${what}: ${volume}, not ${expected}`);
}

function assertExtent(triangles: Triangle[], expected: number[]): void {
    const { min, max } = new Box3().setFromPoints(triangles.flatMap(({ a, b, c }) => [a, b, c]));
    const extent = [...min, ...max];
    assert.ok(
        extent.every((value, i) => Math.abs(value - (expected[i] ?? NaN)) < 0.005),
        extent.join(),
    );
}

const CORNER = [0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3];

test("each solid has its formula's volume and extent", () => {
    const cases: [ShapeDef, number, number[]][] = [
        [{ sphere: { radius: 2 } }, (32 / 3) * PI, [-2, -2, -2, 2, 2, 2]],
        [{ ellipsoid: { radii: [1, 2, 3] } }, 8 * PI, [-1, -2, -3, 1, 2, 3]],
        [{ box: { halfExtents: [1, 2, 3] } }, 48, [-1, -2, -3, 1, 2, 3]],
        [{ cylinder: { radius: 2, halfHeight: 3 } }, 24 * PI, [-2, -3, -2, 2, 3, 2]],
        [{ cone: { radius: 2, halfHeight: 3 } }, 8 * PI, [-2, -3, -2, 2, 3, 2]],
        [{ capsule: { radius: 1, halfHeight: 2 } }, (16 / 3) * PI, [-1, -3, -1, 1, 3, 1]],
        [{ hull: { points: [...CORNER, 0.1, 0.1, 0.1, 1, 0, 0] } }, 1, [0, 0, 0, 1, 2, 3]],
        [
            { mesh: { vertices: CORNER, indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] } },
            1,
            [0, 0, 0, 1, 2, 3],
        ],
    ];
    for (const [shape, volume, extent] of cases) {
        assertVolume(trianglesOf(shape), volume, JSON.stringify(shape));
        assertExtent(trianglesOf(shape), extent);
    }
});

test("a shape is turned, and then moved, within its body", () => {
    const shape = { box: { halfExtents: [1, 2, 3] }, position: [10, 0, 0], rotation: [0, 0, 1, 1] };
    assertExtent(trianglesOf(shape), [8, -1, -3, 12, 1, 3]);
});

test("a mesh on a dynamic body is its hull", () => {
    assertVolume(
        trianglesOf({ mesh: { vertices: CORNER, indices: [0, 2, 1, 0, 1, 3] } }, { dynamic: true }),
        1,
    );
});

test("a height field is cut between the two corners next to each cell's first", () => {
    const triangles = trianglesOf({
        heightfield: { heights: [6, 0, 0, 0, 0, 0], columns: 3, spacing: [2, 5] },
    });
    assertExtent(triangles, [-2, 0, -2.5, 2, 6, 2.5]);
    assert.ok(triangles.every((triangle) => triangle.getNormal(new Vector3()).y > 0));
    // The other cut would raise two triangles, and so twice as much.
    const under = ({ a, b, c }: Triangle) => (5 * (a.y + b.y + c.y)) / 3;
    assert.equal(
        triangles.reduce((sum, triangle) => sum + under(triangle), 0),
        10,
    );
});

test("each planar shape is a slab of its formula's area", () => {
    const cases: [ShapeDef, number, number[]][] = [
        [{ circle: { radius: 2 } }, 4 * PI, [-2, -2, -1, 2, 2, 0]],
        [{ oval: { radii: [3, 1] } }, 3 * PI, [-3, -1, -1, 3, 1, 0]],
        [{ box: { halfExtents: [3, 1, 7] } }, 12, [-3, -1, -1, 3, 1, 0]],
        [{ outline: { points: [0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2] } }, 3, [0, 0, -1, 2, 2, 0]],
        [{ outline: { points: [0, 0, 0, 2, 3, 0] } }, 3, [0, 0, -1, 3, 2, 0]],
    ];
    for (const [shape, area, extent] of cases) {
        assertVolume(trianglesOf(shape, { planar: true }), area, JSON.stringify(shape));
        assertExtent(trianglesOf(shape, { planar: true }), extent);
    }
});

test("an arc turns the way, and as far, as its edge says", () => {
    // Each runs from (2, 0), and is closed by two edges through the origin.
    const cases: [Edge, number][] = [
        [{ to: [0, 2], radius: 2 }, PI],
        [{ to: [0, 2], radius: 2, clockwise: true }, 4 - PI],
        [{ to: [0, 2], radius: 2, clockwise: true, longWay: true }, 3 * PI],
        [{ to: [0, 2], radius: 2, longWay: true }, 4 + 3 * PI],
        [{ to: [0, 1], radii: [2, 1] }, PI / 2],
        [{ to: [0, 1], radii: [1, 2], angle: PI / 2 }, PI / 2],
        [{ to: [-2, 0], radius: 1.999 }, 2 * PI],
    ];
    for (const [arc, area] of cases) {
        const outline = { start: [2, 0], edges: [arc, { to: [0, 0] }, { to: [2, 0] }] };
        assertVolume(trianglesOf({ outline }, { planar: true }), area, JSON.stringify(arc));
    }
});

test("a liquid fills its region up to its level", () => {
    const fill = (region: object, level: number) =>
        trianglesIn(
            liquidOf(
                { region, buoyancy: { level } },
                new Vector3(0, 1, 0),
                false,
                new Vector3(),
                9,
            ),
        );
    assertVolume(fill({ box: { halfExtents: [1, 2, 3] }, position: [0, 1, 0] }, 0), 12);
    assertVolume(fill({ sphere: { radius: 3 } }, 0), 18 * PI);
    assert.equal(fill({ sphere: { radius: 3 } }, -4).length, 0);
});

test("a fitted shot holds every point, and fills the picture one way", () => {
    const points = [new Vector3(5, 0, 1), new Vector3(-9, 2, 0), new Vector3(0, 7, -4)];
    for (const aspect of [0.5, 2]) {
        const shot = fit(points, { azimuth: 0.7, elevation: 0.4, roll: 0 }, { x: aspect, y: 1 });
        const camera = new PerspectiveCamera(90, aspect);
        camera.quaternion.copy(orientation(shot));
        camera.position.copy(shot.target);
        camera.translateZ(shot.distance).updateMatrixWorld();
        const seen = points.map((point) => point.clone().project(camera));
        const widest = Math.max(...seen.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]));
        assert.ok(widest > 0.8 && widest < 1, String(widest));
    }
});

test("quality falls under slow frames, but not at 30 a second or after one long pause", () => {
    const levelAfter = (frames: number[]) => {
        const governor = new Governor();
        frames.forEach((ms) => governor.record(ms));
        return governor.level;
    };
    assert.equal(levelAfter([...Array<number>(600).fill(33), 60_000, 16]), 0);
    assert.equal(levelAfter(Array<number>(30).fill(80)), 1);
    assert.equal(levelAfter(Array<number>(600).fill(80)), 3);
});
