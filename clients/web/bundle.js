// Writes what orrery-server serves into a folder: the viewer, the SDK and their packages' licences.
// Usage: node bundle.js FOLDER
import { build } from "esbuild";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const web = fileURLToPath(new URL(".", import.meta.url));
const read = (...path) => readFileSync(resolve(web, ...path), "utf8");

/** A package's licence file or, if it has none, the notices that head its bundled sources. */
function licenceOf(folder, sources) {
    const file = readdirSync(resolve(web, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (file) return read(folder, file).trim();
    const notices = sources.flatMap(
        (path) => /^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(read(path))?.[0] ?? [],
    );
    if (notices.length === 0) throw new Error(`${folder} has no licence`);
    return [...new Set(notices)]
        .join("\n")
        .replace(/^\/\/ ?/gm, "")
        .trim();
}

function licencesOf(sources) {
    const folderOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    const folders = [...new Set(sources.flatMap((path) => folderOf(path) ?? []))].sort();
    const sections = folders.map((folder) => {
        const { name, version } = JSON.parse(read(folder, "package.json"));
        const own = sources.filter((path) => folderOf(path) === folder);
        return `== ${name} ${version} ==\n\n${licenceOf(folder, own)}\n`;
    });
    return ["The viewer and orrery.js contain these packages.\n", ...sections].join("\n");
}

if (process.argv.length !== 3) {
    console.error("Usage: node bundle.js FOLDER");
    process.exit(2);
}
const folder = resolve(process.argv[2]);

const { outputFiles, metafile } = await build({
    absWorkingDir: web,
    entryPoints: {
        orrery: "sdk/src/index.ts",
        ...(existsSync(join(web, "viewer/src/main.ts")) && { viewer: "viewer/src/main.ts" }),
    },
    outdir: folder,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    target: "es2022",
    loader: { ".svg": "dataurl" },
    banner: { js: "// The licences of the packages in this file are in licenses.txt." },
    legalComments: "none",
    metafile: true,
    write: false,
}).catch(() => process.exit(1)); // esbuild has printed the errors.

const files = new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
files.set("licenses.txt", licencesOf(Object.keys(metafile.inputs)));
for (const name of readdirSync(join(web, "viewer"))) {
    if (/\.(html|png|svg)$/.test(name)) files.set(name, readFileSync(join(web, "viewer", name)));
}

mkdirSync(folder, { recursive: true });
for (const [name, contents] of files) {
    writeFileSync(join(folder, name), contents);
    writeFileSync(join(folder, `${name}.gz`), gzipSync(contents, { level: 9 }));
}
