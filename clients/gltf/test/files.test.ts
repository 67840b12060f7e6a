// The forms that a file comes in, and what is said of a bad one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CUBE, Model } from "./model";
import { Imported, runImporter, scratchFile } from "./programs";

function level(change: (model: Model) => unknown = () => undefined): Model {
    const model = new Model();
    model.node("wall", { mesh: model.cube() });
    change(model);
    return model;
}

const having = (more: object) => level((model) => (model.more = more)).text();

function assertRefused(contents: string | Uint8Array, message: RegExp): void {
    const { status, stdout, stderr } = runImporter(scratchFile("bad.gltf", contents));
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /^orrery-gltf: \S+bad\.gltf: .*\n$/);
    assert.match(stderr, message);
}

test("every container and encoding gives the same scene", () => {
    const model = level();
    scratchFile("my level.bin", model.binary);
    const forms = [
        model.glb(),
        model.text("my%20level.bin"),
        model.text(".\\my level.bin"),
        `\ufeff${model.text()}\r\n`,
        Buffer.from(`\ufeff${model.text()}`, "utf16le"),
    ];
    const expected = model.import().text;
    for (const form of forms) assert.equal(new Imported(scratchFile("form", form)).text, expected);
});

test("missing textures and extensions for looks do not matter", () => {
    const more = {
        images: [{ uri: "gone.png" }],
        textures: [{ source: 0 }],
        extensionsRequired: ["KHR_texture_basisu", "KHR_lights_punctual"],
    };
    assert.equal(new Imported(scratchFile("looks.gltf", having(more))).warnings, "");
});

test("what is left out is named", () => {
    const model = level((m) => m.node("floor", {}, { collider: m.solid("box") }));
    model.node("moon", { translation: [0, 1e5, 0] }, { collider: model.solid("sphere") });
    model.node("odd", {}, { collider: model.solid("torus") });
    model.more = { extensionsUsed: ["OMI_physics_body"], animations: [{ name: "open" }] };
    const { warnings } = model.import();
    for (const part of [
        /no collider.*"wall"/,
        /"odd".*"torus"/,
        /OMI_physics_body/,
        /beyond: "moon"/,
        /animations.*"open"/,
    ]) {
        assert.match(warnings, part);
    }
});

test("a file that is cut off anywhere is refused", () => {
    const model = level();
    const glb = model.glb();
    for (const size of [5, 19, 100, glb.length - 1])
        assertRefused(glb.subarray(0, size), /cut off/);
    assertRefused(model.text().slice(0, -9), /cut off/);
    scratchFile("short.bin", model.binary.subarray(0, 50));
    assertRefused(model.text("short.bin"), /"short.bin" is cut off: it has 50 bytes of 168/);
});

test("a file of another kind, or with its data elsewhere, is refused", () => {
    assertRefused("", /empty/);
    assertRefused("solid cube", /neither a .gltf nor a .glb/);
    assertRefused('{"bodies": []}', /not glTF/);
    assertRefused(having({ asset: { version: "1.0" } }), /only glTF 2/);
    assertRefused(having({ nodes: [] }), /no collider and no triangle/);
    assertRefused(level().text("gone.bin"), /buffers\[0\].uri: "gone.bin" is missing/);
    assertRefused(level().text("https://example.invalid/level.bin"), /is not fetched/);
    for (const name of ["KHR_draco_mesh_compression", "EXT_meshopt_compression"]) {
        assertRefused(
            having({ extensionsRequired: [name] }),
            new RegExp(`compressed with ${name}`),
        );
    }
    assert.match(runImporter("gone.glb").stderr, /gone.glb: no such file/);
});

test("a bad value is refused by its place", () => {
    const cases: [(model: Model) => unknown, RegExp][] = [
        [(m) => m.node("a", { mesh: 7 }), /nodes\[1\].mesh: there is no mesh 7/],
        [(m) => m.node("a", { children: [1] }), /nodes\[1\]: .* loop/],
        [(m) => m.node("a", { scale: [1, 2] }), /nodes\[1\].scale: must be 3 numbers/],
        [(m) => m.node("a", { rotation: [0, 0, 0, 0] }), /rotation: must be a unit quaternion/],
        [
            (m) => m.node("a", { mesh: m.mesh(CUBE.points, [0, 1, 8]) }),
            /indices: there is no vertex 8/,
        ],
        [(m) => m.node("a", { mesh: m.mesh([0, 0, NaN]) }), /POSITION: element 0 is not finite/],
        [
            (m) => m.accessor(new Float32Array(3), "VEC3", { count: 2 }),
            /accessors\[2\]: ends at byte 24/,
        ],
        [
            (m) => m.accessors.push({ type: "VEC3", componentType: 5126, count: 1e12 }),
            /more than 2 GiB/,
        ],
        [
            (m) => m.node("a", {}, { collider: m.solid("sphere", { radius: -1 }) }),
            /radius: must be above 0, got -1/,
        ],
        [
            (m) => m.node("a", {}, { motion: { mass: "2" } }),
            /motion.mass: must be a number, got "2"/,
        ],
    ];
    for (const [change, message] of cases) assertRefused(level(change).text(), message);
});

test("wrong usage exits 2, and help exits 0", () => {
    for (const args of [[], ["a.glb", "b.json"], ["--fast", "a.glb"]]) {
        const { status, stdout, stderr } = runImporter(...args);
        assert.deepEqual([status, stdout], [2, ""]);
        assert.match(stderr, /Usage: orrery-gltf FILE/);
    }
    const help = runImporter("--help");
    assert.equal(help.status, 0);
    assert.match(help.stdout, /orrery create/);
});
