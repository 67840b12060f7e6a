// The real orrery-server, on free ports of the loopback address.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { setting } from "./setting";

export interface Server {
    /** `127.0.0.1:PORT`, for TCP. */
    readonly address: string;
    /** `http://127.0.0.1:PORT/`. */
    readonly url: string;
    /** `ws://127.0.0.1:PORT/ws`. */
    readonly socketUrl: string;
    readonly httpPort: number;
    readonly pid: number;
    /** Its standard error so far. */
    log(): string;
    /** Ends it, and fails unless it exits cleanly, so that a sanitizer's finding fails the test. */
    stop(signal?: "SIGTERM" | "SIGINT" | "SIGKILL"): Promise<void>;
}

/** Resolves once it listens. `flags` and `variables` override the free ports. */
export async function startServer(
    flags: string[] = [],
    variables: Record<string, string> = {},
): Promise<Server> {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ORRERY_"));
    const child = spawn(setting("ORRERY_TEST_SERVER"), flags, {
        env: {
            ...Object.fromEntries(inherited),
            ORRERY_PORT: "0",
            ORRERY_HTTP_PORT: "0",
            ...variables,
        },
        stdio: ["ignore", "pipe", "pipe"],
    });
    const kill = () => child.kill("SIGKILL");
    process.on("exit", kill);

    let log = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (log += text));
    child.on("error", (error) => (log += error.message));
    const ended = new Promise<number | string | null>((resolve) => {
        child.on("close", (status, signal) => {
            process.off("exit", kill);
            resolve(status ?? signal);
        });
    });

    const [address, url] = await new Promise<[string, string]>((resolve, reject) => {
        let output = "";
        child.stdout.setEncoding("utf8").on("data", (text: string) => {
            output += text;
            const [, tcp, http] = /(\S+)\nviewer at (\S+)\n/.exec(output) ?? [];
            if (tcp && http) resolve([tcp, http]);
        });
        void ended.then((status) => {
            reject(new Error(`orrery-server ended with ${String(status)}:\n${log}`));
        });
    });

    return {
        address,
        url,
        socketUrl: `${url.replace(/^http/, "ws")}ws`,
        httpPort: Number(new URL(url).port),
        pid: Number(child.pid),
        log: () => log,
        async stop(signal = "SIGTERM") {
            child.kill(signal);
            const status = await ended;
            const isClean = status === 0 || (status === "SIGKILL" && child.killed);
            assert(isClean, `orrery-server ended with ${String(status)}:\n${log}`);
        },
    };
}
