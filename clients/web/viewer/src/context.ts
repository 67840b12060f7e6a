// What every part of the page needs while it shows a room.
import type { Body, Client, Room, RoomEvents } from "@orrery/client";
import { find } from "./dom.js";
import type { Stage } from "./stage/stage.js";

export interface Context {
    readonly client: Client;
    readonly room: Room;
    /** Undefined without WebGL. */
    readonly stage: Stage | undefined;
    /** Aborts when the page leaves the room. */
    readonly signal: AbortSignal;
}

/** Listens to the room until the page leaves it. */
export function listen<Name extends keyof RoomEvents>(
    { room, signal }: Context,
    name: Name,
    listener: (...values: RoomEvents[Name]) => void,
): void {
    signal.addEventListener("abort", room.on(name, listener));
}

export function onClick({ signal }: Context, id: string, action: () => void): void {
    find(id).addEventListener("click", action, { signal });
}

/** Whether the page may change the room's world. */
export function plays(room: Room): boolean {
    return room.role !== "spectator" && !room.playback;
}

export function isBallGame(room: Room): boolean {
    return room.info.metadata.game === "ball";
}

export function movers(room: Room): Body[] {
    return [...room.bodies.values()].filter(({ motion }) => motion === "dynamic");
}

export function hasTouch(): boolean {
    return matchMedia("(any-pointer: coarse)").matches;
}
