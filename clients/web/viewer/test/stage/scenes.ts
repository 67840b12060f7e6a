// Scenes with what the built-in rooms lack.
import type { BodyDef, Scene, ShapeDef } from "@orrery/client";

const GROUND: BodyDef = { name: "ground", motion: "static", shapes: [{ plane: {} }] };
const TETRAHEDRON = [0, 0.5, 0, 0.5, -0.4, 0, -0.3, -0.4, 0.5, -0.3, -0.4, -0.5];
const SOLIDS: ShapeDef[] = [
    { sphere: { radius: 0.4 } },
    { box: { halfExtents: [0.4, 0.4, 0.4] } },
    { capsule: { radius: 0.2, halfHeight: 0.2 } },
    { ellipsoid: { radii: [0.45, 0.4, 0.25] } },
    { cylinder: { radius: 0.35, halfHeight: 0.4 } },
    { cone: { radius: 0.4, halfHeight: 0.4 } },
    { hull: { points: TETRAHEDRON } },
];

const hung = (name: string, x: number): BodyDef => ({
    name,
    position: [x, 2, -2],
    shapes: [{ box: { halfExtents: [0.3, 0.2, 0.2] } }],
});

const solids: Scene = {
    bodies: [
        GROUND,
        ...SOLIDS.map((shape, i) => ({
            name: `solid-${i}`,
            position: [1.2 * i - 3.6, 0.4, 0],
            shapes: [shape],
        })),
        ...["hinged", "sliding", "sprung", "slack", "fixed"].map((name, i) =>
            hung(name, 1.6 * i - 3.2),
        ),
        {
            position: [-3, 0.9, 2],
            owner: "<b>Ann</b>",
            character: {},
            shapes: [{ capsule: { radius: 0.3, halfHeight: 0.6 } }],
        },
        {
            motion: "static",
            position: [-1, 0.6, 2],
            shapes: [{ sphere: { radius: 0.6 }, sensor: true }],
        },
    ],
    joints: [
        { a: "hinged", hinge: { anchor: [-3.2, 3, -2], axis: [0, 0, 1] } },
        { a: "sliding", slider: { axis: [1, 0, 0] } },
        { a: "slack", cable: { anchor: [2.6, 2.5, -2], length: 2 } },
        { a: "fixed", fixed: { anchor: [3.2, 2.6, -2] } },
    ],
    forces: [
        { spring: { a: "sprung", anchor: [0, 3.5, -2], stiffness: 1e5 } },
        {
            buoyancy: { level: 0.5 },
            region: { position: [2.5, 0.5, 1], box: { halfExtents: [1.8, 0.5, 1.8] } },
        },
    ],
};

const flat: Scene = {
    system: "planar",
    unitsPerMetre: 100,
    bodies: [
        GROUND,
        { position: [-100, 150], shapes: [{ circle: { radius: 30 } }] },
        { position: [0, 60], angle: 0.5, shapes: [{ box: { halfExtents: [40, 20] } }] },
        { name: "bob", position: [120, 160], shapes: [{ oval: { radii: [40, 20] } }] },
    ],
    joints: [{ a: "bob", rod: { anchor: [60, 260] } }],
    forces: [{ buoyancy: { level: 60 } }],
};

const cloth: Scene = {
    system: "particles",
    nets: [{ corners: [-2, 2, -2, 2, 2, -2, 2, 2, 2, -2, 2, 2], links: [10, 10], slack: 0.1 }],
};

// A ball in a shut box, on a floor that is 200 m wide.
const shut: Scene = {
    bodies: [
        {
            motion: "static",
            position: [0, -1, 0],
            shapes: [{ box: { halfExtents: [100, 1, 100] } }],
        },
        {
            motion: "static",
            shapes: [
                { position: [0, 3, 0], box: { halfExtents: [2, 0.1, 2] } },
                ...[-2, 2].flatMap((side) => [
                    { position: [side, 1.5, 0], box: { halfExtents: [0.1, 1.5, 2] } },
                    { position: [0, 1.5, side], box: { halfExtents: [2, 1.5, 0.1] } },
                ]),
            ],
        },
        { name: "ball", position: [0, 0.3, 0], shapes: [{ sphere: { radius: 0.3 } }] },
    ],
};

const crowd: Scene = {
    bodies: [
        GROUND,
        ...Array.from({ length: 4000 }, (_, i) => ({
            position: [
                1.2 * (i % 20),
                0.5 + 1.2 * Math.floor(i / 400),
                1.2 * (Math.floor(i / 20) % 20),
            ],
            shapes: [
                i % 8
                    ? { box: { halfExtents: [0.4, 0.2 + i / 2e4, 0.4] } }
                    : { capsule: { radius: 0.2, halfHeight: 0.1 + i / 2e4 } },
            ],
        })),
    ],
};

// One ball on a round platform.
const ring: Scene = {
    bodies: [
        {
            motion: "static",
            position: [0, -0.25, 0],
            shapes: [{ cylinder: { radius: 4, halfHeight: 0.25 } }],
        },
        { name: "ball", position: [-2, 0.5, 0], shapes: [{ sphere: { radius: 0.5 } }] },
    ],
};

export const SCENES = { ring, solids, flat, cloth, shut, crowd };
