// Who this tab is: a token or a name, kept out of the address so that it cannot be shared by mistake.
import { readPlace, showPlace } from "./address.js";

const FIELDS = ["token", "user"] as const;
type Field = (typeof FIELDS)[number];

export class Identity {
    token: string | undefined;
    user: string | undefined;

    constructor() {
        for (const field of FIELDS) {
            this[field] = storage()?.getItem(`orrery.${field}`) ?? undefined;
        }
    }

    set(field: Field, value: string): void {
        const trimmed = value.trim();
        this[field] = trimmed || undefined;
        if (trimmed) storage()?.setItem(`orrery.${field}`, trimmed);
        else storage()?.removeItem(`orrery.${field}`);
    }

    takeFromAddress(): void {
        const fields = new URLSearchParams(location.hash.slice(1));
        for (const field of FIELDS.filter((name) => fields.has(name))) {
            this.set(field, fields.get(field) ?? "");
            showPlace(readPlace());
        }
    }
}

// A browser that blocks cookies throws here.
export function storage(): Storage | undefined {
    try {
        return sessionStorage;
    } catch {
        return undefined;
    }
}
