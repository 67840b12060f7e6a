// What an operator has at hand: HTTP requests, the command-line client, and a folder for files.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer, type Server } from "../../clients/testing/server";
import { setting } from "../../clients/testing/setting";

/** Ice and a crate, which is at rest. */
export const RINK = join(setting("ORRERY_TEST_SOURCE_DIR"), "tests/e2e/rink.json");

const folder = mkdtempSync(join(tmpdir(), "orrery-test-"));
process.on("exit", () => {
    rmSync(folder, { recursive: true });
});

export const scratchPath = (name: string) => join(folder, name);

/** Runs `use` on a server whose one room is `rink`. */
export async function withServer(flags: string[], use: (server: Server) => Promise<void>) {
    const server = await startServer(["--threads", "2", "--room", `rink=${RINK}`, ...flags]);
    try {
        await use(server);
    } finally {
        await server.stop();
    }
}

export interface Answer {
    status: number;
    headers: Headers;
    text: string;
    /** Empty unless the body is JSON. */
    json: Record<string, unknown>;
}

/** `line` is a method and a path, such as "GET /healthz". */
export async function ask(
    server: { url: string },
    line: string,
    { token, body }: { token?: string; body?: string } = {},
): Promise<Answer> {
    const [method = "", path = ""] = line.split(" ");
    const response = await fetch(new URL(path, server.url), {
        method,
        body: body ?? null,
        headers: token === undefined ? {} : { Authorization: `Bearer ${token}` },
    });
    const { status, headers } = response;
    const text = await response.text();
    const isJson = text !== "" && headers.get("Content-Type") === "application/json";
    return { status, headers, text, json: isJson ? (JSON.parse(text) as Answer["json"]) : {} };
}

export function assertRefused(answer: Answer, status: number, code: string, words = /./) {
    assert.deepEqual([answer.status, answer.json.code], [status, code], answer.text);
    assert.match(String(answer.json.message), words);
}

/** Runs `orrery`, which speaks TCP. */
export function cli(server: Server, ...words: string[]): Promise<{ ok: boolean; text: string }> {
    return new Promise((resolve) => {
        const all = ["--server", server.address, ...words];
        execFile(setting("ORRERY_TEST_CLI"), all, (error, out, errors) => {
            resolve({ ok: !error, text: out + errors });
        });
    });
}

/** A client of the TCP port that stays until it is destroyed. */
export async function openSocket(server: Server): Promise<Socket> {
    const port = Number(server.address.split(":")[1]);
    const socket = connect({ host: "127.0.0.1", port, allowHalfOpen: true });
    await once(socket, "connect");
    return socket;
}

export async function until(holds: () => Promise<boolean> | boolean) {
    while (!(await holds())) await sleep(5);
}
