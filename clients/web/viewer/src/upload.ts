// Makes a room of a scene file that is dropped on the page or chosen, through the HTTP API.
import { readPlace } from "./address.js";
import { find } from "./dom.js";
import type { Identity } from "./identity.js";
import { report, toast } from "./notices.js";
import { noteOwnRoom } from "./own_rooms.js";

const MAX_NAME_CHARACTERS = 40;
const MAX_NAMESAKES = 20;
const NAME_TAKEN = 409;

interface Answer {
    /** Why it was refused. */
    message?: string;
    warnings?: string[];
}

export function acceptScenes(identity: Identity, onMade: (room: string) => void): void {
    const take = (file: File | undefined) => {
        if (!file) return;
        if (readPlace().spectate) {
            toast("You are watching, so you cannot make a room.");
            return;
        }
        makeRoom(file, identity.token).then(onMade, (error: unknown) => {
            report(`${file.name} was refused`, error instanceof Error ? error.message : "");
        });
    };

    const chooser = find("scene-file", HTMLInputElement);
    find("choose-scene").addEventListener("click", () => {
        chooser.click();
    });
    chooser.addEventListener("change", () => {
        take(chooser.files?.[0]);
        // So that the same file, once mended, counts as a change.
        chooser.value = "";
    });

    const zone = find("drop-zone");
    addEventListener("dragover", (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        zone.hidden = false;
    });
    zone.addEventListener("dragleave", () => (zone.hidden = true));
    addEventListener("drop", (event) => {
        const file = event.dataTransfer?.files[0];
        zone.hidden = true;
        if (file) event.preventDefault();
        take(file);
    });
}

/** The room is named after the file, with a number if that name is taken. */
async function makeRoom(file: File, token: string | undefined): Promise<string> {
    const letters = Array.from(file.name.replace(/\.[^.]*$/, "").replace(/^\.+/, ""));
    const stem = letters.slice(0, MAX_NAME_CHARACTERS).join("") || "scene";
    for (let number = 1; ; number++) {
        const name = number === 1 ? stem : `${stem}-${number}`;
        const response = await put(name, file, token);
        if (response.status === NAME_TAKEN && number < MAX_NAMESAKES) continue;
        // A proxy's refusal is not JSON.
        const { message, warnings = [] } = (await response.json().catch(() => ({}))) as Answer;
        if (!response.ok) throw new Error(message ?? `The server answered ${response.status}.`);
        if (warnings.length > 0) report(`${file.name} has warnings`, warnings.join("\n"));
        noteOwnRoom(name);
        return name;
    }
}

function put(name: string, file: File, token: string | undefined): Promise<Response> {
    return fetch(`api/rooms/${encodeURIComponent(name)}`, {
        method: "PUT",
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        body: file,
    }).catch(() => {
        throw new Error("It could not be sent. It may be too large, or the server may be down.");
    });
}
