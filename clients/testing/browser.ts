// Headless Chromium, with WebGL in software.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // A page that asks another host for anything fails.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

function findChromium(): string {
    const path =
        process.env.ORRERY_TEST_CHROMIUM ??
        (process.env.PATH ?? "")
            .split(delimiter)
            .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
            .find(existsSync);
    assert(path, "chromium is not on the PATH: install it, or set ORRERY_TEST_CHROMIUM");
    return path;
}

/** The caller closes it. */
export function openBrowser(): Promise<Browser> {
    return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}
