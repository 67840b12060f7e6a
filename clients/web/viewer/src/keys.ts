// The keyboard's shortcuts, and their list in the help.
import { fill, find, terms } from "./dom.js";

export class Keys {
    private readonly actions = new Map<string, () => void>();
    private readonly help: [string, string][] = [];

    constructor(signal: AbortSignal) {
        const press = (event: KeyboardEvent) => {
            const action = this.actions.get(event.key.toLowerCase());
            if (!action || event.repeat || !isForTheRoom(event)) return;
            event.preventDefault();
            action();
        };
        addEventListener("keydown", press, { signal });
    }

    /** `key` is as `KeyboardEvent.key` has it. */
    bind(key: string, meaning: string, action: () => void): void {
        this.bindAll(key, meaning, { [key]: action });
    }

    /** They share one line of the help, which calls them `keys`. */
    bindAll(keys: string, meaning: string, actions: Record<string, () => void>): void {
        for (const [key, action] of Object.entries(actions))
            this.actions.set(key.toLowerCase(), action);
        this.describe(keys, meaning);
    }

    describe(keys: string, meaning: string): void {
        this.help.push([keys, meaning]);
        fill(find("keys"), ...terms(this.help));
    }
}

/** False for a key that belongs to the browser, a dialog or the focused control. */
export function isForTheRoom(event: KeyboardEvent): boolean {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    if (!(target instanceof Element)) return true;
    if (target.matches("[type=range]")) return !/^(Arrow|Page|Home|End)/.test(key);
    if (target.closest("dialog, input")) return false;
    if (target.closest("aside") && key.startsWith("Arrow")) return false;
    return !(target.closest("button, a") && (key === "Enter" || key === " "));
}
