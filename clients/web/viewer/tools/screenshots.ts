// Photographs the viewer in each room, at desktop and phone sizes, into build/screenshots.
// Usage, from the checkout: node clients/testing/run.js THIS_FILE
// ROOMS=tower,pool and DEVICES=phone choose among them; TICK is the earliest moment;
// FLAGS are the server's.
import { type Client, connect } from "@orrery/client";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { openBrowser } from "../../../testing/browser";
import { startServer } from "../../../testing/server";
import { setting } from "../../../testing/setting";

const DEVICES = [
    { name: "desktop", columns: 3, options: { viewport: { width: 1280, height: 760 } } },
    {
        name: "phone",
        columns: 6,
        options: { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
    },
];
const SHEET_WIDTH_PX = 2000;
const FOLDER = join(setting("ORRERY_TEST_SOURCE_DIR"), "build/screenshots");

// A browser that draws in software would lower the quality of a moving picture.
async function pauseAll(client: Client, names: string[], tick: number): Promise<void> {
    for (const name of names) {
        const room = await client.join({ room: name, role: "admin" });
        await room.pause();
        for (let now = room.tick; now < tick; now++) await room.step();
        await room.leave();
    }
}

async function photograph(page: Page, url: string, room: string, path: string): Promise<Buffer> {
    await page.goto(`${url}#room=${room}`);
    await page.waitForFunction(`window.orrery?.room.name === ${JSON.stringify(room)}`);
    await page.evaluate("new Promise(requestAnimationFrame)");
    return page.screenshot({ path, style: "#paused { display: none }" });
}

async function saveSheet(browser: Browser, pictures: Buffer[], columns: number, path: string) {
    const page = await browser.newPage({ viewport: { width: SHEET_WIDTH_PX, height: 100 } });
    const images = pictures.map(
        (png) => `<img width="100%" src="data:image/png;base64,${png.toString("base64")}">`,
    );
    const grid = `display: grid; gap: 6px; grid-template-columns: repeat(${columns}, 1fr)`;
    await page.setContent(`<!doctype html><body style="${grid}; margin: 0">${images.join("")}`);
    await page.screenshot({ path, fullPage: true });
    await page.close();
}

const { ROOMS, DEVICES: chosen, TICK = "0", FLAGS } = process.env;
const browser = await openBrowser();
const server = await startServer(FLAGS?.split(" "));
const client = await connect(server.url);
try {
    const rooms = ROOMS?.split(",") ?? (await client.list()).rooms.map(({ name }) => name);
    await pauseAll(client, rooms, Number(TICK));
    for (const { name, columns, options } of DEVICES) {
        if (chosen?.includes(name) === false) continue;
        const page = await browser.newPage({
            ...options,
            reducedMotion: "reduce",
            bypassCSP: true,
        });
        page.setDefaultTimeout(120_000);
        const pictures = [];
        for (const room of rooms) {
            const path = join(FOLDER, `${room}-${name}.png`);
            pictures.push(await photograph(page, server.url, room, path));
        }
        await page.close();
        await saveSheet(browser, pictures, columns, join(FOLDER, `${name}.png`));
    }
} finally {
    await Promise.all([client.close(), browser.close()]);
    await server.stop();
}
