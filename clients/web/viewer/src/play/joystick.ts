// The stick that a thumb steers with.
import { Vector2 } from "three";
import { find } from "../dom.js";

// Of the stick's radius: where it reaches full speed, and what counts as not pushed.
const TRAVEL = 0.7;
const DEAD_ZONE = 0.15;

export class Joystick {
    /** Right and forward, up to 1 long. */
    readonly tilt = new Vector2();
    private readonly stick = find("stick");
    private finger: number | undefined;

    constructor(signal: AbortSignal) {
        const { stick } = this;
        const press = (event: PointerEvent) => {
            this.finger = event.pointerId;
            stick.setPointerCapture(event.pointerId);
            this.move(event);
        };
        stick.addEventListener("pointerdown", press, { signal });
        stick.addEventListener("pointermove", this.move, { signal });
        stick.addEventListener("pointerup", this.release, { signal });
        stick.addEventListener("pointercancel", this.release, { signal });
        signal.addEventListener("abort", this.release);
    }

    private readonly move = ({ pointerId, clientX, clientY }: PointerEvent): void => {
        if (pointerId !== this.finger) return;
        const { left, top, width } = this.stick.getBoundingClientRect();
        const travelPx = (TRAVEL * width) / 2;
        const { x, y } = this.tilt
            .set(clientX - left - width / 2, top + width / 2 - clientY)
            .divideScalar(travelPx)
            .clampLength(0, 1);
        find("knob").style.translate = `${x * travelPx}px ${-y * travelPx}px`;
        if (this.tilt.length() < DEAD_ZONE) this.tilt.set(0, 0);
    };

    private readonly release = (): void => {
        this.finger = undefined;
        this.tilt.set(0, 0);
        find("knob").style.translate = "";
    };
}
