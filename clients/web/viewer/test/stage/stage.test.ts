// The stage in Chromium, drawing a real server's rooms.
import { connect, type Vec3 } from "@orrery/client";
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { openBrowser } from "../../../../testing/browser";
import { startServer } from "../../../../testing/server";
import { openBench } from "./bench.js";
import { SCENES } from "./scenes.js";

const VIEWPORT = { width: 240, height: 320 };

function open(page: Page, name: string) {
    return page.evaluate(async (name) => {
        const { bench } = window;
        await bench.open(name);
        bench.draw();
        return { colours: bench.colours(), ...bench.stage.stats };
    }, name);
}

/** The name of the body that is drawn where that body is. */
function seenAt(page: Page, name: string) {
    return page.evaluate((name) => {
        const { stage, room } = window.bench;
        const at = stage.project(room.body(name)?.position ?? [0, 0, 0]);
        return at && room.body(stage.pick(at.x, at.y)?.body ?? 0)?.name;
    }, name);
}

async function everyRoomDraws(page: Page, names: string[]): Promise<void> {
    assert.ok(names.length >= 15);
    for (const name of names) {
        assert.ok((await open(page, name)).colours > 30, name);
    }
}

async function bodiesArePicked(page: Page): Promise<void> {
    await open(page, "solids");
    assert.equal(await seenAt(page, "solid-6"), "solid-6");
    await open(page, "shut");
    assert.equal(await seenAt(page, "ball"), "ball");
    await open(page, "flat");
    assert.equal(await seenAt(page, "bob"), "bob");
    const point = await page.evaluate(() => {
        const { stage } = window.bench;
        const { x = 0, y = 0 } = stage.project([50, 70, 0]) ?? {};
        return stage.pointAt(x, y, [0, 0, 0], "level").map(Math.round);
    });
    assert.deepEqual(point, [50, 70, 0]);
}

/** The share of the picture's width that the points span. Fails if one is outside it. */
async function widthOf(page: Page, room: string, points: Vec3[]): Promise<number> {
    await open(page, room);
    const seen = await page.evaluate(
        (all) => all.map((at) => window.bench.stage.project(at)),
        points,
    );
    const xs = seen.map((at) => {
        assert.ok(
            at && at.x > 0 && at.x < VIEWPORT.width && at.y > 0 && at.y < VIEWPORT.height,
            room,
        );
        return at.x;
    });
    return (Math.max(...xs) - Math.min(...xs)) / VIEWPORT.width;
}

async function arenasAreFramed(page: Page): Promise<void> {
    const corners = (x: number, y: number, z: number) =>
        [-1, 1].flatMap((i) => [-1, 1].map((k): Vec3 => [i * x, y, k * z]));
    assert.ok((await widthOf(page, "ring", corners(2.83, 0, 2.83))) > 0.4);
    assert.ok((await widthOf(page, "pool", corners(1.39, 0.8, 0.755))) > 0.5);
    assert.ok((await widthOf(page, "shut", corners(2, 0, 2))) > 0.5);
}

async function cameraMoves(page: Page): Promise<void> {
    const look = () =>
        page.evaluate(() => {
            const { bench } = window;
            bench.draw();
            const { origin, direction } = bench.stage.ray(innerWidth / 2, innerHeight / 2);
            return { origin, direction, ball: bench.stage.project([-2, 0.5, 0]) };
        });
    const near = (value: number | undefined, expected: number) => {
        assert.ok(Math.abs((value ?? NaN) - expected) < 0.01, `${value}, not ${expected}`);
    };
    await open(page, "ring");
    const first = await look();
    await page.mouse.move(20, 20);
    await page.mouse.down();
    await page.mouse.move(200, 20);
    await page.mouse.up();
    const turned = await look();
    near(turned.origin[1], first.origin[1]);
    assert.ok(Math.abs(turned.direction[0] - first.direction[0]) > 0.2);

    await page.evaluate(() => {
        const { stage, room } = window.bench;
        stage.follow(room.body("ball")?.id);
        stage.setView("top");
    });
    const above = await look();
    near(above.direction[1], -1);
    near(above.ball?.x, VIEWPORT.width / 2);
    near(above.ball?.y, VIEWPORT.height / 2);
}

async function changesAreDrawn(page: Page): Promise<void> {
    await open(page, "shut");
    // The ball may still be settling, and a slow machine redraws at a lower quality.
    await page.waitForFunction(() => !window.bench.draw());
    await page.evaluate(async () => {
        const { room } = window.bench;
        await room.command({ remove: { body: "ball" } });
        await room.spawn({
            name: "egg",
            position: [0, 0.5, 0],
            shapes: [{ sphere: { radius: 0.1 } }],
        });
        await room.command({ setShape: { body: "egg", to: { sphere: { radius: 0.5 } } } });
    });
    await page.waitForFunction(() => {
        const { bench } = window;
        bench.draw();
        const { x = 0, y = 0 } = bench.stage.project([0, 0.5, 0]) ?? {};
        const hit = bench.stage.pick(x, y);
        const fromCentre = hit && Math.hypot(hit.point[0], hit.point[1] - 0.5, hit.point[2]);
        return hit?.body === bench.room.body("egg")?.id && Math.abs((fromCentre ?? 0) - 0.5) < 0.01;
    });
}

async function contextRecovers(page: Page): Promise<void> {
    await open(page, "solids");
    const colours = await page.evaluate(async () => {
        const { bench } = window;
        const next = (name: string) =>
            new Promise((resolve) => {
                bench.canvas.addEventListener(name, () => setTimeout(resolve));
            });
        const context = bench.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
        context?.loseContext();
        await next("webglcontextlost");
        bench.draw();
        context?.restoreContext();
        await next("webglcontextrestored");
        return bench.draw() && bench.colours();
    });
    assert.ok(Number(colours) > 30);
}

async function leavingFrees(page: Page): Promise<void> {
    const leave = () =>
        page.evaluate(() =>
            window.bench.open(undefined).then(() => window.bench.stage.stats.resources),
        );
    await open(page, "solids");
    // Three keeps the square of its sprites, and a table for lighting.
    assert.ok((await leave()) <= 2);
}

test("the stage", async (context) => {
    const [server, browser] = await Promise.all([startServer(), openBrowser()]);
    const client = await connect(server.url);
    try {
        for (const [name, scene] of Object.entries(SCENES)) {
            await client.createRoom(name, scene, { paused: true });
        }
        const names = (await client.list()).rooms
            .map(({ name }) => name)
            .filter((name) => name !== "crowd");
        const problems: string[] = [];
        const page = await openBench(browser, server.url, VIEWPORT, problems);
        await context.test("draws every room", () => everyRoomDraws(page, names));
        await context.test("picks a body where it is drawn, even in a shut box", () =>
            bodiesArePicked(page),
        );
        await context.test("frames a whole platform or table, but not a vast floor", () =>
            arenasAreFramed(page),
        );
        await context.test("orbits, follows a body and looks from above", () => cameraMoves(page));
        await context.test("redraws only when bodies come, go or change", () =>
            changesAreDrawn(page),
        );
        await context.test("draws 4,000 bodies in a few calls", async () => {
            assert.ok((await open(page, "crowd")).drawCalls <= 8);
        });
        await context.test("frees what a room held", () => leavingFrees(page));
        await context.test("draws again after its context is lost", () => contextRecovers(page));
        assert.deepEqual(problems, []);
    } finally {
        await Promise.all([client.close(), browser.close()]);
        await server.stop();
    }
});
