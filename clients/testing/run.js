// Runs one *.test.ts under Node's test runner, on versions of Node that cannot read TypeScript.
// Usage: node run.js FILE
import { build } from "esbuild";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

if (process.argv.length !== 3) {
    console.error("Usage: node run.js FILE.test.ts");
    process.exit(2);
}
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

// What CTest sets, for a run by hand in the checkout.
process.env.ORRERY_TEST_SOURCE_DIR ??= beside("../..");
process.env.ORRERY_TEST_WORKSPACE ??= beside("..");
process.env.ORRERY_TEST_SERVER ??= beside("../../build/release/bin/orrery-server");
process.env.ORRERY_TEST_COMPACT_STREAMS ??= beside("../../build/release/bin/compact_streams");

// From here it finds the workspace's packages, wherever its source is.
const bundle = new URL(`../node_modules/.cache/test-${process.pid}.mjs`, import.meta.url);
await build({
    entryPoints: [process.argv[2]],
    outfile: fileURLToPath(bundle),
    tsconfig: beside("../tsconfig.base.json"),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: `node${process.versions.node}`,
    sourcemap: "inline",
}).catch(() => process.exit(1)); // esbuild has printed the errors.

process.on("exit", () => rmSync(bundle, { force: true }));
process.setSourceMapsEnabled(true);
await import(bundle);
