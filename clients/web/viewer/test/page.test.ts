// The viewer in Chromium, served by the real server: a desktop's tab and a phone's.
import { type BodyDef, connect, type Scene, type Vec3 } from "@orrery/client";
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openBrowser } from "../../../testing/browser.js";
import { startServer } from "../../../testing/server.js";
import { startRelay } from "../../../testing/relay.js";
import { movedTo, serverMessage } from "../../../testing/scripted_node.js";
import { Tab } from "./page/tab.js";

const HOME: Vec3 = [0, 0.5, 0];
const FLOOR: BodyDef = { motion: "static", shapes: [{ plane: {} }] };
const CRATE: BodyDef = {
    name: "crate",
    shared: true,
    mass: 4,
    position: HOME,
    shapes: [{ box: { halfExtents: [0.5, 0.5, 0.5] } }],
};

const SECRET = "0123456789abcdef0123456789abcdef";
// A busy machine must not lose a handshake.
const PATIENT = ["--handshake-timeout-ms", "120000"];

const data = mkdtempSync(join(tmpdir(), "orrery-viewer-"));
const server = await startServer([...PATIENT, "--data", data]);
const relay = await startRelay(server.httpPort);
const admin = await connect(server.url, { user: "admin", timeoutMs: 120_000 });
const browser = await openBrowser();
// With `players`, pausing takes an admin's seat, as it does on a server that has a secret.
await makeRoom("playroom", { players: { grace: 600 } });

// WebGL runs in software here, so there are two small tabs, which change rooms as seldom as they can.
const desk = await Tab.open(browser, relay.url, { viewport: { width: 480, height: 400 } });
const phone = await Tab.open(browser, server.url, {
    viewport: { width: 320, height: 480 },
    hasTouch: true,
    isMobile: true,
});
for (const [tab, user] of [
    [desk, "ann"],
    [phone, "bob"],
] as const) {
    await tab.page.goto(`${tab.url}#lobby`);
    await tab.page.fill("#user", user);
    await tab.page.keyboard.press("Tab");
}

async function makeRoom(name: string, scene: Scene = {}): Promise<void> {
    await admin.createRoom(name, { bodies: [FLOOR, CRATE], ...scene });
}

/** Both tabs are players in it, and see the crate alone, where it began. */
async function tidyPlayroom(): Promise<void> {
    const room = await admin.join({ room: "playroom", role: "admin" });
    for (const { id, name, motion } of [...room.bodies.values()]) {
        if (motion === "dynamic" && name !== "crate") await room.command({ remove: { body: id } });
    }
    const still = { rotation: [0, 0, 0, 1], velocity: [0, 0, 0], angularVelocity: [0, 0, 0] };
    const { tick } = await room.command({ setState: { body: "crate", position: HOME, ...still } });
    await room.leave();
    for (const tab of [desk, phone]) {
        await tab.enter("playroom");
        await tab.until((tick) => orrery.room.frame().tick > tick + 1, tick);
    }
}

async function flickCrateAndSeeIt(): Promise<void> {
    await desk.drag(HOME, [1.5, 0.5, 0]);
    await phone.until(() => Number(orrery.room.body("crate")?.pose.position[0]) > 0.25);
}

