// One stay in a room: puts the picture, the panels and the controls together, and draws frames.
import type { Client } from "@orrery/client";
import { type Context, hasTouch, isBallGame, listen, onClick, plays } from "./context.js";
import { offerLink } from "./dialogs.js";
import { fill, find } from "./dom.js";
import { Keys } from "./keys.js";
import { openDialog } from "./notices.js";
import { Details } from "./panels/details.js";
import { showScore } from "./panels/score.js";
import { adminOf } from "./play/admin.js";
import { Hand } from "./play/hand.js";
import { offerRecording } from "./play/record.js";
import { Scrubber } from "./play/scrubber.js";
import { Steering } from "./play/steering.js";
import { offerTimeControls } from "./play/time.js";
import { Selection } from "./selection.js";
import { figure } from "./words.js";

const HINT_MS = 6000;

/** `dial` opens another connection as the same user. */
export function startVisit(context: Context, dial: () => Promise<Client>): void {
    const { room, stage, signal } = context;
    stage?.show(room);
    showFurniture(context);

    const keys = new Keys(signal);
    const selection = new Selection(context, keys);
    const details = new Details(context, selection, keys);
    const hand = new Hand(context, selection, details, keys);
    const steering = plays(room) ? new Steering(context, selection, hand, keys) : undefined;
    offerTime(context, keys, dial);
    showScore(context);
    showHint(context, steering?.hasCharacter ?? false);
    keepClearOfPanels(context);

    const help = () => {
        openDialog("help-dialog");
    };
    keys.bind("?", "This help", help);
    onClick(context, "show-help", help);
    onClick(context, "share", () => {
        offerLink(room.name);
    });

    const draw = (nowMs: number) => {
        if (signal.aborted || room.closed) return;
        requestAnimationFrame(draw);
        const frame = room.frame(nowMs);
        steering?.update(nowMs);
        hand.update();
        stage?.draw(frame, nowMs);
    };
    requestAnimationFrame(draw);
    // For the browser's console.
    Object.assign(window, { orrery: { client: context.client, room, stage } });
}

function offerTime(context: Context, keys: Keys, dial: () => Promise<Client>): void {
    const { client, room } = context;
    const asAdmin = room.role === "spectator" ? undefined : adminOf(context, dial);
    const isAdmin = client.role === "admin";
    if (room.playback) {
        new Scrubber(context, room.playback, keys, isAdmin ? asAdmin : undefined);
    } else if (asAdmin) {
        offerTimeControls(context, keys, asAdmin);
        if (isAdmin) void offerRecording(context, keys, asAdmin);
    }
}

function showBadges(context: Context): void {
    const { room } = context;
    const watches = room.role === "spectator";
    const delayS = watches && !room.playback ? room.info.spectatorDelay : 0;
    find("watching").hidden = !watches || delayS > 0;
    find("delayed").hidden = delayS === 0;
    fill(find("delayed"), `${figure(delayS)} s behind`);
    // A replay's own bar shows that it is paused.
    const showPaused = () => (find("paused").hidden = !room.paused || room.playback !== undefined);
    showPaused();
    listen(context, "paused", showPaused);
}

function showFurniture(context: Context): void {
    const { room, stage, signal } = context;
    const watches = room.role === "spectator";
    document.title = `${room.name} · Orrery`;
    fill(find("room-name"), room.name);
    find("to-lobby", HTMLAnchorElement).hash = watches ? "lobby&spectate" : "lobby";
    find("dock").hidden = !plays(room);
    find("pad").hidden = find("scrubber").hidden = find("record").hidden = true;
    find("no-picture").hidden = stage !== undefined;
    find("cameras").hidden = stage === undefined;
    find("bar").hidden = find("foot").hidden = false;
    showBadges(context);

    const canvas = find("canvas");
    canvas.focus();
    // After a click the space bar should jump, and not press the same button again. This comes
    // before the button acts, so that a dialog gives the focus back to the canvas too.
    const giveBackKeys = ({ detail }: MouseEvent) => {
        if (detail > 0) canvas.focus();
    };
    for (const id of ["bar", "cameras", "foot"]) {
        find(id).addEventListener("click", giveBackKeys, { signal, capture: true });
    }
    signal.addEventListener("abort", () => {
        stage?.show(undefined);
        for (const id of ["bar", "cameras", "foot", "score", "details", "no-picture"]) {
            find(id).hidden = true;
        }
    });
}

function hintFor({ room }: Context, steers: boolean): string {
    const [touch, click] = hasTouch() ? [true, "Tap"] : [false, "Click"];
    if (room.role === "spectator" && room.info.spectatorDelay > 0 && room.bodies.size === 0) {
        return `Spectators see this room ${figure(room.info.spectatorDelay)} s late, so it starts empty.`;
    }
    if (!plays(room)) return `Drag to look around. ${click} a body to inspect it.`;
    if (isBallGame(room)) {
        return touch ? "Run at the ball and kick it." : "WASD to run, Space to jump, E to kick.";
    }
    if (steers) return touch ? "Walk with the stick." : "WASD to walk, Space to jump.";
    const spawn = room.info.system === "planar" ? "drop" : "throw";
    return `${click} to ${spawn} a ball. Drag a body to flick it.`;
}

/** It stays until a while after the user first does something. */
function showHint(context: Context, steers: boolean): void {
    const { room, signal, stage } = context;
    const hint = find("hint");
    fill(find("about"), room.info.metadata.description ?? "");
    const advise = () => {
        fill(find("advice"), hintFor(context, steers));
    };
    advise();
    listen(context, "paused", advise);
    hint.classList.toggle("faded", stage === undefined);
    const fadeLater = () =>
        setTimeout(() => {
            if (!signal.aborted) hint.classList.add("faded");
        }, HINT_MS);
    for (const name of ["pointerdown", "keydown"]) {
        addEventListener(name, fadeLater, { signal, once: true });
    }
}

function keepClearOfPanels({ stage, signal }: Context): void {
    const [canvas, details, foot] = [find("canvas"), find("details"), find("foot")];
    const measure = () => {
        const { width, height } = canvas.getBoundingClientRect();
        const panel = details.getBoundingClientRect();
        const isSheet = panel.width > 0.8 * width;
        const floor = isSheet ? panel : foot.getBoundingClientRect();
        stage?.setInsets({
            top: find("bar").getBoundingClientRect().bottom,
            right: details.hidden || isSheet ? 0 : width - panel.left,
            bottom: floor.height > 0 ? height - floor.top : 0,
            left: 0,
        });
    };
    const observer = new ResizeObserver(measure);
    for (const element of [canvas, details, foot]) observer.observe(element);
    signal.addEventListener("abort", () => {
        observer.disconnect();
    });
    measure();
}
