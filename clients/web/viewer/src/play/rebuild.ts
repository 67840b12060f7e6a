// Puts a room's bodies back as they were when this page came, and clears away what was thrown.
import type { Command, Room } from "@orrery/client";
import { movers } from "../context.js";
import { codeOf } from "../words.js";
import { THROWN } from "./missiles.js";

// It takes a command for each, and for each that was thrown. A server allows 1,000 at once by default.
const MAX_BODIES = 500;

/** Undefined for a room that is too large, or that has a game which this would upset. */
export function rebuilderOf(room: Room): ((seat: Room) => Promise<void>) | undefined {
    const bodies = movers(room).filter(({ tag, owner }) => tag !== THROWN && !owner);
    if (bodies.length === 0 || bodies.length > MAX_BODIES || room.gameState.size > 0) {
        return undefined;
    }
    const turns = room.info.system !== "particles";
    const states = bodies.map((body) => ({
        body: body.id,
        position: [...body.position],
        velocity: [...body.velocity],
        rotation: turns ? [...body.rotation] : undefined,
        angularVelocity: turns ? [...body.angularVelocity] : undefined,
    }));

    return async (seat) => {
        const thrown = movers(room).filter(({ tag }) => tag === THROWN);
        const commands: Command[] = [
            ...states.map((setState) => ({ setState })),
            ...thrown.map(({ id }) => ({ remove: { body: id } })),
        ];
        // No step may come between them.
        const runs = !room.paused;
        if (runs) await seat.pause();
        const results = await Promise.allSettled(commands.map((command) => seat.command(command)));
        if (runs) await resume(seat);
        for (const result of results) {
            if (result.status === "rejected" && codeOf(result.reason) !== "no_such_body") {
                throw result.reason;
            }
        }
    };
}

async function resume(seat: Room): Promise<void> {
    try {
        await seat.resume();
    } catch (error) {
        if (codeOf(error) !== "rate_limited") throw error;
        await new Promise((resolve) => setTimeout(resolve, 1000));
        await seat.resume();
    }
}
