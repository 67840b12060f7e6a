// The scoreboard, for any game whose public `score` gives a number for each side.
import type { Room } from "@orrery/client";
import { type Context, listen } from "../context.js";
import { fill, find, make } from "../dom.js";
import { toast } from "../notices.js";
import { capitalise } from "../words.js";

const MAX_SIDES = 4;
// These have colours, and this order, which is that of the ball game's goals.
const TEAMS = ["red", "blue"];

export function showScore(context: Context): void {
    const { room } = context;
    const board = find("score");
    listen(context, "gameState", () => {
        const sides = sidesOf(room);
        const mine = teamOf(room, room.user);
        board.hidden = sides.length === 0 || sides.length > MAX_SIDES;
        const cells = sides.slice(0, MAX_SIDES).map(([side, points]) => {
            const isTeam = TEAMS.includes(side);
            const name = `${isTeam ? capitalise(side) : side}${side === mine ? " (you)" : ""}`;
            const cell = [make("bdi", "", name), " ", make("b", "", String(points))];
            return make("span", isTeam ? `side ${side}` : "side", ...cell);
        });
        const winner = room.gameState.get("winner");
        if (typeof winner === "string") {
            const name = TEAMS.includes(winner) ? capitalise(winner) : winner;
            cells.push(make("span", "winner", `${name} wins`));
        }
        fill(board, ...cells);
    });
    listen(context, "message", ({ type, value }) => {
        const team = asTeam(fieldsOf(value).get("team"));
        if (type === "goal" && team) toast(`Goal for ${team}!`);
    });
}

export function teamOf(room: Room, user: string): string | undefined {
    return asTeam(fieldsOf(room.gameState.get("teams")).get(user));
}

function asTeam(value: unknown): string | undefined {
    return TEAMS.find((team) => team === value);
}

function fieldsOf(value: unknown): Map<string, unknown> {
    const isRecord = typeof value === "object" && value !== null && !Array.isArray(value);
    return new Map(isRecord ? Object.entries(value) : []);
}

function sidesOf(room: Room): [string, number][] {
    return [...fieldsOf(room.gameState.get("score"))]
        .filter((side): side is [string, number] => typeof side[1] === "number")
        .sort(([a], [b]) => TEAMS.indexOf(a) - TEAMS.indexOf(b));
}
