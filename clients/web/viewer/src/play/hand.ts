// What the pointer does in the picture: a click uses the chosen tool, and a drag flicks a body.
import type { Body } from "@orrery/client";
import { Vector3 } from "three";
import { type Context, isBallGame, onClick, plays } from "../context.js";
import { fill, find, icon, setPressed, terms } from "../dom.js";
import type { Keys } from "../keys.js";
import { complain } from "../notices.js";
import type { Details } from "../panels/details.js";
import type { Selection } from "../selection.js";
import { listOf, vectorOf } from "../stage/vectors.js";
import { capitalise } from "../words.js";
import { Flicker } from "./flick.js";
import { Missiles } from "./missiles.js";

const TOOLS = ["throw", "drop", "inspect"] as const;
type Tool = (typeof TOOLS)[number];

// A press that moves less is a click.
const SLOP_PX = 7;
const TOUCH_SLACK_PX = 16;
const MOUSE_SLACK_PX = 4;
// A flicked body would cover the arrow's length in this time.
const FLICK_S = 0.22;
// The longest arrow, and that of a key, against the radius of the action.
const MAX_ARROW = 1;
const KEY_ARROW = 0.25;

const PLAY_GESTURES = [
    ["Click or tap", "Throw, drop or inspect"],
    ["Drag a body", "Flick it that way"],
    ["Drag elsewhere", "Turn the camera"],
] as const;
const WATCH_GESTURES = [
    ["Click or tap", "Select a body"],
    ["Drag", "Turn the camera"],
] as const;
const CAMERA_GESTURES = [
    ["Wheel, pinch", "Zoom"],
    ["Shift-drag, two fingers", "Move the camera"],
] as const;

interface Press {
    readonly start: PointerEvent;
    last: PointerEvent;
    dragged: boolean;
    /** The body under it, and where from that body's origin. */
    readonly grip: { body: Body; offset: Vector3 } | undefined;
}

export class Hand {
    private readonly acts: boolean;
    private readonly flicker: Flicker;
    private readonly missiles: Missiles | undefined;
    private tool: Tool = "inspect";
    private press: Press | undefined;

    constructor(
        private readonly context: Context,
        private readonly selection: Selection,
        private readonly details: Details,
        keys: Keys,
    ) {
        const { room, stage, signal } = context;
        this.acts = plays(room) && !isBallGame(room);
        this.flicker = new Flicker(room);
        this.missiles = this.acts && stage ? new Missiles(room, stage) : undefined;
        find("tools").hidden = !this.missiles;
        if (this.missiles) this.offerTools(this.missiles, keys);
        const gestures = [...(this.acts ? PLAY_GESTURES : WATCH_GESTURES), ...CAMERA_GESTURES];
        fill(find("gestures"), ...terms(gestures));

        find("canvas").addEventListener("pointerdown", this.begin, { signal });
        addEventListener("pointermove", this.move, { signal });
        addEventListener("pointerup", this.end, { signal });
        addEventListener("pointercancel", this.letGo, { signal });
        signal.addEventListener("abort", this.letGo);
    }

    /** Keeps the arrow on a body that moves. */
    update(): void {
        const arrow = this.arrow();
        if (!arrow) return;
        const { from, along } = arrow;
        this.context.stage?.aim(listOf(from), listOf(along.add(from)));
    }

    /** Flicks the selected body along a unit vector. */
    nudge(direction: Vector3): void {
        const { room, stage } = this.context;
        const { body } = this.selection;
        if (!this.acts || body?.motion !== "dynamic") return;
        const length = KEY_ARROW * (stage?.extent().radius ?? room.info.unitsPerMetre);
        this.act(() => this.flicker.flick(body, direction.setLength(length / FLICK_S)));
    }

    /** With the link down, the SDK would keep each throw and let them all go when it is back. */
    private act(action: () => Promise<void>): void {
        if (this.context.client.state === "connected") action().catch(complain);
    }

    private offerTools(missiles: Missiles, keys: Keys): void {
        const planar = this.context.room.info.system === "planar";
        for (const tool of TOOLS) {
            onClick(this.context, `tool-${tool}`, () => {
                this.choose(tool);
            });
        }
        find("tool-throw").hidden = planar;
        this.choose(planar ? "drop" : "throw");

        const button = find("shape");
        const showKind = () => {
            const { name } = missiles.kind;
            fill(button, icon(name), capitalise(name));
            button.setAttribute("aria-label", `Shape: ${name}`);
        };
        const nextKind = () => {
            missiles.nextKind();
            showKind();
        };
        showKind();
        button.hidden = missiles.kinds.length === 1;
        onClick(this.context, "shape", nextKind);
        keys.bind("B", "Change the shape", nextKind);
        keys.bind("Enter", "Throw or drop at the selected body", this.spawnByKey);
    }

