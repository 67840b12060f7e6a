// Reads a .gltf or a .glb, and its buffers, from the disk and from nowhere else. The library's own
// loader trusts the lengths in a file, and so reads a cut-off one as zeros.
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { BadFile, Field } from "./field";

export interface Container {
    json: Field;
    buffers: Buffer[];
}

const GLB_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const COMPRESSION = /draco|meshopt/i;

export function readContainer(path: string): Container {
    const bytes = readFile(path, (reason) => new BadFile(reason));
    const chunks = bytes.toString("latin1", 0, 4) === "glTF" ? splitGlb(bytes) : undefined;
    const json = parse(chunks?.get("JSON") ?? bytes);
    checkReadable(json);
    const buffers = json.get("buffers").list();
    return {
        json,
        buffers: buffers.map((b) => readBuffer(b, dirname(path), chunks?.get("BIN\0"))),
    };
}

export function refuseCompression(extension: string): never {
    throw new BadFile(
        `its meshes are compressed with ${extension}, which cannot be read; ` +
            "export it again without compression",
    );
}

function readFile(path: string, complain: (reason: string) => Error): Buffer {
    try {
        return readFileSync(path);
    } catch (error) {
        const { errno, message } = error as NodeJS.ErrnoException;
        throw complain(getSystemErrorMap().get(errno ?? 0)?.[1] ?? message);
    }
}

/** The chunks by their types. */
function splitGlb(bytes: Buffer): Map<string, Buffer> {
    const need = (size: number) => {
        if (bytes.length >= size) return;
        throw new BadFile(`the file is cut off: it has ${bytes.length} bytes of ${size}`);
    };
    need(GLB_HEADER_BYTES + CHUNK_HEADER_BYTES);
    const version = bytes.readUInt32LE(4);
    if (version !== 2) throw new BadFile(`only glTF 2 can be read, and this is version ${version}`);
    const size = bytes.readUInt32LE(8);
    need(size);

    const chunks = new Map<string, Buffer>();
    for (let at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= size;) {
        const start = at + CHUNK_HEADER_BYTES;
        const type = bytes.toString("latin1", at + 4, start);
        at = start + bytes.readUInt32LE(at);
        need(at);
        if (!chunks.has(type)) chunks.set(type, bytes.subarray(start, at));
    }
    if (!chunks.has("JSON")) throw new BadFile("this .glb has no JSON chunk");
    return chunks;
}

function parse(bytes: Buffer): Field {
    // The format says UTF-8, but PowerShell's `>` writes UTF-16.
    const mark = bytes.toString("hex", 0, 2);
    const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
    const text = new TextDecoder(encoding).decode(bytes).trim();
    if (text === "") throw new BadFile("the file is empty");
    if (text.startsWith("version https://git-lfs")) {
        throw new BadFile("this is a Git LFS pointer; `git lfs pull` fetches the file itself");
    }
    if (!text.startsWith("{")) throw new BadFile("this is neither a .gltf nor a .glb file");
    try {
        return new Field(JSON.parse(text));
    } catch (error) {
        throw new BadFile(`its JSON is broken or cut off: ${(error as Error).message}`);
    }
}

function checkReadable(json: Field): void {
    const version = json.get("asset", "version");
    if (!version.present) throw new BadFile("this is JSON, but not glTF: it has no asset.version");
    if (!version.text().startsWith("2.")) {
        version.fail(`only glTF 2 can be read, and this is ${version.text()}`);
    }
    for (const name of json.get("extensionsRequired").texts()) {
        if (COMPRESSION.test(name)) refuseCompression(name);
    }
}

function readBuffer(buffer: Field, folder: string, embedded: Buffer | undefined): Buffer {
    const uri = buffer.get("uri");
    const bytes = uri.present ? readUri(uri, folder) : embedded;
    if (!bytes) buffer.fail("has no uri, and the file has no binary chunk");
    const size = buffer.get("byteLength").count();
    if (bytes.length < size) {
        const name = uri.text("data:").startsWith("data:") ? "its data" : `"${uri.text()}"`;
        buffer.fail(`${name} is cut off: it has ${bytes.length} bytes of ${size}`);
    }
    return bytes;
}

function readUri(uri: Field, folder: string): Buffer {
    const text = uri.text();
    if (text.startsWith("data:")) {
        const header = /^data:[^,]*;base64,/.exec(text) ?? uri.fail("its data must be in base64");
        return Buffer.from(text.slice(header[0].length), "base64");
    }
    if (/^([a-z][a-z0-9+.-]+:|\/\/)/i.test(text)) {
        uri.fail(`"${text}" is not fetched; put the file beside this one, and give its name here`);
    }
    // Some exporters leave a name unescaped, or write Windows' separators.
    const path = [unescapeUri(text).replaceAll("\\", "/"), text]
        .map((name) => resolve(folder, name))
        .find(isFile);
    if (!path) uri.fail(`"${text}" is missing; it must be in ${resolve(folder)}`);
    return readFile(path, (reason) => new BadFile(`${uri.path}: "${text}": ${reason}`));
}

function unescapeUri(text: string): string {
    try {
        return decodeURIComponent(text);
    } catch {
        return text;
    }
}

/** A device or a pipe might never end. */
function isFile(path: string): boolean {
    try {
        return statSync(path).isFile();
    } catch {
        return false;
    }
}
