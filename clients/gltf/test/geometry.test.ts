// Shapes and meshes end up where the file has them.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Vec3 } from "../src/math";
import { about, CUBE, Model } from "./model";
import { assertNear, carry, distance, type Imported, must, turn } from "./programs";

const triples = (numbers: number[]) =>
    Array.from({ length: numbers.length / 3 }, (_, i) => numbers.slice(3 * i, 3 * i + 3) as Vec3);

/** Each triangle's corners, in the world. */
function triangles(imported: Imported, name: string): Vec3[][] {
    const { vertices, indices } = must(imported.shape(name).mesh);
    const points = triples(vertices).map((point) => carry(imported.body(name), point));
    return triples(indices).map((corners) => corners.map((i) => must(points[i])));
}

/** Positive if the triangles face outwards. */
function volume(faces: Vec3[][]): number {
    const tetrahedra = (faces as [Vec3, Vec3, Vec3][]).map(
        ([[a, b, c], [d, e, f], [g, h, i]]) =>
            (a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)) / 6,
    );
    return tetrahedra.reduce((sum, part) => sum + part);
}

function assertSamePoints(actual: Vec3[], expected: Vec3[], tolerance = 1e-4): void {
    const within = (some: Vec3[], all: Vec3[]) =>
        some.every((p) => all.some((q) => distance(p, q) <= tolerance));
    assert(
        within(actual, expected) && within(expected, actual),
        JSON.stringify({ actual, expected }),
    );
}

test("under any chain of transforms, meshes, boxes and balls keep their places", () => {
    let seed = 5;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const vector = () => [0, 0, 0].map(() => (0.5 + random()) * (random() < 0.3 ? -1 : 1)) as Vec3;
    const model = new Model();
    const cube = model.cube();
    const chains = Array.from({ length: 40 }, (_, i) => {
        const links = Array.from({ length: 1 + (i % 3) }, () => ({
            translation: vector(),
            rotation: about(vector(), 6 * random()),
            scale: vector(),
        }));
        let children = [
            model.node(`mesh-${i}`, {}, { collider: { geometry: { mesh: cube } } }),
            model.node(`box-${i}`, {}, { collider: model.solid("box") }),
            model.node(`ball-${i}`, {}, { collider: model.solid("sphere", { radius: 1 }) }),
        ];
        for (const link of links) children = [model.node("link", { children, ...link })];
        return links;
    });
    const imported = model.import();

    for (const [i, links] of chains.entries()) {
        const toWorld = (point: Vec3) =>
            links.reduce(
                (p, { translation, rotation, scale }) =>
                    carry(
                        { position: translation, rotation },
                        p.map((x, k) => x * must(scale[k])) as Vec3,
                    ),
                point,
            );
        const corners = triples(CUBE.points).map(toWorld);
        const faces = triangles(imported, `mesh-${i}`);
        assertSamePoints(faces.flat(), corners);
        assertNear(
            volume(faces),
            Math.abs(links.flatMap((link) => link.scale).reduce((a, b) => a * b)),
            1e-3,
        );

        const onto = (name: string, point: Vec3) =>
            carry(imported.body(name), carry(imported.shape(name), point));
        const { box, hull } = imported.shape(`box-${i}`);
        const local =
            hull?.points ?? CUBE.points.map((x, k) => 2 * x * must(box?.half_extents[k % 3]));
        assertSamePoints(
            triples(local).map((point) => onto(`box-${i}`, point)),
            corners,
        );

        // A point of the ball's surface satisfies the ellipsoid's equation.
        const centre = onto(`ball-${i}`, [0, 0, 0]);
        const offset = toWorld(turn(about(vector(), 6 * random()), [1, 0, 0])).map(
            (x, k) => x - must(centre[k]),
        );
        const parts = must(imported.shape(`ball-${i}`).ellipsoid).radii.map((radius, axis) => {
            const tip = onto(`ball-${i}`, [0, 1, 2].map((k) => Number(k === axis)) as Vec3);
            return (
                tip.reduce((sum, x, k) => sum + (x - must(centre[k])) * must(offset[k]), 0) / radius
            );
        });
        assertNear(Math.hypot(...parts), 1, 1e-3);
    }
    imported.simulate(1);
});

