// Remembers the rooms that this tab has made, which the lobby offers to close.
import { storage } from "./identity.js";

const KEY = "orrery.rooms";
const MAX_REMEMBERED = 100;
const NAME_BYTES = 3;

// A room's name has no control characters.
let names = storage()?.getItem(KEY)?.split("\n") ?? [];

function keep(kept: string[]): void {
    names = kept.slice(-MAX_REMEMBERED);
    storage()?.setItem(KEY, names.join("\n"));
}

export function isOwnRoom(name: string): boolean {
    return names.includes(name);
}

export function noteOwnRoom(name: string): void {
    keep([...names, name]);
}

export function forgetOwnRoom(name: string): void {
    keep(names.filter((each) => each !== name));
}

/** Such as `fork-7f3a9c`, which no other tab is likely to choose. */
export function freshName(stem: string): string {
    const bytes = crypto.getRandomValues(new Uint8Array(NAME_BYTES));
    return `${stem}-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
