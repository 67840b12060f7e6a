// Builds the SDK and packs it for npm. The manifest here is private, since this folder has no dist.
// Usage: node pack.js [FOLDER]
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const sdk = fileURLToPath(new URL("..", import.meta.url));
// npm runs a script in its package's folder; a relative path is meant from where npm was called.
const destination = resolve(process.env.INIT_CWD ?? ".", process.argv[2] ?? ".");
const staging = mkdtempSync(join(tmpdir(), "orrery-client-"));
process.on("exit", () => rmSync(staging, { recursive: true }));

function write(path, text) {
    mkdirSync(dirname(join(staging, path)), { recursive: true });
    writeFileSync(join(staging, path), text);
}

function bundle(platform) {
    return build({
        absWorkingDir: sdk,
        entryPoints: ["src/index.ts"],
        outfile: join(staging, "dist", `${platform}.js`),
        bundle: true,
        external: ["@bufbuild/protobuf", "ws"],
        format: "esm",
        platform,
        target: "es2022",
        sourcemap: true,
    }).catch(() => process.exit(1)); // esbuild has printed the errors.
}

/** Declares only the modules that the public types reach. */
function declare() {
    const modules = new Set(["index"]);
    for (const module of modules) {
        const fileName = join(sdk, "src", `${module}.ts`);
        const source = readFileSync(fileName, "utf8");
        const { outputText, diagnostics } = ts.transpileDeclaration(source, {
            fileName,
            compilerOptions: { target: "ES2022" },
        });
        for (const { messageText } of diagnostics) {
            throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
        }
        write(`dist/${module}.d.ts`, outputText);
        for (const { fileName: path } of ts.preProcessFile(outputText).importedFiles) {
            modules.add(join(dirname(module), path.replace(/\.js$/, "")));
        }
    }
}

await Promise.all(["node", "browser"].map(bundle));
declare();
const manifest = JSON.parse(readFileSync(join(sdk, "package.json"), "utf8"));
for (const key of ["private", "imports", "scripts"]) delete manifest[key];
write("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
copyFileSync(join(sdk, "README.md"), join(staging, "README.md"));

mkdirSync(destination, { recursive: true });
const flags = ["--silent", "--workspaces=false", "--pack-destination", destination];
const name = execFileSync("npm", ["pack", ...flags], { cwd: staging, encoding: "utf8" });
console.log(join(destination, name.trim()));
