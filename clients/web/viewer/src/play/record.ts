// The button that starts and ends a recording of the room.
import { type Context, onClick } from "../context.js";
import { find, repeat, setPressed } from "../dom.js";
import type { Keys } from "../keys.js";
import { complain, toast } from "../notices.js";
import { codeOf } from "../words.js";
import type { AsAdmin } from "./admin.js";

/** No snapshot tells of a recording that somebody else starts or ends. */
const REFRESH_MS = 5000;

export async function offerRecording(
    context: Context,
    keys: Keys,
    asAdmin: AsAdmin,
): Promise<void> {
    const { client, room, signal } = context;
    // Only a server with storage has a list.
    const refusal = await client.listRecordings({ room: room.name }).then(() => undefined, codeOf);
    if (signal.aborted || refusal === "unsupported" || refusal === "forbidden") return;

    const button = find("record");
    const show = () => {
        if (!signal.aborted) setPressed(button, room.info.recording !== undefined);
    };
    const refresh = () => room.refreshInfo().then(show, () => undefined);
    const toggle = async () => {
        if (room.info.recording === undefined) await asAdmin((seat) => seat.startRecording());
        else if (await asAdmin((seat) => seat.stopRecording())) {
            toast("The recording is saved. It is under Rooms.");
        }
        await refresh();
    };
    const press = () => void toggle().catch(complain);
    onClick(context, "record", press);
    keys.bind("O", "Start or end a recording", press);
    show();
    button.hidden = false;
    repeat(REFRESH_MS, signal, () => {
        if (client.state === "connected" && !document.hidden) void refresh();
    });
}
