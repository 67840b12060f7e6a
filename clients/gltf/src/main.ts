#!/usr/bin/env node
// orrery-gltf: the command line.
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { readContainer } from "./container";
import { importScene } from "./importer";
import { printScene } from "./scene";

/** The build defines it. */
declare const ORRERY_VERSION: string;

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

const USAGE = `Usage: orrery-gltf FILE

Prints an Orrery scene from a .gltf or .glb file.

Bodies, colliders, triggers, materials, filters and joints come from the extensions
KHR_physics_rigid_bodies and KHR_implicit_shapes. In a file that has none, every mesh becomes
static level geometry. What cannot be carried over is named in a warning on standard error.

  orrery-gltf level.glb > level.json
  orrery-server simulate level.json --ticks 120
  orrery create level level.json

  -h, --help     print this
      --version  print the version

Exits 0 with a scene, 1 if the file cannot be imported, and 2 for wrong usage.
`;

/** Names come from the file, and must not be able to drive the terminal. */
function say(message: string): void {
    process.stderr.write(`orrery-gltf: ${message.replace(/\p{Cc}+/gu, " ")}\n`);
}

function wrongUsage(problem: string): number {
    say(problem);
    process.stderr.write("Usage: orrery-gltf FILE (--help says more)\n");
    return EXIT_USAGE;
}

async function convert(path: string): Promise<number> {
    // They wait, so that a file that fails gets one message.
    const warnings = new Set<string>();
    let scene;
    try {
        scene = await importScene(readContainer(path), (warning) => warnings.add(warning));
    } catch (error) {
        say(`${path}: ${(error as Error).message}`);
        return EXIT_FAILED;
    }
    for (const warning of warnings) say(`warning: ${path}: ${warning}`);
    try {
        await pipeline(Readable.from(printScene(scene)), process.stdout);
        return 0;
    } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code !== "EPIPE") say(`cannot write the scene: ${message}`);
        return EXIT_FAILED;
    }
}

async function main(): Promise<number> {
    const { values, positionals } = parseArgs({ strict: false });
    if (values.help ?? values.h ?? values.version) {
        process.stdout.write(values.version ? `orrery-gltf ${ORRERY_VERSION}\n` : USAGE);
        return 0;
    }
    const [flag] = Object.keys(values);
    if (flag !== undefined)
        return wrongUsage(`there is no flag ${flag.length > 1 ? "--" : "-"}${flag}`);
    const [path, extra] = positionals;
    if (path === undefined) return wrongUsage("name a .gltf or .glb file");
    if (extra !== undefined)
        return wrongUsage("it takes one file, and prints the scene on standard output");
    return convert(path);
}

void main().then((status) => (process.exitCode = status));