test("a matrix is read by columns, and may mirror", () => {
    const model = new Model();
    model.node("wall", {
        mesh: model.cube(),
        matrix: [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1],
    });
    const imported = model.import();
    const faces = triangles(imported, "wall");
    assert.equal(imported.body("wall").motion, "static");
    assertSamePoints(
        faces.flat(),
        triples(CUBE.points).map(([x, y, z]) => [5 + 3 * y, 6 + 2 * x, 7 + 4 * z]),
    );
    assertNear(volume(faces), 24, 1e-3);
});

test("a round shape stays smooth where its scale allows", () => {
    const model = new Model();
    const add = (name: string, type: string, sizes: object, scale: Vec3) =>
        model.node(name, { scale }, { collider: model.solid(type, sizes) });
    add("ball", "sphere", {}, [-2, 2, 2]);
    add("pill", "capsule", { height: 2 }, [2, 2, 2]);
    add("drum", "cylinder", {}, [2, 6, 2]);
    add("funnel", "cylinder", { radiusBottom: 0 }, [1, 1, 1]);
    add("oval", "cylinder", {}, [4, 1, 8]);
    add("long", "capsule", {}, [1, 3, 1]);
    add("hidden", "box", {}, [0, 0, 0]);
    const imported = model.import();
    assert.deepEqual(imported.shape("ball").sphere, { radius: 1 });
    assert.deepEqual(imported.shape("pill").capsule, { radius: 0.5, half_height: 2 });
    assert.deepEqual(imported.shape("drum").cylinder, { radius: 0.5, half_height: 1.5 });
    assert.deepEqual(imported.shape("funnel").cone, { radius: 0.25, half_height: 0.25 });
    assertNear(turn(imported.shape("funnel").rotation, [0, 1, 0]), [0, -1, 0]);
    const reach = (name: string) =>
        [0, 1, 2].map((k) =>
            Math.max(...triples(must(imported.shape(name).hull).points).map((p) => must(p[k]))),
        );
    assertNear(reach("oval"), [1, 0.25, 2]);
    assertNear(reach("long"), [0.25, 1.5, 0.25]);
    assert.equal(imported.scene.bodies?.length, 6);
    assert.match(imported.warnings, /"oval".*hull\n.*"long".*hull\n$/);
});

test("strips, fans, and sparse, quantised and interleaved points all make the same square", () => {
    const model = new Model();
    const ring = [0, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0];
    const halves = [0, 1, 2, 0, 2, 3];
    const sparse = {
        count: 1,
        indices: { bufferView: model.view(new Uint8Array([2])), componentType: 5121 },
        values: { bufferView: model.view(new Float32Array([1, 0, 1])) },
    };
    const dented = new Float32Array([9, 9, 9, ...ring.slice(0, 6), 7, 7, 7, ...ring.slice(9)]);
    const spaced = new Int16Array(
        triples(ring).flatMap((point) => [...point.map((x) => 32767 * x), -1]),
    );
    const quantised = {
        bufferView: model.view(spaced, { byteStride: 8 }),
        count: 4,
        normalized: true,
    };
    const targets = [{ POSITION: model.accessor(new Float32Array(ring), "VEC3") }];
    const meshes = {
        loose: model.mesh(halves.flatMap((i) => ring.slice(3 * i, 3 * i + 3))),
        strip: model.mesh(ring, [0, 1, 3, 2], { mode: 5 }),
        fan: model.mesh(ring, undefined, { mode: 6 }),
        sparse: model.mesh(
            model.accessor(dented, "VEC3", { byteOffset: 12, count: 4, sparse }),
            halves,
        ),
        quantised: model.mesh(model.accessor(spaced, "VEC3", quantised), halves),
        morphed: model.mesh(
            ring.map((x) => x / 4),
            halves,
            { targets },
        ),
    };
    for (const [name, mesh] of Object.entries(meshes)) model.node(name, { mesh, weights: [0.75] });
    const imported = model.import();
    for (const name of Object.keys(meshes)) {
        const faces = triangles(imported, name);
        assertSamePoints(faces.flat(), triples(ring));
        assert.equal(imported.shape(name).mesh?.vertices.length, 12);
        // Raised by 3 and facing up, it is the base of a pyramid of volume 1.
        assertNear(volume(faces.map((face) => face.map(([x, y, z]) => [x, y + 3, z]))), 1);
    }
});