function tokenFor(role: string, secret: string): string {
    const claims = { sub: "cy", role, exp: Math.round(Date.now() / 1000) + 3600 };
    const signed = [{ alg: "HS256" }, claims]
        .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
        .join(".");
    return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

function countThrown(): number {
    return [...orrery.room.bodies.values()].filter(({ tag }) => tag === "thrown").length;
}

test("the bare address leads to the tower, and one click brings its roof down", async () => {
    await desk.page.goto(desk.url);
    await desk.isIn("tower");
    await desk.shows("#hint", "Click to throw");
    const roof = await desk.page.evaluate(() => {
        const pieces = [...orrery.room.bodies.values()].filter(({ tag }) => tag === "piece");
        const { id, position } = pieces.reduce((a, b) => (a.position[1] > b.position[1] ? a : b));
        return { id, height: position[1] };
    });
    await desk.click([0, roof.height / 2, 0]);
    await desk.until(
        ({ id, height }) => Number(orrery.room.body(id)?.position[1]) < height - 0.5,
        roof,
    );
});

test("a flick in one page moves the body in another", async () => {
    await tidyPlayroom();
    await flickCrateAndSeeIt();
});

test("a tap in one page makes a body in another", async () => {
    await tidyPlayroom();
    const { x, y } = await phone.pixelOf(HOME);
    await phone.page.touchscreen.tap(x, y);
    await desk.until(countThrown);
});

test("pause stops the room for everybody, and step moves it on by one tick", async () => {
    await tidyPlayroom();
    await desk.page.click("#pause");
    await phone.shows("#paused", "Paused");
    const tick = await phone.page.evaluate(async () => (await orrery.room.refreshInfo()).tick);
    await desk.page.keyboard.press(".");
    await phone.until((tick) => orrery.room.tick === tick + 1, tick);
    await desk.page.keyboard.press("p");
    await phone.until((tick) => !orrery.room.paused && orrery.room.tick > tick + 1, tick);
});

test("a page says that its connection is cut, catches up, and plays on", async () => {
    await tidyPlayroom();
    relay.refusing = true;
    relay.cut();
    await desk.shows("#link-state", "The connection was lost");
    await phone.until(() => orrery.room.players.get("ann")?.away);
    await phone.page.evaluate(() =>
        orrery.room.spawn({
            name: "missed",
            position: [0, 0.2, -2],
            shapes: [{ sphere: { radius: 0.2 } }],
        }),
    );
    await desk.click(HOME);

    relay.refusing = false;
    await desk.page.locator("#link-state").waitFor({ state: "hidden" });
    await desk.until(() => orrery.room.body("missed"));
    await flickCrateAndSeeIt();
    assert.equal(await phone.page.evaluate(countThrown), 0, "a click during the cut was kept");
});

test("a page follows a move with no banner, and keeps its camera and its selection", async () => {
    await tidyPlayroom();
    await desk.page.keyboard.press("n");
    await desk.page.keyboard.press("f");
    const view = await desk.pixelOf([1, 0, 1]);
    const before = await desk.page.evaluateHandle(() => {
        const seen = { room: orrery.room, info: orrery.room.info, banners: 0 };
        const banner = document.getElementById("link-state") as Node;
        new MutationObserver(() => seen.banners++).observe(banner, { attributes: true });
        return seen;
    });
    const reason = movedTo({ url: "/ws" });
    const goodbye = serverMessage({ case: "goodbye", value: { reason } });
    const binaryFrame = 0x82;
    relay.inject(Uint8Array.of(binaryFrame, goodbye.length, ...goodbye));

    await desk.page.waitForFunction(
        ({ room, info }) => room.info !== info && room.tick > room.info.tick,
        before,
    );
    const after = await before.evaluate(({ room, banners }) => [room === orrery.room, banners]);
    assert.deepEqual(after, [true, 0]);
    assert.equal(await desk.page.getAttribute("#follow", "aria-pressed"), "true");
    const { x, y } = await desk.pixelOf([1, 0, 1]);
    assert(Math.hypot(x - view.x, y - view.y) < 2, "the camera has moved");
    await desk.page.keyboard.press("f");
    await desk.page.keyboard.press("Escape");
    await desk.page.keyboard.press("c");
    await flickCrateAndSeeIt();
});

test("the lobby names a room's node", async () => {
    await tidyPlayroom();
    await phone.page.evaluate(() => {
        const { client } = orrery;
        const list = client.list.bind(client);
        client.list = async () => {
            const { rooms, templates } = await list();
            return { rooms: rooms.map((room) => ({ ...room, node: "node-b" })), templates };
        };
    });
    await phone.page.goto(`${phone.url}#lobby`);
    await phone.shows(".card .facts", "on node-b");
    await phone.page.evaluate(() => Reflect.deleteProperty(orrery.client, "list"));
});

test("the shared link opens a page that inspects, and cannot act", async () => {
    await tidyPlayroom();
    await desk.page.click("#share");
    const link = new URL(await desk.page.inputValue("#share-link"));
    await desk.page.keyboard.press("Escape");
    assert.equal(link.href, `${desk.url}#room=playroom&spectate`);

    await phone.page.goto(phone.url + link.hash);
    await phone.shows("#watching", "Watching");
    assert.equal(await phone.page.isVisible("#dock"), false);
    await phone.drag(HOME, [1.5, 0.5, 0]);
    await phone.click(HOME);
    await phone.shows("#inspector", /Name\s*crate.*Mass\s*4 kg/);
    for (const key of ["Enter", "ArrowRight", "p"]) await phone.page.keyboard.press(key);

    // The server refuses too. Its answer comes after those to anything that the page sent.
    const refusal = await phone.page.evaluate(() =>
        orrery.room
            .command({ impulse: { body: "crate", linear: [40, 0, 0] } })
            .catch((error: unknown) => (error as { code: string }).code),
    );
    assert.equal(refusal, "forbidden");
    assert.deepEqual(await phone.page.evaluate(() => toasted), []);
    const { bodies, state } = await desk.page.evaluate(() => orrery.room.refreshInfo());
    assert.equal(bodies, 2);
    assert.notEqual(state, "paused");
    assert(Math.abs((await desk.positionOf("crate"))[0]) < 0.01);
});

test("the details show who is there, and three graphs with readings", async () => {
    await Promise.all([desk.enter("playroom"), phone.enter("playroom", "&spectate")]);
    if (await phone.page.isHidden("#details")) await phone.page.tap("#toggle-details");
    await phone.shows("#roster", "ann");
    await phone.shows(".graph", /Tick time[\d.,]+ ms/);
    await phone.shows(".graph", /Round trip[\d.,]+ ms/);
    await phone.shows(".graph", /Bandwidth[\d.,]+ kB\/s/);
});

test("a recording from the button is scrubbed from the lobby, and forked", async () => {
    // A real tap first waits for several frames, which are slow here.
    const press = (selector: string) => phone.page.locator(selector).dispatchEvent("click");
    await tidyPlayroom();
    await phone.page.tap("#record");
    await phone.page.locator("#record[aria-pressed=true]").waitFor();
    await phone.page.evaluate(() =>
        orrery.room.command({ impulse: { body: "crate", linear: [20, 0, 0] } }),
    );
    await phone.until(() => Number(orrery.room.body("crate")?.position[0]) > 0.25);
    await press("#record");
    await phone.hasToasted("The recording is saved");
    await press("#to-lobby");
    await press("#recordings .cover");

    const crateIs = (moved: boolean) =>
        phone.until(
            (moved) =>
                orrery.room.paused &&
                Number(orrery.room.body("crate")?.pose.position[0]) > 0.1 === moved,
            moved,
        );
    await phone.shows("#scrubber", "1×");
    assert.equal(await phone.page.isVisible("#dock"), false);
    await phone.page.keyboard.press("End");
    await crateIs(true);
    await phone.page.tap("#scrub", { position: { x: 1, y: 20 } });
    await crateIs(false);
    await phone.shows("#elapsed", "0:00.0");

    await press("#fork");
    await phone.until(() => orrery.room.name.startsWith("fork-"));
    assert(Math.abs((await phone.positionOf("crate"))[0]) < 0.01);
    await press("#to-lobby");
    await press("#rooms button:visible");
    await press("#confirm");
    await phone.page.locator("#rooms >> text=fork-").waitFor({ state: "detached" });
});

test("a refused throw, a closed room and a missing one are told in words", async () => {
    await makeRoom("strict", { players: { commands: ["impulse"] } });
    await desk.enter("strict");
    await desk.click(HOME);
    await desk.hasToasted("That is not allowed here");
    await admin.closeRoom("strict");
    await desk.hasToasted("The room has been closed.");
    await desk.shows("#lobby", "tower");
    await desk.page.goto(`${desk.url}#room=nowhere`);
    await desk.hasToasted("There is no room “nowhere”.");
});

test("two players from the lobby take sides, and steer by keys and by the stick", async () => {
    for (const tab of [desk, phone]) {
        await tab.page.goto(`${tab.url}#lobby`);
        await tab.page.click("text=Play the ball game");
        await tab.isIn("ball-1");
    }
    await desk.shows("#score", /Red \(you\) 0\s*Blue 0/);
    await phone.shows("#score", /Red 0\s*Blue \(you\) 0/);

    const hasRun = async (runner: Tab, watcher: Tab, name: string, push: () => Promise<void>) => {
        await watcher.until((name) => orrery.room.body(name), name);
        await runner.pixelOf([0, 0, 0]);
        const from = await watcher.positionOf(name);
        const { right } = await runner.page.evaluate(() => orrery.stage.heading());
        await push();
        await watcher.until(
            ({ name, from, right }) => {
                const [x, , z] = orrery.room.body(name)?.position ?? from;
                return (x - from[0]) * right[0] + (z - from[2]) * right[2] > 1;
            },
            { name, from, right },
        );
    };
    await hasRun(desk, phone, "player:ann", () => desk.page.keyboard.down("d"));
    await desk.page.keyboard.up("d");

    await phone.page.locator("#stick").waitFor();
    const stick = await phone.page.locator("#stick").boundingBox();
    assert(stick);
    const finger = await phone.page.context().newCDPSession(phone.page);
    const touchPoints = [{ x: stick.x + 0.9 * stick.width, y: stick.y + stick.height / 2 }];
    await hasRun(phone, desk, "player:bob", async () => {
        await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
    });
    await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
});

test("a player jumps and kicks, by the keys and by the buttons", async () => {
    const game = await admin.join({ template: "ball", room: "drill", role: "admin" });
    const presses = [
        [desk, () => desk.page.keyboard.press("Space"), () => desk.page.keyboard.press("e")],
        [phone, () => phone.page.tap("#jump"), () => phone.page.tap("#kick")],
    ] as const;
    for (const [tab, jump, kick] of presses) {
        await tab.enter("drill");
        const name = `player:${await tab.page.evaluate(() => orrery.room.user)}`;
        await tab.until((name) => orrery.room.body(name), name);
        const height = () => Number(game.body(name)?.position[1]);
        // A press in the air, or in a kick's pause, rightly does nothing.
        const pressUntil = async (press: () => Promise<void>, holds: () => boolean) => {
            const seen = new Set<boolean>();
            const stop = game.on("snapshot", () => seen.add(holds()));
            for (let tries = 0; !seen.has(true); tries++) {
                assert(tries < 100, `${press.toString()} did nothing`);
                await press();
                await sleep(200);
            }
            stop();
        };
        // It stands at 0.9 m, and 4 m/s lifts it by 0.8 m.
        await pressUntil(jump, () => height() > 1.2);

        const still = { velocity: [0, 0, 0], angularVelocity: [0, 0, 0] };
        await game.command({ setState: { body: name, position: [0, 0.9, -1.5], ...still } });
        const { tick } = await game.command({
            setState: { body: "ball", position: HOME, ...still },
        });
        await pressUntil(
            kick,
            () => game.tick > tick && Number(game.body("ball")?.position[2]) > 2,
        );
        await tab.enter("playroom");
    }
    await game.leave();
});

test("a room, a player, a body and a side that are named with HTML show as text", async () => {
    const html = (what: string) => `<img src=x alt="${what}">&amp;`;
    await makeRoom(html("room"), {
        metadata: { description: html("description") },
        bodies: [FLOOR, { ...CRATE, name: html("body") }],
    });
    const referee = await admin.join({ room: html("room"), role: "admin" });
    await referee.setGameState("score", { [html("side")]: 1 });
    await referee.leave();
    const countImages = (tab: Tab) => tab.page.locator("img[src=x]").count();

    await phone.page.goto(`${phone.url}#lobby`);
    await phone.shows(".card h3", html("room"));
    await phone.shows(".card .description", html("description"));
    await desk.enter(html("room"), `&user=${encodeURIComponent(html("user"))}`);
    await desk.page.keyboard.press("n");
    await desk.page.keyboard.press("i");
    await desk.shows("#room-name", html("room"));
    await desk.shows("#roster", html("user"));
    await desk.shows("#inspector", html("body"));
    await desk.shows("#score", html("side"));
    assert.deepEqual([await countImages(desk), await countImages(phone)], [0, 0]);
});

test("a dropped scene, with a BOM and CRLF, makes a room under a name that is free", async () => {
    const text = `\uFEFF${JSON.stringify({ bodies: [FLOOR, CRATE] }, null, 2)}`;
    for (const room of ["my level", "my level-2"]) {
        await desk.dropFile("my level.json", text.replaceAll("\n", "\r\n"));
        await desk.isIn(room);
        assert.equal(await desk.page.evaluate(() => orrery.room.bodies.size), 2);
    }
});

test("a scene that is chosen in the lobby, saved as UTF-16, makes a room", async () => {
    await desk.page.goto(`${desk.url}#lobby`);
    const opening = desk.page.waitForEvent("filechooser");
    await desk.page.click("#choose-scene");
    const buffer = Buffer.from(`\uFEFF${JSON.stringify({ bodies: [FLOOR, CRATE] })}`, "utf16le");
    await (await opening).setFiles({ name: "100% café #1.JSON", mimeType: "", buffer });
    await desk.isIn("100% café #1");
});

test("a dropped scene that is wrong makes no room, and the page says where and why", async () => {
    const cases = [
        ['{"bodies": [{"shapes": [{"sphere": {"radius": -1}}]}]}', /sphere\.radius.*-1/],
        [JSON.stringify({ bodies: [CRATE, CRATE] }), /bodies\[1\].*crate/],
        ['{\n"bodies": [\n}', /line 3|:3:|^3:/],
    ] as const;
    for (const [text, cause] of cases) {
        await desk.dropFile("wrong.json", text);
        await desk.shows("#report-title", "wrong.json was refused");
        assert.match(await desk.page.innerText("#report"), cause);
        await desk.page.keyboard.press("Escape");
    }
    const { rooms } = await admin.list();
    assert(!rooms.some(({ name }) => name.startsWith("wrong")));
});

test("a page with no WebGL asks for a token, and offers what its role allows", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "orrery-viewer-"));
    writeFileSync(join(folder, "secret"), SECRET);
    const guarded = await startServer([...PATIENT, "--secret-file", join(folder, "secret")]);
    const tab = await Tab.open(browser, guarded.url, { viewport: { width: 480, height: 400 } });
    t.after(async () => {
        await tab.page.close();
        await guarded.stop();
        rmSync(folder, { recursive: true });
    });

    await tab.page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await tab.page.goto(`${tab.url}#room=yard`);
    await tab.page.fill("#token", tokenFor("player", "another secret"));
    await tab.page.keyboard.press("Enter");
    await tab.shows("#token-problem", "signed with this server's secret");
    await tab.page.fill("#token", tokenFor("player", SECRET));
    await tab.page.keyboard.press("Enter");
    await tab.shows("#no-picture", "WebGL 2 is missing");
    assert.equal(await tab.page.isVisible("#pause"), false);

    await tab.enter("yard", `&token=${tokenFor("admin", SECRET)}`);
    await tab.page.click("#pause");
    await tab.shows("#paused", "Paused");
    assert.equal(await tab.page.evaluate(() => location.hash), "#room=yard");
    assert.deepEqual(tab.faults, []);
});

test("no request has left the page's origin, and nothing has thrown", () => {
    for (const { url, requests, faults } of [desk, phone]) {
        const hosts = new Set(requests.map((request) => new URL(request).host));
        assert.deepEqual([...hosts], [new URL(url).host]);
        assert.deepEqual(faults, []);
    }
});

after(async () => {
    await browser.close();
    await admin.close();
    relay.close();
    await server.stop();
    rmSync(data, { recursive: true });
});
