// Does what takes an admin's rights. The page has a player's seat, so as to be in the roster. Where
// that is not enough, a second connection takes an admin's seat, with no snapshots.
import type { Client, Room } from "@orrery/client";
import type { Context } from "../context.js";
import { codeOf } from "../words.js";

export type AsAdmin = <Result>(task: (seat: Room) => Promise<Result>) => Promise<Result>;

/** `dial` opens another connection as the same user. */
export function adminOf({ room, signal }: Context, dial: () => Promise<Client>): AsAdmin {
    let seat: Promise<Room> | undefined;
    const sit = async () => {
        const client = await dial();
        const close = () => void client.close();
        if (signal.aborted) close();
        signal.addEventListener("abort", close);
        const joined = await client.join({ room: room.name, role: "admin", snapshotRate: 0 });
        joined.on("closed", () => {
            seat = undefined;
            close();
        });
        return joined;
    };
    return async (task) => {
        try {
            if (!seat) return await task(room);
        } catch (error) {
            if (codeOf(error) !== "forbidden") throw error;
        }
        seat ??= sit().catch((error: unknown) => {
            seat = undefined;
            throw error;
        });
        return task(await seat);
    };
}