test("each instance of a mesh is solid", () => {
    const model = new Model();
    const attributes = {
        TRANSLATION: model.accessor(new Float32Array([0, 0, 0, 9, 0, 0]), "VEC3"),
        SCALE: model.accessor(new Float32Array([1, 1, 1, -2, 2, 2]), "VEC3"),
    };
    model.node("trees", {
        mesh: model.cube(),
        extensions: { EXT_mesh_gpu_instancing: { attributes } },
    });
    const faces = triangles(model.import(), "trees");
    assertNear(volume(faces), 1 + 8);
    assertNear(Math.max(...faces.flat().map(([x]) => x)), 10);
});

test("a geometry's node lends the meshes below it, and its place only if that is its user's", () => {
    const model = new Model();
    const mesh = model.cube();
    const top = model.node("top", { mesh, translation: [0, 2, 0] });
    const tower = model.node("tower", { mesh, children: [top], translation: [50, 0, 0] });
    model.node("copy", {}, { collider: { geometry: { node: tower } } });
    model.node("self", { mesh, translation: [5, 0, 0] }, { collider: { geometry: { node: 3 } } });
    const part = model.node("part", { mesh, translation: [0, 0, 3] });
    model.node("parent", { children: [part] }, { collider: { geometry: { node: part } } });
    const imported = model.import();
    const corner = (name: string) =>
        [0, 1, 2].map((k) =>
            Math.max(
                ...triangles(imported, name)
                    .flat()
                    .map((p) => must(p[k])),
            ),
        );
    assertNear(corner("copy"), [0.5, 2.5, 0.5]);
    assertNear(corner("self"), [5.5, 0.5, 0.5]);
    assertNear(corner("parent"), [0.5, 0.5, 3.5]);
});

test("every kind of collider holds up every other", () => {
    const model = new Model();
    const cube = model.cube();
    const round = { height: 1, radiusTop: 0.5, radiusBottom: 0.5 };
    // Each reaches 0.5 below its origin and as far above, with a level top.
    const kinds = {
        sphere: model.solid("sphere"),
        box: model.solid("box"),
        capsule: model.solid("capsule", { height: 0.2, radiusTop: 0.4, radiusBottom: 0.4 }),
        cylinder: model.solid("cylinder", round),
        tapered: model.solid("cylinder", { ...round, radiusTop: 0.4 }),
        hull: { geometry: { mesh: cube, convexHull: true } },
        mesh: { geometry: { mesh: cube } },
    };
    const floors = {
        ...kinds,
        funnel: model.solid("cylinder", { ...round, radiusBottom: 0 }),
        sheet: {
            geometry: { mesh: model.mesh([-1, 0.5, -1, 0, 0.5, 2, 1, 0.5, -1]), convexHull: true },
        },
    };
    const loads = { ...kinds, cone: model.solid("cylinder", { ...round, radiusTop: 0 }) };
    const pairs = Object.entries(floors).flatMap(([below, floor], i) =>
        Object.entries(loads).map(([above, load], j) => {
            model.node(
                below,
                { translation: [40 * i, -5, 40 * j], scale: [10, 10, 10] },
                { collider: floor },
            );
            model.node(
                `${above} on ${below}`,
                { translation: [40 * i, 1.5, 40 * j] },
                { motion: {}, collider: load },
            );
            return `${above} on ${below}`;
        }),
    );
    const run = model.import().simulate(60);
    // The flat hull has been made 7 cm thick.
    const fallen = pairs.filter(
        (pair) =>
            Math.abs(run.last(pair).position[1] - 0.5) > (pair.endsWith("sheet") ? 0.05 : 0.02),
    );
    assert.deepEqual(fallen, []);
});

test("a plane is endless unless it has sizes", () => {
    const model = new Model();
    model.node("ground", {}, { collider: model.solid("plane") });
    model.node(
        "shelf",
        { translation: [0, 2, 0] },
        { collider: model.solid("plane", { sizeX: 4, sizeZ: 4 }) },
    );
    for (const x of [1, 90])
        model.node(
            `at ${x}`,
            { translation: [x, 3, 0] },
            { motion: {}, collider: model.solid("box") },
        );
    const run = model.import().simulate(90);
    assertNear([run.last("at 1").position[1], run.last("at 90").position[1]], [2.5, 0.5], 0.01);
});
