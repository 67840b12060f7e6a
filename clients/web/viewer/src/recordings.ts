// The lobby's list of recordings, and opening one as a replay.
import type { Client, Recording } from "@orrery/client";
import type { Place } from "./address.js";
import { link, MAX_CARDS, remover, showCards } from "./cards.js";
import { fill, find, make } from "./dom.js";
import { freshName } from "./own_rooms.js";
import { clockTime, codeOf, explain, size } from "./words.js";

/** Long enough for a reload, or for a slow page to get from making the room to joining it. */
const EMPTY_REPLAY_S = 30;
const STARTS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Gives the name of a room that plays the place's recording, which it makes if there is none. */
export async function openReplay(client: Client, recording: string, place: Place): Promise<string> {
    const room = place.room ?? freshName("replay");
    try {
        await client.createReplay(room, recording, { closeWhenEmpty: EMPTY_REPLAY_S });
    } catch (error) {
        // One who may not make replays can still follow a link to one that is open.
        const code = codeOf(error);
        if (!place.room || (code !== "name_taken" && code !== "forbidden")) throw error;
    }
    return room;
}

/** Returns false if the server keeps none, or will not show them to this user. */
export async function showRecordings(client: Client, refresh: () => void): Promise<boolean> {
    const [section, note] = [find("recorded"), find("recording-count")];
    try {
        const { recordings, more } = await client.listRecordings();
        const shown = recordings.slice(0, MAX_CARDS);
        const cards = shown.map((recording) => recordingCard(client, recording, refresh));
        showCards(find("recordings"), cards);
        const cut = more || recordings.length > MAX_CARDS ? `The newest ${shown.length}.` : "";
        fill(note, shown.length === 0 ? "There are none yet. Press Record in any room." : cut);
    } catch (error) {
        const code = codeOf(error);
        if (code === "unsupported" || code === "forbidden") return false;
        if (code !== "storage") throw error;
        fill(note, explain(error));
    }
    section.hidden = false;
    return true;
}

function recordingCard(client: Client, recording: Recording, refresh: () => void): HTMLElement {
    const { id, room, live, firstTick, lastTick, tickRate } = recording;
    const facts = [clockTime((lastTick - firstTick) / tickRate), size(recording.bytes)];
    const remove = remover("Delete", `this recording of “${room}”`, "This cannot be undone.", () =>
        client.deleteRecording(id).then(refresh),
    );
    remove.hidden = live;
    return make(
        "li",
        "card",
        make("h3", "", link({ recording: id }, "cover", room)),
        live ? make("span", "state recording", "Recording") : make("span", ""),
        make("p", "description", STARTS.format(recording.startTimeMs)),
        make("p", "facts", facts.join(" · ")),
        make("div", "actions", remove),
    );
}
