// A replay's bar: where it stands, and the controls to seek, pause, change speed and fork.
import type { Playback, Room } from "@orrery/client";
import { fragmentOf } from "../address.js";
import { type Context, listen, onClick } from "../context.js";
import { fill, find, icon } from "../dom.js";
import type { Keys } from "../keys.js";
import { complain, toast } from "../notices.js";
import { freshName, noteOwnRoom } from "../own_rooms.js";
import { clockTime, explain } from "../words.js";
import type { AsAdmin } from "./admin.js";

const SKIP_S = 5;
/** Each seek costs a keyframe, so a drag asks for no more than a snapshot rate's worth. */
const SEEK_GAP_MS = 40;
const BUTTON_SPEEDS = [0.25, 0.5, 1, 2, 4];
const [SLOWEST, FASTEST] = [1 / 16, 16];

function speedInWords(speed: number): string {
    const isFraction = speed < 1 && Number.isInteger(1 / speed);
    return `${isFraction ? `1/${1 / speed}` : Number(speed.toFixed(2))}×`;
}

export class Scrubber {
    private readonly slider = find("scrub", HTMLInputElement);
    /** The tick that the user has asked for, until the server has had time to show it. */
    private wanted: number | undefined;
    private dragging = false;

    /** With no `asAdmin` it only shows how the replay stands. */
    constructor(
        private readonly context: Context,
        private playback: Playback,
        keys: Keys,
        private readonly asAdmin: AsAdmin | undefined,
    ) {
        const { room } = context;
        find("scrubber").hidden = false;
        this.slider.disabled = find("speed", HTMLButtonElement).disabled = !asAdmin;
        find("play").hidden = !asAdmin;
        find("fork").hidden = !asAdmin;
        listen(context, "snapshot", () => {
            const { skipped } = this.playback;
            this.playback = room.playback ?? this.playback;
            if (this.playback.skipped !== skipped) this.tellOfSkip();
            this.show();
        });
        this.show();
        this.tellOfSkip();
        if (!asAdmin) return;
        this.followSlider();
        this.offerControls(keys);
    }

    private get tick(): number {
        return this.wanted ?? this.playback.tick;
    }

    private show(): void {
        const { slider, playback } = this;
        const { room, signal } = this.context;
        if (signal.aborted) return;
        const { firstTick, lastTick, speed } = playback;
        slider.min = String(firstTick);
        slider.max = String(lastTick);
        if (!this.dragging) slider.valueAsNumber = this.tick;
        const tick = slider.valueAsNumber;
        const [now, end] = [this.timeOf(tick), this.timeOf(lastTick)];
        const played = (tick - firstTick) / Math.max(lastTick - firstTick, 1);
        slider.style.setProperty("--played", String(played));
        slider.setAttribute("aria-valuetext", `${now} of ${end}`);
        fill(find("elapsed"), now);
        fill(find("length"), ` / ${end}${playback.live ? ", live" : ""}`);
        fill(find("shown-tick"), `tick ${tick}`);
        fill(find("speed"), speedInWords(speed));
        fill(find("play"), icon(room.paused ? "resume" : "pause"));
        find("play").setAttribute("aria-label", room.paused ? "Play" : "Pause");
    }

    private tellOfSkip(): void {
        if (this.playback.skipped) toast(explain(this.playback.skipped));
    }

    private timeOf(tick: number): string {
        return clockTime((tick - this.playback.firstTick) / this.context.room.info.tickRate, 1);
    }

    private followSlider(): void {
        const { signal } = this.context;
        const { slider } = this;
        slider.addEventListener("pointerdown", () => (this.dragging = true), { signal });
        for (const name of ["pointerup", "pointercancel"]) {
            addEventListener(name, () => (this.dragging = false), { signal });
        }
        const follow = () => {
            this.seek(slider.valueAsNumber);
        };
        slider.addEventListener("input", follow, { signal });
    }

    private offerControls(keys: Keys): void {
        const { context } = this;
        const skip = SKIP_S * context.room.info.tickRate;
        const moveBy = (ticks: number) => () => {
            this.seek(this.tick + ticks);
        };
        const stepBy = (ticks: number) => () => {
            if (!context.room.paused) this.act((seat) => seat.pause());
            this.seek(this.tick + ticks);
        };
        const scaleSpeed = (factor: number) => () => {
            const speed = Math.min(Math.max(this.playback.speed * factor, SLOWEST), FASTEST);
            this.act((seat) => seat.setSpeed(speed));
        };
        onClick(context, "play", this.togglePlay);
        onClick(context, "speed", this.nextSpeed);
        onClick(context, "fork", () => void this.fork().catch(complain));
        keys.bindAll("Space, P", "Play or pause", { " ": this.togglePlay, p: this.togglePlay });
        keys.bindAll("← →", `Go back or on by ${SKIP_S} seconds`, {
            ArrowLeft: moveBy(-skip),
            ArrowRight: moveBy(skip),
        });
        keys.bindAll(", .", "Go back or on by one tick", { ",": stepBy(-1), ".": stepBy(1) });
        keys.bindAll("Home, End", "Go to the start or the end", {
            Home: moveBy(-Infinity),
            End: moveBy(Infinity),
        });
        keys.bindAll("< >", "Halve or double the speed", {
            "<": scaleSpeed(0.5),
            ">": scaleSpeed(2),
        });
    }

    /** With the link down, the SDK would keep each request and let them all go when it is back. */
    private act(task: (seat: Room) => Promise<unknown>): void {
        if (this.context.client.state === "connected") this.asAdmin?.(task).catch(complain);
    }

    private readonly togglePlay = (): void => {
        const { paused } = this.context.room;
        this.act((seat) => (paused ? seat.resume() : seat.pause()));
    };

    private readonly nextSpeed = (): void => {
        const next = BUTTON_SPEEDS.find((speed) => speed > this.playback.speed);
        this.act((seat) => seat.setSpeed(next ?? Math.min(...BUTTON_SPEEDS)));
    };

    private seek(tick: number): void {
        const isIdle = this.wanted === undefined;
        this.wanted = Math.min(Math.max(tick, this.playback.firstTick), this.playback.lastTick);
        this.show();
        if (isIdle) void this.catchUp();
    }

    /** One seek is out at a time, and those that the user has passed by are never sent. */
    private async catchUp(): Promise<void> {
        try {
            for (let sent; this.wanted !== undefined && this.wanted !== sent;) {
                const tick = (sent = this.wanted);
                await this.asAdmin?.((seat) => seat.seek(tick));
                await new Promise((resolve) => setTimeout(resolve, SEEK_GAP_MS));
            }
        } catch (error) {
            complain(error);
        }
        this.wanted = undefined;
        this.show();
    }

    private async fork(): Promise<void> {
        const { client, room, signal } = this.context;
        const name = freshName("fork");
        const button = find("fork", HTMLButtonElement);
        button.disabled = true;
        try {
            await client.createFork(name, room.info.recording ?? "", { tick: this.tick });
        } finally {
            button.disabled = false;
        }
        noteOwnRoom(name);
        if (!signal.aborted) location.hash = fragmentOf({ room: name });
    }
}