    private choose(tool: Tool): void {
        this.tool = tool;
        for (const each of TOOLS) setPressed(find(`tool-${each}`), each === tool);
    }

    private readonly begin = (event: PointerEvent): void => {
        const { stage } = this.context;
        // A second finger makes it a pinch.
        if (this.press || event.button !== 0 || event.shiftKey || !stage) {
            this.letGo();
            return;
        }
        const { body, point } = this.pick(event) ?? {};
        const grips = this.acts && body?.motion === "dynamic";
        const grip = grips
            ? { body, offset: vectorOf(point).sub(vectorOf(body.pose.position)) }
            : undefined;
        this.press = { start: event, last: event, dragged: false, grip };
        stage.cameraLocked = grips;
    };

    private readonly move = (event: PointerEvent): void => {
        const { press } = this;
        if (press?.start.pointerId !== event.pointerId) return;
        press.last = event;
        press.dragged ||= hasTravelled(press);
    };

    private readonly end = (event: PointerEvent): void => {
        const { press } = this;
        if (press?.start.pointerId !== event.pointerId) return;
        this.move(event);
        const arrow = this.arrow();
        this.letGo();
        if (!press.dragged) {
            this.click(event);
        } else if (arrow && press.grip && hasTravelled(press)) {
            const { body, offset } = press.grip;
            this.act(() => this.flicker.flick(body, arrow.along.divideScalar(FLICK_S), offset));
        }
    };

    private readonly letGo = (): void => {
        const { stage } = this.context;
        this.press = undefined;
        if (!stage) return;
        stage.clearAim();
        stage.cameraLocked = false;
    };

    private arrow(): { from: Vector3; along: Vector3 } | undefined {
        const { press } = this;
        const { stage, room } = this.context;
        if (!stage || !press?.dragged || !press.grip) return undefined;
        const { body, offset } = press.grip;
        if (!room.bodies.has(body.id)) {
            this.letGo();
            return undefined;
        }
        const from = vectorOf(body.pose.position).add(offset);
        const to = stage.pointAt(press.last.clientX, press.last.clientY, listOf(from), "level");
        const along = vectorOf(to).sub(from);
        return { from, along: along.clampLength(0, MAX_ARROW * stage.extent().radius) };
    }

    private pick({ clientX, clientY, pointerType }: PointerEvent) {
        const { stage, room } = this.context;
        const slackPx = pointerType === "touch" ? TOUCH_SLACK_PX : MOUSE_SLACK_PX;
        const hit = stage?.pick(clientX, clientY, slackPx);
        return hit && { ...hit, body: room.bodies.get(hit.body) };
    }

    private click(event: PointerEvent): void {
        const { stage, room } = this.context;
        if (!stage) return;
        const hit = this.pick(event);
        if (this.tool === "inspect") {
            // The ground is everywhere, so a click on it selects nothing.
            const body = hit?.body?.shapes.some(({ plane }) => plane) ? undefined : hit?.body;
            this.selection.select(body);
            // In a match, a thumb that misses the stick must not bring a panel over it.
            if (body && (this.acts || !plays(room))) this.details.setOpen(true);
            return;
        }
        const { clientX: x, clientY: y } = event;
        const { centre, radius } = stage.extent();
        const isNear = hit && vectorOf(hit.point).distanceTo(vectorOf(centre)) < 2 * radius;
        const point = isNear ? hit.point : stage.pointAt(x, y, centre, "facing");
        // In front of far ground, that plane may lie under it.
        const target = vectorOf(point).setY(Math.max(point[1], hit?.point[1] ?? -Infinity));
        this.spawn(target, vectorOf(isNear ? hit.normal : []), vectorOf(stage.ray(x, y).origin));
    }

    private readonly spawnByKey = (): void => {
        const { stage } = this.context;
        if (!stage) return;
        const target = this.selection.body?.position ?? stage.extent().centre;
        const camera = stage.ray(innerWidth / 2, innerHeight / 2).origin;
        this.spawn(vectorOf(target), new Vector3(), vectorOf(camera));
    };

    private spawn(target: Vector3, normal: Vector3, camera: Vector3): void {
        const { missiles } = this;
        const drops = this.tool === "drop" || this.context.room.info.system === "planar";
        if (!missiles) return;
        this.act(() =>
            drops ? missiles.dropOn(target, normal) : missiles.throwAt(target, camera),
        );
    }
}

function hasTravelled({ start, last }: Press): boolean {
    return Math.hypot(last.clientX - start.clientX, last.clientY - start.clientY) > SLOP_PX;
}
