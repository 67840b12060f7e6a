// Pause, step and rebuild, which take an admin's rights.
import type { Client, Room } from "@orrery/client";
import { type Context, listen, onClick } from "../context.js";
import { fill, find, icon } from "../dom.js";
import type { Keys } from "../keys.js";
import { complain } from "../notices.js";
import { codeOf } from "../words.js";
import { rebuilderOf } from "./rebuild.js";

type Task = (room: Room) => Promise<unknown>;

export function offerTimeControls(context: Context, keys: Keys, dial: () => Promise<Client>): void {
    const { client, room } = context;
    const isAdmin = client.role === "admin";
    const asAdmin = adminOf(context, dial);
    const offer = (id: string, key: string, meaning: string, task: () => Promise<unknown>) => {
        const action = () => void task().catch(complain);
        onClick(context, id, action);
        keys.bind(key, meaning, action);
    };

    find("time").hidden = !isAdmin;
    if (isAdmin) {
        const showPaused = () => {
            const [name, label] = room.paused ? ["resume", "Resume"] : ["pause", "Pause"];
            fill(find("pause"), icon(name), label);
        };
        showPaused();
        listen(context, "paused", showPaused);
        offer("pause", "P", "Pause or resume", () =>
            asAdmin((seat) => (room.paused ? seat.resume() : seat.pause())),
        );
        offer("step", ".", "Step one tick", () =>
            asAdmin((seat) => Promise.all([room.paused || seat.pause(), seat.step()])),
        );
    }

    const byRules = room.info.metadata.rebuild === "message";
    const byHand = isAdmin && !byRules ? rebuilderOf(room) : undefined;
    const rebuild = byHand ? () => asAdmin(byHand) : byRules && (() => room.send("rebuild"));
    find("rebuild").hidden = !rebuild;
    if (rebuild) offer("rebuild", "R", "Put everything back", rebuild);
    find("dock").hidden = ["tools", "time", "rebuild"].every((id) => find(id).hidden);
}

/**
 * The page has a player's seat, so as to be in the roster. Where that is not enough for a task, a
 * second connection takes an admin's seat, with no snapshots.
 */
function adminOf({ room, signal }: Context, dial: () => Promise<Client>) {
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
    return async (task: Task): Promise<unknown> => {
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
