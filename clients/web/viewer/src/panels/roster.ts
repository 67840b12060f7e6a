// Who is in the room, and the game's public state as it is.
import type { Room } from "@orrery/client";
import { isBallGame } from "../context.js";
import { fill, find, make, terms } from "../dom.js";
import { teamOf } from "./score.js";

const MAX_ROWS = 100;
const MAX_VALUE_CHARACTERS = 200;

export function showRoster(room: Room): void {
    const { capacity, spectators } = room.info;
    const seats = `${room.players.size}${capacity === undefined ? "" : ` of ${capacity}`}`;
    fill(find("audience"), spectators > 0 ? `${seats} · ${spectators} watching` : seats);

    const players = [...room.players.values()].slice(0, MAX_ROWS).map(({ user, away }) => {
        const team = teamOf(room, user);
        const you = user === room.user && room.role === "player";
        const notes = [team, you && "you", away && "away"].filter(Boolean).join(", ");
        return make("li", team ?? "", make("bdi", "", user), make("span", "quiet", notes));
    });
    fill(find("roster"), ...players);

    find("game").hidden = room.gameState.size === 0 || isBallGame(room);
    const entries = [...room.gameState].slice(0, MAX_ROWS);
    fill(find("game-state"), ...terms(entries.map(([key, value]) => [key, abridge(value)])));
}

function abridge(value: unknown): string {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 1);
    return text.length > MAX_VALUE_CHARACTERS ? `${text.slice(0, MAX_VALUE_CHARACTERS)}…` : text;
}
