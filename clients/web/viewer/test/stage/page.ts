// A page with nothing but a stage on it, which a test drives one frame at a time.
import { connect, type Room } from "@orrery/client";
import { Stage } from "../../src/stage/stage.js";

const canvas = document.body.appendChild(document.createElement("canvas"));
canvas.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%";
const stage = new Stage(canvas);
const connecting = connect(location.href);
let room: Room | undefined;

const bench = {
    stage,
    canvas,
    get room(): Room {
        if (!room) throw new Error("no room is open");
        return room;
    },
    async open(name: string | undefined): Promise<void> {
        await room?.leave();
        const client = await connecting;
        room = name === undefined ? undefined : await client.join({ room: name, role: "admin" });
        stage.show(room);
    },
    draw(): boolean {
        return stage.draw(bench.room.frame(), performance.now());
    },
    /** How many colours the canvas has. Call it straight after a frame is drawn. */
    colours(): number {
        const pen = new OffscreenCanvas(64, 64).getContext("2d");
        pen?.drawImage(canvas, 0, 0, 64, 64);
        return new Set(
            new Uint32Array(pen?.getImageData(0, 0, 64, 64).data.buffer ?? new ArrayBuffer(0)),
        ).size;
    },
};

declare global {
    interface Window {
        bench: typeof bench;
    }
}
window.bench = bench;
