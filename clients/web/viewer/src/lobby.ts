// The list of live rooms, of games to start and of recordings, kept up to date.
import type { Client, RoomInfo } from "@orrery/client";
import { readPlace } from "./address.js";
import { link, MAX_CARDS, remover, showCards } from "./cards.js";
import { fill, find, make, repeat } from "./dom.js";
import type { Identity } from "./identity.js";
import { complain } from "./notices.js";
import { forgetOwnRoom, isOwnRoom } from "./own_rooms.js";
import { showRecordings } from "./recordings.js";
import { codeOf, count } from "./words.js";

const REFRESH_MS = 2000;
const SYSTEMS = { rigid: "Rigid", particles: "Particles", planar: "Planar" };
const STATES = { running: "Moving", parked: "At rest", paused: "Paused", overloaded: "Overloaded" };

export function showLobby(client: Client, identity: Identity, signal: AbortSignal): void {
    const spectate = readPlace().spectate === true || client.role === "spectator";
    const name = find("user", HTMLInputElement);
    name.value = identity.user ?? "";
    name.placeholder = client.user;
    find("naming").hidden = identity.token !== undefined || spectate;
    find("uploading").hidden = client.role !== "admin" || spectate;
    document.title = "Orrery";

    const lobby = find("lobby");
    lobby.hidden = false;
    find("visit").hidden = true;
    lobby.focus();
    signal.addEventListener("abort", () => {
        lobby.hidden = true;
        find("visit").hidden = false;
    });

    find("recorded").hidden = true;
    keepUpToDate(client, spectate, signal);
}

function keepUpToDate(client: Client, spectate: boolean, signal: AbortSignal): void {
    let hasRecordings = client.role === "admin" && !spectate;
    const update = async () => {
        const { rooms, templates } = await client.list();
        find("games").hidden = spectate || templates.length === 0;
        showCards(
            find("templates"),
            templates.map((template) => gameCard(template, rooms)),
        );
        showCards(
            find("rooms"),
            rooms.slice(0, MAX_CARDS).map((room) => roomCard(room, spectate, close)),
        );
        const cut = rooms.length > MAX_CARDS ? `The first ${MAX_CARDS} of ${rooms.length}.` : "";
        fill(find("room-count"), rooms.length === 0 ? "There are none yet." : cut);
        if (hasRecordings && !signal.aborted) hasRecordings = await showRecordings(client, refresh);
    };
    const refresh = () => {
        if (client.state !== "connected" || signal.aborted) return;
        update().catch((error: unknown) => {
            if (codeOf(error) !== "connection_lost") complain(error);
        });
    };
    const close = async (room: string) => {
        await client.closeRoom(room);
        forgetOwnRoom(room);
        refresh();
    };
    // The buttons of old cards belong to the client of their day.
    for (const id of ["rooms", "recordings"]) find(id).replaceChildren();
    repeat(REFRESH_MS, signal, refresh);
}

function roomCard(
    room: RoomInfo,
    spectate: boolean,
    close: (room: string) => Promise<void>,
): HTMLElement {
    const { name, players, capacity, spectators } = room;
    const facts = [SYSTEMS[room.system], count(room.bodies, "body", "bodies")];
    if (capacity !== undefined) facts.push(`${players} of ${count(capacity, "player")}`);
    else if (players > 0) facts.push(count(players, "player"));
    if (spectators > 0) facts.push(`${spectators} watching`);
    if (room.playback) facts.push("Replay");
    else if (room.recording) facts.push("Recording");
    if (room.persistent) facts.push("Persistent");
    if (room.node) facts.push(`on ${room.node}`);

    const watch = link({ room: name, spectate: true }, "action", "Watch");
    watch.setAttribute("aria-label", `Watch ${name}`);
    watch.hidden = spectate;
    const consequence = "Everybody in it has to leave, and it cannot be brought back.";
    const closer = remover("Close", `“${name}”`, consequence, () => close(name));
    closer.hidden = spectate || !isOwnRoom(name);
    return make(
        "li",
        "card",
        make("h3", "", link({ room: name, spectate }, "cover", name)),
        make("span", `state ${room.state}`, STATES[room.state]),
        make("p", "description", room.metadata.description ?? ""),
        make("p", "facts", facts.join(" · ")),
        make("div", "actions", closer, watch),
    );
}

function gameCard(template: string, rooms: RoomInfo[]): HTMLElement {
    const matches = rooms.filter((room) => room.template === template);
    const players = matches.reduce((sum, room) => sum + room.players, 0);
    const title = template === "ball" ? "Play the ball game" : `Play ${template}`;
    return make(
        "li",
        "card game",
        make("h3", "", link({ template }, "cover", title)),
        make("p", "description", "Takes a free seat, or starts a new room."),
        make("p", "facts", players > 0 ? `${players} playing now` : "Nobody is playing yet"),
    );
}
