// HAProxy and Redis, run from the very files in deploy/, with secrets from make-secrets.sh.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { startServer, type Server } from "../../clients/testing/server";
import { setting } from "../../clients/testing/setting";
import { scratchPath, until } from "../e2e/operator";

export const checkout = (path: string) => join(setting("ORRERY_TEST_SOURCE_DIR"), path);

// Where ./dev puts the programs that it does not find.
const tools = ["haproxy", "promtool", "redis-server"].map((name) => checkout(`.tools/${name}`));
process.env.PATH = [process.env.PATH, "/usr/sbin", ...tools].join(delimiter);

/** A loopback address of this process's own, on which deploy/'s fixed ports are free. */
export const ADDRESS = [127, 64 + (process.pid >> 16), process.pid >> 8, process.pid]
    .map((part) => part & 255)
    .join(".");

export const secretPath = (name: string) => scratchPath(`secrets/${name}`);
export const secret = (name: string) => readFileSync(secretPath(name), "utf8");
execFileSync(checkout("deploy/make-secrets.sh"), [secretPath(""), "localhost"]);

export interface Daemon {
    stop(signal?: "SIGTERM" | "SIGKILL"): Promise<void>;
}

async function startDaemon(
    [program = "", ...flags]: string[],
    variables: Record<string, string>,
    isReady: (log: string) => Promise<boolean> | boolean,
): Promise<Daemon> {
    const child = spawn(program, flags, { env: { ...process.env, ...variables } });
    const kill = () => child.kill("SIGKILL");
    process.on("exit", kill);
    let log = "";
    for (const stream of [child.stdout, child.stderr])
        stream.setEncoding("utf8").on("data", (text: string) => (log += text));
    await once(child, "spawn");
    let hasEnded = false;
    const ended = once(child, "close").then(() => {
        hasEnded = true;
        process.off("exit", kill);
    });
    await until(() => {
        assert(!hasEnded, `${program} ended:\n${log}`);
        return isReady(log);
    });
    return {
        async stop(signal = "SIGTERM") {
            child.kill(signal);
            await ended;
        },
    };
}

// Nodes

/** Where node `index` listens. HAProxy is told before it starts. */
export const placeOf = (index: number) => ({ tcp: 7500 + 2 * index, http: 7501 + 2 * index });

export function startNode(index: number, flags: string[], variables = {}): Promise<Server> {
    return startServer(flags, {
        ORRERY_BIND: ADDRESS,
        ORRERY_PORT: String(placeOf(index).tcp),
        ORRERY_HTTP_PORT: String(placeOf(index).http),
        ORRERY_THREADS: "1",
        ...variables,
    });
}

/** With the variables that compose.yaml and nodes.yaml give it. */
export function startClusterNode(index: number, flags: string[]): Promise<Server> {
    return startNode(index, flags, {
        ORRERY_SECRET_FILE: secretPath("token-secret"),
        ORRERY_REDIS: `redis://orrery:${secret("redis-password")}@${ADDRESS}:${REDIS_PORT}`,
        ORRERY_NODE: `node-${index}`,
        ORRERY_ADVERTISE: `${ADDRESS}:${7410 + index}`,
        ORRERY_ADVERTISE_URL: `/nodes/${index}/ws`,
        // A slow machine is not a dead node.
        ORRERY_LEASE_MS: "60000",
    });
}

// Redis

const REDIS_PORT = "7379";

export function startRedis(folder: string): Promise<Daemon> {
    mkdirSync(folder, { recursive: true });
    const files = ["--dir", folder, "--aclfile", secretPath("redis-users.acl")];
    const place = ["--bind", ADDRESS, "--port", REDIS_PORT];
    const command = ["redis-server", checkout("deploy/redis/redis.conf"), ...files, ...place];
    return startDaemon(command, {}, (log) => log.includes("Ready to accept connections"));
}

/** Throws if Redis answers with an error. */
export function redisCli(user: "orrery" | "admin" | "probe" | "", ...words: string[]): string {
    const password = secret(user === "admin" ? "redis-admin-password" : "redis-password");
    const login = user ? ["--no-auth-warning", "--user", user, "--pass", password] : [];
    const flags = ["-e", "-h", ADDRESS, "-p", REDIS_PORT, ...login, ...words];
    return execFileSync("redis-cli", flags, { encoding: "utf8", stdio: "pipe" }).trim();
}

// HAProxy

export interface Proxy extends Daemon {
    /** `https://localhost:PORT/`. */
    readonly url: string;
}

export async function proxyMetrics(): Promise<string> {
    return (await fetch(`http://${ADDRESS}:7404/metrics`)).text();
}

/** Waits until the health checks have found exactly these nodes ready. */
export function untilReady(...indices: number[]): Promise<void> {
    const up =
        /(?<=^haproxy_server_check_status\{proxy="nodes_http",server=")\d+(?=",state="L7OK"\} 1)/gm;
    const count = `haproxy_backend_active_servers{proxy="nodes_http"} ${indices.length}\n`;
    return until(async () => {
        const metrics = await proxyMetrics();
        return metrics.includes(count) && String(metrics.match(up) ?? []) === String(indices);
    });
}

async function findFreePort(): Promise<number> {
    const holder = createServer().listen(0, "127.0.0.1");
    await once(holder, "listening");
    const { port } = holder.address() as AddressInfo;
    await once(holder.close(), "close");
    return port;
}

export function proxyVariables(nodeCount: number): Record<string, string> {
    const variables: Record<string, string> = {
        PROXY_CERTIFICATE: secretPath("tls.pem"),
        PROXY_TCP_ADDRESS: ADDRESS,
        PROXY_MONITOR: `${ADDRESS}:7404`,
        PROXY_MAX_CONNECTIONS: "200",
    };
    for (let index = 0; index < nodeCount; index++) {
        variables[`PROXY_NODE_${index}_TCP`] = `${ADDRESS}:${placeOf(index).tcp}`;
        variables[`PROXY_NODE_${index}_HTTP`] = `${ADDRESS}:${placeOf(index).http}`;
    }
    return variables;
}

export async function startProxy(nodeCount: number, variables = {}): Promise<Proxy> {
    // -dR, or it would share a port that another HAProxy has.
    const command = ["haproxy", "-db", "-dR", "-f", checkout("deploy/haproxy/haproxy.cfg")];
    const isReady = () => proxyMetrics().then(Boolean, () => false);
    for (;;) {
        // The tests' Chromium reaches no address but this one, where others may take the port first.
        const port = await findFreePort();
        const https = `127.0.0.1:${port}`;
        const all = { ...proxyVariables(nodeCount), PROXY_HTTPS: https, ...variables };
        try {
            return {
                ...(await startDaemon(command, all, isReady)),
                url: `https://localhost:${port}/`,
            };
        } catch (error) {
            if (!String(error).includes(`[${https}]`)) throw error;
        }
    }
}
