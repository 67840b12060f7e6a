// Steers a character by keys or by the stick, relative to the camera, and predicts where it is.
import type { Body } from "@orrery/client";
import { Vector2, type Vector3 } from "three";
import { type Context, hasTouch, isBallGame, listen } from "../context.js";
import { find } from "../dom.js";
import { isForTheRoom, type Keys } from "../keys.js";
import { complain } from "../notices.js";
import type { Selection } from "../selection.js";
import { listOf, vectorOf } from "../stage/vectors.js";
import type { Hand } from "./hand.js";
import { Joystick } from "./joystick.js";

// By place on the keyboard, so that they lie together in every layout.
const WAYS = new Map<string, readonly [right: number, forward: number]>([
    ["KeyW", [0, 1]],
    ["KeyA", [-1, 0]],
    ["KeyS", [0, -1]],
    ["KeyD", [1, 0]],
    ["ArrowUp", [0, 1]],
    ["ArrowLeft", [-1, 0]],
    ["ArrowDown", [0, -1]],
    ["ArrowRight", [1, 0]],
]);
const DEFAULT_MAX_SPEED_M_S = 8;
// A character that is left alone for this long is let go, so that another tab can take it.
const IDLE_MS = 1500;
// `drive` sends one command a tick, and keeps any other for its next call.
const SECOND_STOP_MS = 200;

export class Steering {
    private readonly characters = new Set<Body>();
    private readonly held = new Set<string>();
    private readonly joystick: Joystick;
    private readonly pad = find("pad");
    private readonly touch = hasTouch();
    private driven: Body | undefined;
    private jumps = false;
    private activeMs = -Infinity;

    constructor(
        private readonly context: Context,
        private readonly selection: Selection,
        private readonly hand: Hand,
        keys: Keys,
    ) {
        const { room, signal } = context;
        this.joystick = new Joystick(signal);
        listen(context, "bodyAdded", (body) => {
            if (body.character) this.characters.add(body);
        });
        listen(context, "bodyRemoved", (body) => this.characters.delete(body));

        addEventListener("keydown", this.press, { signal });
        addEventListener("keyup", ({ code }) => this.held.delete(code), { signal });
        // A hidden tab has no frames, and its character would run on.
        addEventListener("blur", this.halt, { signal });
        document.addEventListener("visibilitychange", this.halt, { signal });
        signal.addEventListener("abort", this.halt);
        keys.describe("WASD, arrows", "Steer, or push the selected body");
        keys.describe("Space", "Jump");

        onPress("jump", signal, () => (this.jumps = true));
        find("kick").hidden = !isBallGame(room);
        if (isBallGame(room)) {
            const kick = () => void room.send("kick").catch(complain);
            keys.bind("E", "Kick", kick);
            onPress("kick", signal, kick);
        }
    }

    get hasCharacter(): boolean {
        return this.character !== undefined;
    }

    /** Call it in each frame, after the room's own. */
    update(nowMs: number): void {
        const { room } = this.context;
        const { character } = this;
        const hidden = !this.touch || !character;
        if (this.pad.hidden !== hidden) this.pad.hidden = hidden;

        const tilt = this.tilt();
        const isActive = tilt.lengthSq() > 0 || this.jumps;
        if (isActive) this.activeMs = nowMs;
        const keeps = character?.owner === room.user || nowMs - this.activeMs < IDLE_MS;
        const driven = keeps ? character : undefined;
        if (driven !== this.driven) this.take(driven, nowMs);
        if (driven) {
            const speed =
                driven.character?.maxSpeed ?? DEFAULT_MAX_SPEED_M_S * room.info.unitsPerMetre;
            const velocity = listOf(this.inWorld(tilt).multiplyScalar(speed));
            room.drive(driven.id, { velocity, jump: this.jumps }, nowMs);
        }
        this.jumps = false;
    }

    /** The selected one if it can be had, or one's own, or one that is nobody's. */
    private get character(): Body | undefined {
        const { user } = this.context.room;
        const { body } = this.selection;
        const free = [...this.characters].filter(
            ({ owner, shared }) => !owner || owner === user || shared,
        );
        const own = free.find(({ owner }) => owner === user);
        if (body && free.includes(body)) return body;
        return own ?? (body?.motion === "dynamic" ? undefined : free[0]);
    }

    private take(character: Body | undefined, nowMs: number): void {
        this.stop(nowMs);
        this.driven = character;
        // A pitch is played whole; a level is too large for that.
        if (character && !isBallGame(this.context.room)) this.selection.follow(character);
    }

    private stop(nowMs?: number): void {
        const { room } = this.context;
        const { driven } = this;
        if (!driven || room.closed) return;
        room.drive(driven.id, { velocity: [0, 0, 0] }, nowMs);
        setTimeout(() => {
            const isLeft = this.driven !== driven || document.hidden;
            if (isLeft && !room.closed) room.drive(driven.id, { velocity: [0, 0, 0] });
        }, SECOND_STOP_MS);
    }

    private readonly halt = (): void => {
        this.held.clear();
        this.stop();
    };

    private readonly press = (event: KeyboardEvent): void => {
        const way = WAYS.get(event.code);
        if ((!way && event.code !== "Space") || !isForTheRoom(event)) return;
        event.preventDefault();
        if (event.repeat) return;
        if (!way) this.jumps = true;
        else if (this.hasCharacter) this.held.add(event.code);
        else this.hand.nudge(this.inWorld(new Vector2(...way)));
    };

    private tilt(): Vector2 {
        const tilt = this.joystick.tilt.clone();
        for (const code of this.held) tilt.add(new Vector2(...(WAYS.get(code) ?? [])));
        return tilt.clampLength(0, 1);
    }

    private inWorld({ x, y }: Vector2): Vector3 {
        const { right = [1, 0, 0], forward = [0, 0, -1] } = this.context.stage?.heading() ?? {};
        return vectorOf(right).multiplyScalar(x).addScaledVector(vectorOf(forward), y);
    }
}

/** A second finger makes no click, so these buttons answer to the press itself, and to keys. */
function onPress(id: string, signal: AbortSignal, action: () => void): void {
    const byKey = (event: MouseEvent) => {
        if (event.detail === 0) action();
    };
    find(id).addEventListener("pointerdown", action, { signal });
    find(id).addEventListener("click", byKey, { signal });
}
