// Typed events, which can be held until what they tell of is complete.
import { invalid } from "./mapping.js";

type Listener = (...values: never) => void;

/** A listener's exception is reported as uncaught, and leaves the SDK's own work whole. */
export function callListener(listener: Listener, values: unknown[]): void {
    try {
        listener(...(values as never));
    } catch (error) {
        queueMicrotask(() => {
            throw error;
        });
    }
}

export class Emitter<Events extends Record<keyof Events, unknown[]>> {
    readonly #listeners = new Map<keyof Events, Set<{ listener: Listener }>>();
    #held: (() => void)[] = [];
    #flushing = false;

    constructor(names: Record<keyof Events, true>) {
        for (const name of Object.keys(names)) this.#listeners.set(name as keyof Events, new Set());
    }

    on(name: keyof Events, listener: Listener): () => void {
        const listeners = this.#listeners.get(name);
        if (!listeners) throw invalid("on", `there is no event "${String(name)}"`);
        const entry = { listener };
        listeners.add(entry);
        return () => void listeners.delete(entry);
    }

    /** Queues an event for the present listeners, until `flush`. */
    hold<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
        const listeners = this.#listeners.get(name);
        for (const entry of listeners ?? []) {
            this.#held.push(() => {
                if (listeners?.has(entry)) callListener(entry.listener, values);
            });
        }
    }

    flush(): void {
        // A listener may cause further events, which must not overtake these.
        if (this.#flushing) return;
        this.#flushing = true;
        for (const call of this.#held) call();
        this.#held = [];
        this.#flushing = false;
    }

    emit<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
        this.hold(name, ...values);
        this.flush();
    }
}
