// Reads a scene file as people save it: UTF-8 or UTF-16, with comments and trailing commas.
import { invalid } from "./mapping.js";

// Each matches strings too, so as to pass over what is in them.
const COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)/g;
const TRAILING_COMMA = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|,(?=\s*[\]}])(?<![[{]\s*,)/g;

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

export function parseScene(file: string | Uint8Array): unknown {
    const text = (typeof file === "string" ? file : decode(file)).replace(/^\uFEFF/, "");
    try {
        return JSON.parse(text.replace(COMMENT, blank).replace(TRAILING_COMMA, blank));
    } catch (error) {
        const { message } = error as SyntaxError;
        const at = /(?: in JSON)? at position (\d+).*/.exec(message);
        if (!at) throw invalid("the scene is not JSON", message);
        const lines = text.slice(0, Number(at[1])).split(/\r\n?|\n/);
        const column = (lines.at(-1)?.length ?? 0) + 1;
        throw invalid(`line ${lines.length}, column ${column}`, message.slice(0, at.index));
    }
}
