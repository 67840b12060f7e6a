// One tab of the viewer, as a user works it, with a record of what it has asked for and said.
import type { Client, Room, Vec3 } from "@orrery/client";
import assert from "node:assert/strict";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { Stage } from "../../src/stage/stage.js";

declare global {
    /** What the page offers its console, once it has been in a room. */
    const orrery: { client: Client; room: Room; stage: Stage };
    /** The text of every toast so far. They pass too soon to be waited for. */
    const toasted: string[];
}

// Only a test that fails waits this long.
const PATIENCE_MS = 60_000;
const POLL_MS = 50;
const REST_MS = 100;

export class Tab {
    /** The address of every request and socket. */
    readonly requests: string[] = [];
    /** Uncaught errors, and whatever the page's content security policy blocked. */
    readonly faults: string[] = [];

    private constructor(
        readonly page: Page,
        readonly url: string,
    ) {
        page.setDefaultTimeout(PATIENCE_MS);
        page.on("request", (request) => this.requests.push(request.url()));
        page.on("websocket", (socket) => this.requests.push(socket.url()));
        page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
        page.on("console", (message) => {
            if (/Content.Security.Policy/i.test(message.text())) this.faults.push(message.text());
        });
    }

    static async open(browser: Browser, url: string, options: BrowserContextOptions): Promise<Tab> {
        const page = await browser.newPage({
            reducedMotion: "reduce",
            deviceScaleFactor: 0.5,
            ...options,
        });
        // Drawing in software would take all the processor that there is.
        await page.addInitScript((restMs) => {
            const request = requestAnimationFrame;
            window.requestAnimationFrame = (draw) => window.setTimeout(request, restMs, draw);
        }, REST_MS);
        await page.addInitScript(() => {
            const texts: string[] = [];
            Object.assign(window, { toasted: texts });
            new MutationObserver((changes) => {
                for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
                    if (node instanceof Element && node.matches(".toast")) {
                        texts.push(node.textContent);
                    }
                }
            }).observe(document, { childList: true, subtree: true });
        });
        return new Tab(page, url);
    }

    /** Waits until `condition`, which runs in the page, gives something truthy. */
    async until<Value>(condition: (value: Value) => unknown, value?: Value): Promise<void> {
        await this.page.waitForFunction(condition as () => unknown, value, { polling: POLL_MS });
    }

    /** `more` is the rest of the fragment, such as `&spectate`. */
    async enter(room: string, more = ""): Promise<void> {
        await this.page.goto(`${this.url}#room=${encodeURIComponent(room)}${more}`);
        await this.isIn(room);
    }

    async isIn(room: string): Promise<void> {
        await this.until(
            (name) =>
                typeof orrery === "object" &&
                orrery.room.name === name &&
                !orrery.room.closed &&
                !document.getElementById("bar")?.hidden,
            room,
        );
    }

    /** The selector's element is shown, with this in its text. */
    async shows(selector: string, text: string | RegExp): Promise<void> {
        await this.page.locator(selector, { hasText: text }).first().waitFor();
    }

    async hasToasted(text: string): Promise<void> {
        await this.until((text) => toasted.some((said) => said.includes(text)), text);
    }

    async positionOf(body: string): Promise<Vec3> {
        const position = await this.page.evaluate((name) => orrery.room.body(name)?.position, body);
        assert(position, `there is no ${body}`);
        return position;
    }

    /** Where a point of the world is on the screen, once the camera has come to rest. */
    async pixelOf(point: Vec3): Promise<{ x: number; y: number }> {
        return this.page.evaluate(async (point) => {
            for (let last; ;) {
                await new Promise(requestAnimationFrame);
                const now = orrery.stage.project(point);
                if (now && last && Math.hypot(now.x - last.x, now.y - last.y) < 0.01) return now;
                last = now;
            }
        }, point);
    }

    async click(point: Vec3): Promise<void> {
        const { x, y } = await this.pixelOf(point);
        await this.page.mouse.click(x, y);
    }

    async drag(from: Vec3, to: Vec3): Promise<void> {
        const [start, end] = [await this.pixelOf(from), await this.pixelOf(to)];
        const { mouse } = this.page;
        await mouse.move(start.x, start.y);
        await mouse.down();
        await mouse.move(end.x, end.y);
        await mouse.up();
    }

    async dropFile(name: string, text: string): Promise<void> {
        const dataTransfer = await this.page.evaluateHandle(
            (file) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([file.text], file.name));
                return transfer;
            },
            { name, text },
        );
        await this.page.dispatchEvent("body", "dragover", { dataTransfer });
        await this.page.locator("#drop-zone").waitFor();
        await this.page.dispatchEvent("#drop-zone", "drop", { dataTransfer });
    }
}
