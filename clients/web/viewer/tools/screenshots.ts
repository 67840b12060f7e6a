// Photographs the viewer in each built-in room, at desktop and phone sizes.
// Usage, from the checkout: [ROOMS=tower,pool] node clients/testing/run.js THIS_FILE
// The pictures go to build/screenshots.
import { connect } from "@orrery/client";
import { join } from "node:path";
import { openBrowser } from "../../../testing/browser";
import { startServer } from "../../../testing/server";
import { setting } from "../../../testing/setting";

const DEVICES = {
    desktop: { viewport: { width: 1280, height: 760 } },
    phone: { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
};

const folder = join(setting("ORRERY_TEST_SOURCE_DIR"), "build/screenshots");
const [server, browser] = await Promise.all([startServer(), openBrowser()]);
const client = await connect(server.url);
try {
    const names = process.env.ROOMS?.split(",") ?? (await client.list()).rooms.map(({ name }) => name);
    for (const name of names) {
        // Paused, since a browser that draws in software would lower the quality of a moving picture.
        const room = await client.join({ room: name, role: "admin" });
        await room.pause();
        for (const [device, options] of Object.entries(DEVICES)) {
            const page = await browser.newPage(options);
            await page.goto(`${server.url}#room=${name}`);
            await page.waitForFunction("window.orrery?.room && window.orrery.stage.stats.frames > 0");
            await page.screenshot({ path: join(folder, `${name}-${device}.png`) });
            await page.close();
        }
        await room.leave();
    }
} finally {
    await Promise.all([client.close(), browser.close()]);
    await server.stop();
}
