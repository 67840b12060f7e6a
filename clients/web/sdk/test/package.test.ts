// The SDK as users get it: the tarball outside the checkout, and /orrery.js in Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as Sdk from "@orrery/client";
import { build } from "esbuild";
import { openBrowser } from "../../../testing/browser";
import { setting } from "../../../testing/setting";
import { assertNear, ball, run, test, until } from "./harness";

const WORKSPACE = setting("ORRERY_TEST_WORKSPACE");
const MODULES = join(WORKSPACE, "node_modules");
const DEFAULT_ADDRESS = "http://127.0.0.1:7401/";
/** It compiles only if the types are strict enough to refuse each line. */
const MISUSE = `import type { Room } from "@orrery/client";
declare const room: Room;
// @ts-expect-error
room.command({ impulse: { body: "crate", linear: "up" } });
// @ts-expect-error
room.on("bodyAdded", (body) => body.shapes[0]?.sphere?.radus);
`;

function examplesIn(path: string): string[] {
    const blocks = [...readFileSync(path, "utf8").matchAll(/```ts\n([^]*?)```/g)];
    assert(blocks.length > 0, `${path} has no example`);
    return blocks.map(([, code]) => code ?? "");
}

/** With no registry: what the package declares that it needs is taken from the workspace. */
async function install(cwd: string): Promise<void> {
    const packed = await run(process.execPath, [join(WORKSPACE, "web/sdk/tools/pack.js"), cwd]);
    const ours = readFileSync(join(WORKSPACE, "web/sdk/package.json"), "utf8");
    const dependencies: Record<string, string> = { "@orrery/client": packed.stdout.trim() };
    for (const name of Object.keys((JSON.parse(ours) as { dependencies: object }).dependencies)) {
        dependencies[name] = `file:${join(MODULES, name)}`;
    }
    writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module", dependencies }));
    const flags = ["--offline", "--install-links", "--ignore-scripts", "--no-audit"];
    await run("npm", ["install", ...flags, "--cache", join(cwd, "cache")], { cwd });
}

test("the installed tarball type-checks, runs the README's example and bundles", async (rig) => {
    const cwd = mkdtempSync(join(tmpdir(), "orrery-sdk-"));
    rig.defer(() => {
        rmSync(cwd, { recursive: true });
    });
    await install(cwd);
    const { url } = await rig.server();
    const example = examplesIn(join(cwd, "node_modules/@orrery/client/README.md")).join("");
    assert(example.includes(DEFAULT_ADDRESS));
    const manual = examplesIn(join(setting("ORRERY_TEST_SOURCE_DIR"), "docs/sdk.md"));
    writeFileSync(join(cwd, "manual.ts"), manual.join(""));
    writeFileSync(join(cwd, "main.ts"), example.replace(DEFAULT_ADDRESS, url));
    writeFileSync(join(cwd, "misuse.ts"), MISUSE);

    const tsc = [join(MODULES, "typescript/bin/tsc"), "--strict", "--skipDefaultLibCheck"];
    const flags = ["--module", "nodenext", "--target", "es2022"];
    await run(process.execPath, [...tsc, ...flags, "main.ts", "manual.ts", "misuse.ts"], { cwd });
    // That it ends at all shows that `close` leaves no socket or timer behind.
    const { stdout } = await run(process.execPath, ["main.js"], { cwd });
    assert.match(stdout, /^crate is in the air\n/);

    const { metafile } = await build({
        absWorkingDir: cwd,
        entryPoints: ["main.js"],
        bundle: true,
        platform: "browser",
        format: "esm",
        write: false,
        metafile: true,
    });
    const others = Object.keys(metafile.inputs).filter((path) => !path.includes("@bufbuild"));
    assert.deepEqual(others, ["node_modules/@orrery/client/dist/browser.js", "main.js"]);
});

test("in Chromium, /orrery.js joins, acts, and resumes after a cut", async (rig) => {
    const scene = { gravity: [0, 0, 0], bodies: [ball("ball", [0, 0, 0])] };
    const { server, admin } = await rig.pausedRoom(scene);
    const relay = await rig.relay(server.httpPort);
    const browser = await openBrowser();
    rig.defer(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`${relay.url}healthz`);
    const room = await page.evaluateHandle(async (path) => {
        const { connect } = (await import(path)) as typeof Sdk;
        return (await connect(new URL("/", location.href))).join({ room: "test" });
    }, "/orrery.js");

    relay.lose("client");
    const pushed = room.evaluate((r) =>
        r.command({ impulse: { body: "ball", linear: [6, 0, 0] } }),
    );
    await until(() => admin.body("ball")?.velocity[0]);
    relay.cut();
    await pushed;
    await Promise.all(Array.from({ length: 20 }, () => admin.step()));
    await until(() => room.evaluate(({ tick }) => tick === 20));
    assertNear(await room.evaluate((r) => r.body("ball")?.position), [1, 0, 0], 0.002);
});
