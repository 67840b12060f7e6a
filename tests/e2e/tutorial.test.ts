// Follows docs/tutorial.md: its own files and commands, with free ports in place of its fixed ones.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Browser, Page } from "playwright-core";
import { openBrowser } from "../../clients/testing/browser";
import { startServer } from "../../clients/testing/server";
import { setting } from "../../clients/testing/setting";

const PATIENCE_MS = 120_000;
const source = setting("ORRERY_TEST_SOURCE_DIR");
const tutorial = readFileSync(join(source, "docs/tutorial.md"), "utf8");
const blocks = [...tutorial.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(
    ([, language = "", text = ""]) => ({ language, text }),
);

/** Where the reader works, with a checkout of their own for pip to write in. */
class Desk {
    readonly folder = mkdtempSync(join(tmpdir(), "orrery-tutorial-"));
    private readonly checkout = join(this.folder, "checkout");
    private readonly options = {
        cwd: this.folder,
        env: {
            PATH: `${dirname(setting("ORRERY_TEST_SERVER"))}:${process.env.PATH ?? ""}`,
            HOME: this.folder,
            CHECKOUT: this.checkout,
            PIP_NO_INDEX: "1",
            PYTHONUNBUFFERED: "1",
        },
    };

    constructor(private readonly context: TestContext) {
        context.after(() => {
            rmSync(this.folder, { recursive: true });
        });
        const filter = (path: string) => !/_pb2\.|^build$|\.egg-info$/.test(basename(path));
        for (const part of ["proto/orrery", "clients/python"]) {
            cpSync(join(source, part), join(this.checkout, part), { recursive: true, filter });
        }
    }

    save(name: string, change = (text: string) => text): void {
        const block = blocks.find(({ text }) => text.split("\n", 1)[0]?.includes(` ${name}`));
        assert(block && block.language !== "sh", `the tutorial has no file ${name}`);
        writeFileSync(join(this.folder, name), change(block.text));
    }

    run(script: string): string {
        return execFileSync("sh", ["-ec", script], { ...this.options, encoding: "utf8" });
    }

    start(command: string) {
        const child = spawn("sh", ["-c", `exec ${command}`], this.options);
        child.stderr.pipe(process.stderr);
        this.context.after(() => child.kill());
        return child;
    }
}

async function openGame(browser: Browser, url: string, errors: string[]): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 640, height: 640 } });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(url);
    return page;
}

function shows(page: Page, status: RegExp): Promise<void> {
    return page.locator("#status", { hasText: status }).waitFor();
}

/** Waits until the canvas has some of each colour. */
async function draws(page: Page, colours: number[]): Promise<void> {
    await page.waitForFunction((wanted) => {
        const image = document
            .querySelector("canvas")
            ?.getContext("2d")
            ?.getImageData(0, 0, 500, 500);
        if (!image) return false;
        const pixels = new DataView(image.data.buffer);
        const seen = new Set<number>();
        for (let at = 0; at < pixels.byteLength; at += 4) seen.add(pixels.getUint32(at) >>> 8);
        return wanted.every((colour) => seen.has(colour));
    }, colours);
}

test("the tutorial makes a game for two pages, in which its bot beats a still player", async (t) => {
    const [simulate, serve, servePage, install, runBot, ...rest] = blocks
        .filter(({ language }) => language === "sh")
        .map(({ text }) => text.replace(/( &)?\n$/, ""));
    assert(simulate && serve && servePage && install && runBot && rest.length === 0);
    const desk = new Desk(t);

    desk.save("sumo.json");
    desk.save("sumo.lua");
    assert.match(desk.run(simulate), /^{"tick":60,/);

    const pageServer = desk.start(servePage.replace("8000", "0"));
    const [, port] = /port (\d+)/.exec(String(await once(pageServer.stdout, "data"))) ?? [];
    assert(port);
    const flags = serve.replace("8000", port).replace("=", `=${desk.folder}/`).split(" ").slice(1);
    const server = await startServer(flags);
    t.after(() => server.stop());
    desk.save("index.html", (text) => text.replaceAll("http://127.0.0.1:7401/", server.url));
    desk.save("bot.py", (text) => text.replace("127.0.0.1:7400", server.address));
    desk.run(install);

    const browser = await openBrowser();
    t.after(() => browser.close());
    const errors: string[] = [];
    const first = await openGame(browser, `http://localhost:${port}/`, errors);
    await shows(first, /Waiting/);
    const second = await openGame(browser, `http://localhost:${port}/`, errors);
    await shows(second, /you 0/);
    await draws(second, [0xe9d8a6, 0xe5484d, 0x3e7bfa]);

    // The second player rolls off the ring in every round.
    await second.keyboard.down("ArrowRight");
    await shows(first, /you [12]/);
    await second.close();
    await shows(first, /Waiting/);

    const bot = desk.start(runBot);
    await shows(first, /Winner: bot/);
    assert.equal(bot.exitCode, null);
    assert.deepEqual(errors, []);
});
