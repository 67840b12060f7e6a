// deploy/redis/redis.conf with the users from make-secrets.sh, and the manual's way to back it up.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchPath } from "../e2e/operator";
import { redisCli, startRedis } from "./site";

// Two writes, which Redis logs as a transaction.
const SCRIPT = "redis.call('SET', 'orrery:a', 1) redis.call('SET', 'orrery:b', 2)";

async function withRedis(folder: string, use: () => void) {
    const redis = await startRedis(folder);
    try {
        use();
    } finally {
        await redis.stop("SIGKILL");
    }
}

function assertWritten() {
    assert.equal(redisCli("orrery", "MGET", "orrery:a", "orrery:b"), "1\n2");
}

await test("a node has only its own keys, a probe only a ping, and a stranger nothing", () =>
    withRedis(scratchPath("rights"), () => {
        assert.match(redisCli("orrery", "INFO"), /aof_enabled:1/);
        assert.throws(() => redisCli("orrery", "SET", "other", "1"), /NOPERM/);
        assert.throws(() => redisCli("orrery", "FLUSHALL"), /NOPERM/);
        assert.equal(redisCli("probe", "PING"), "PONG");
        assert.throws(() => redisCli("probe", "GET", "orrery:a"), /NOPERM/);
        assert.throws(() => redisCli("", "GET", "orrery:a"), /NOAUTH/);
    }));

await test("a script's writes outlast a crash", async () => {
    await withRedis(scratchPath("crash"), () => redisCli("orrery", "EVAL", SCRIPT, "0"));
    await withRedis(scratchPath("crash"), assertWritten);
});

await test("a backup is restored as appendonly.aof in an empty folder", async () => {
    const [backup, restored] = [scratchPath("backup.rdb"), scratchPath("restored")];
    await withRedis(scratchPath("original"), () => {
        redisCli("orrery", "EVAL", SCRIPT, "0");
        redisCli("admin", "--rdb", backup);
    });
    mkdirSync(restored);
    copyFileSync(backup, join(restored, "appendonly.aof"));
    await withRedis(restored, assertWritten);
    await withRedis(restored, assertWritten);
});
