// The list of live rooms and of games to start, kept up to date.
import type { Client, RoomInfo } from "@orrery/client";
import { fragmentOf, type Place, readPlace } from "./address.js";
import { fill, find, make, repeat } from "./dom.js";
import type { Identity } from "./identity.js";
import { complain } from "./notices.js";
import { codeOf, count } from "./words.js";

const REFRESH_MS = 2000;
const MAX_CARDS = 200;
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

    const refresh = async () => {
        const { rooms, templates } = await client.list();
        find("games").hidden = spectate || templates.length === 0;
        showCards(
            find("templates"),
            templates.map((template) => gameCard(template, rooms)),
        );
        showCards(
            find("rooms"),
            rooms.slice(0, MAX_CARDS).map((room) => roomCard(room, spectate)),
        );
        const cut = rooms.length > MAX_CARDS ? `The first ${MAX_CARDS} of ${rooms.length}.` : "";
        fill(find("room-count"), rooms.length === 0 ? "There are none yet." : cut);
    };
    repeat(REFRESH_MS, signal, () => {
        if (client.state !== "connected") return;
        refresh().catch((error: unknown) => {
            if (codeOf(error) !== "connection_lost") complain(error);
        });
    });
}

/** A card that stays keeps its links, and with them the focus and any click under way. */
function showCards(list: HTMLElement, cards: HTMLElement[]): void {
    const keyOf = (card: Element) => card.querySelector("a")?.hash;
    const keys = new Set(cards.map(keyOf));
    for (const old of [...list.children]) {
        if (!keys.has(keyOf(old))) old.remove();
    }
    cards.forEach((card, i) => {
        const old = list.children.item(i);
        if (old && keyOf(old) === keyOf(card)) fill(old, ...card.childNodes);
        else list.insertBefore(card, old);
    });
}

function link(place: Place, className: string, text: string): HTMLAnchorElement {
    return Object.assign(make("a", className, text), { href: fragmentOf(place) });
}

function roomCard(room: RoomInfo, spectate: boolean): HTMLElement {
    const { name, players, capacity, spectators } = room;
    const facts = [SYSTEMS[room.system], count(room.bodies, "body", "bodies")];
    if (capacity !== undefined) facts.push(`${players} of ${count(capacity, "player")}`);
    else if (players > 0) facts.push(count(players, "player"));
    if (spectators > 0) facts.push(`${spectators} watching`);

    const watch = link({ room: name, spectate: true }, "watch", "Watch");
    watch.setAttribute("aria-label", `Watch ${name}`);
    watch.hidden = spectate;
    return make(
        "li",
        "card",
        make("h3", "", link({ room: name, spectate }, "cover", name)),
        make("span", `state ${room.state}`, STATES[room.state]),
        make("p", "description", room.metadata.description ?? ""),
        make("p", "facts", facts.join(" · ")),
        watch,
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
