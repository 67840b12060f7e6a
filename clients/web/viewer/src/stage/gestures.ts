// Turns the mouse, the wheel and fingers on a canvas into moves of the camera.
export interface Moves {
    drag(dxPx: number, dyPx: number): void;
    pan(dxPx: number, dyPx: number): void;
    zoom(factor: number): void;
}

// A press that moves less is a click.
const SLOP_PX = 4;
const ZOOM_PER_PIXEL = 0.0012;
const PIXELS_PER_LINE = 30;

export function listenForGestures(canvas: HTMLElement, moves: Moves, signal: AbortSignal): void {
    const pointers = new Map<number, PointerEvent>();
    let dragging = false;

    const press = (event: PointerEvent) => {
        pointers.set(event.pointerId, event);
        dragging = false;
    };
    const release = (event: PointerEvent) => pointers.delete(event.pointerId);
    const move = (event: PointerEvent) => {
        const last = pointers.get(event.pointerId);
        if (!last || (!dragging && apart(event, last) < SLOP_PX)) {
            return;
        }
        dragging = true;
        pointers.set(event.pointerId, event);
        const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
        const other = [...pointers.values()].find((pointer) => pointer !== event);
        if (other) {
            moves.pan(dx / 2, dy / 2);
            moves.zoom(Math.max(1, apart(last, other)) / Math.max(1, apart(event, other)));
        } else if (event.shiftKey || event.buttons > 1) {
            moves.pan(dx, dy);
        } else {
            moves.drag(dx, dy);
        }
    };
    const wheel = (event: WheelEvent) => {
        event.preventDefault();
        const pixels =
            event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
        // A pinch on a trackpad comes as a short turn with the control key.
        moves.zoom(Math.exp(pixels * ZOOM_PER_PIXEL * (event.ctrlKey ? 6 : 1)));
    };

    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", press, { signal });
    canvas.addEventListener("wheel", wheel, { signal, passive: false });
    canvas.addEventListener(
        "contextmenu",
        (event) => {
            event.preventDefault();
        },
        { signal },
    );
    window.addEventListener("pointermove", move, { signal });
    window.addEventListener("pointerup", release, { signal });
    window.addEventListener("pointercancel", release, { signal });
}

function apart(a: PointerEvent, b: PointerEvent): number {
    return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
