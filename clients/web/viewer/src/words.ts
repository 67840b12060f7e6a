// Errors and numbers in plain words.
import { type ErrorCode, OrreryError } from "@orrery/client";

const SENTENCES: Partial<Record<ErrorCode, string>> = {
    connection_lost: "The connection dropped, so that may not have happened.",
    forgotten: "The connection dropped, so that may not have happened.",
    unreachable: "The server cannot be reached.",
    rate_limited: "That was too fast for this server. Try again in a moment.",
    room_closed: "The room has been closed.",
    room_full: "That room is full. You can still watch it.",
    no_such_body: "That body has gone.",
    no_such_recording: "There is no such recording. It may have been deleted.",
    shutting_down: "The server is stopping.",
};

const OPENINGS: Partial<Record<ErrorCode, string>> = {
    forbidden: "That is not allowed here",
    refused: "The game's rules refused that",
    limit: "That is over a limit",
    room_failed: "The room has failed",
    storage: "The server's storage is in trouble",
    not_durable: "That has happened, but could not be saved",
};

export function codeOf(error: unknown): ErrorCode | undefined {
    return error instanceof OrreryError ? error.code : undefined;
}

export function explain(error: unknown): string {
    const code = codeOf(error) ?? "unknown";
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\.?$/, ".");
    const opening = OPENINGS[code];
    return SENTENCES[code] ?? (opening ? `${opening}: ${cause}` : capitalise(cause));
}

export function explainOutage(cause: unknown): string {
    return codeOf(cause) === "shutting_down"
        ? "The server has stopped. Waiting for it to come back…"
        : "The connection was lost. Reconnecting…";
}

export function capitalise(text: string): string {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

export function count(number: number, one: string, many = `${one}s`): string {
    return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** `1:05`, or from an hour on `1:01:05`. It is rounded down. */
export function clockTime(seconds: number, decimals = 0): string {
    const scale = 10 ** decimals;
    const parts = Math.floor(seconds * scale);
    const minutes = Math.floor(parts / (60 * scale));
    const rest = ((parts % (60 * scale)) / scale).toFixed(decimals).replace(/^\d\b/, "0$&");
    if (minutes < 60) return `${minutes}:${rest}`;
    return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

export function size(bytes: number): string {
    if (bytes >= 1e9) return `${figure(bytes / 1e9)} GB`;
    return bytes >= 1e6 ? `${figure(bytes / 1e6)} MB` : `${figure(bytes / 1e3)} kB`;
}

/** To three significant digits. */
export function figure(number: number): string {
    return number.toLocaleString("en", { maximumSignificantDigits: 3 });
}
