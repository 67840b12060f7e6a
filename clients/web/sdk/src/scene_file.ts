// Reads a scene file as people save it: UTF-8 or UTF-16, with comments and trailing commas.
import { invalid } from "./mapping.js";

// Each matches strings too, so as to pass over what is in them.
const COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)/g;
const TRAILING_COMMA = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|,(?=\s*[\]}])(?<![[{]\s*,)/g;
const BRACE_OR_KEY = /[{}]|("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

function decode(bytes: Uint8Array): string {
    // JSON starts with ASCII, so a zero shows UTF-16 that has no byte order mark.
    let encoding = "utf-8";
    if (bytes[0] === 0xfe || bytes[0] === 0) encoding = "utf-16be";
    else if (bytes[0] === 0xff || bytes[1] === 0) encoding = "utf-16le";
    try {
        return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
        throw invalid("", "the scene is neither UTF-8 nor UTF-16 text");
    }
}

/** Spaces take the place of what JSON lacks, so that positions stay true. */
function blank(match: string): string {
    const unclosed = match.startsWith("/*") && !match.endsWith("*/", Math.max(match.length, 4));
    return match.startsWith('"') || unclosed ? match : match.replace(/[^\r\n]/g, " ");
}

function placeOf(text: string, offset: number): string {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

function parseJson(json: string): unknown {
    try {
        return JSON.parse(json);
    } catch (error) {
        const { message } = error as SyntaxError;
        const at = /(?: in JSON)? at position (\d+).*/.exec(message);
        if (!at) throw invalid("the scene is not JSON", message);
        throw invalid(placeOf(json, Number(at[1])), message.slice(0, at.index));
    }
}

/** `JSON.parse` would drop all but the last without a word. */
function refuseRepeatedKeys(json: string): void {
    const objects: Set<unknown>[] = [];
    for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(BRACE_OR_KEY)) {
        if (token === "{") objects.push(new Set());
        if (token === "}") objects.pop();
        if (!quoted || !colon) continue;
        const key: unknown = JSON.parse(quoted);
        if (objects.at(-1)?.has(key)) {
            throw invalid(placeOf(json, index), `${quoted.slice(0, 64)} is given twice`);
        }
        objects.at(-1)?.add(key);
    }
}

export function parseScene(file: string | Uint8Array): unknown {
    const text = (typeof file === "string" ? file : decode(file)).replace(/^\uFEFF/, "");
    const json = text.replace(COMMENT, blank).replace(TRAILING_COMMA, blank);
    const scene = parseJson(json);
    refuseRepeatedKeys(json);
    return scene;
}
