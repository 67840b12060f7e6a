// Opens page.ts in a browser, at a server's own address.
import { build } from "esbuild";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { setting } from "../../../../testing/setting";

/** `problems` gains each error or warning of the page's. */
export async function openBench(
    browser: Browser,
    url: string,
    viewport: { width: number; height: number },
    problems: string[],
): Promise<Page> {
    const { outputFiles } = await build({
        entryPoints: [join(setting("ORRERY_TEST_WORKSPACE"), "web/viewer/test/stage/page.ts")],
        bundle: true,
        write: false,
    });
    const page = await browser.newPage({ viewport, bypassCSP: true, reducedMotion: "reduce" });
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
        if (/THREE\.|WebGL:|GL_INVALID/.test(message.text()) && message.type() !== "log") {
            problems.push(message.text());
        }
    });
    await page.goto(`${url}healthz`);
    await page.addScriptTag({ content: outputFiles[0]?.text ?? "" });
    return page;
}
