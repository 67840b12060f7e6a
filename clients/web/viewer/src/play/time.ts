// Pause, step and rebuild, which take an admin's rights.
import { type Context, listen, onClick } from "../context.js";
import { fill, find, icon } from "../dom.js";
import type { Keys } from "../keys.js";
import { complain } from "../notices.js";
import type { AsAdmin } from "./admin.js";
import { rebuilderOf } from "./rebuild.js";

export function offerTimeControls(context: Context, keys: Keys, asAdmin: AsAdmin): void {
    const { client, room } = context;
    const isAdmin = client.role === "admin";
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
