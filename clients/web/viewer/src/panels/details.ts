// The panel of details, which is kept up to date only while it is open.
import { type Context, onClick } from "../context.js";
import { fill, find, make, repeat } from "../dom.js";
import type { Keys } from "../keys.js";
import type { Selection } from "../selection.js";
import { startGraphs } from "./graphs.js";
import { describeBody } from "./inspector.js";
import { showRoster } from "./roster.js";

const REFRESH_MS = 200;

export class Details {
    private readonly panel = find("details");
    private readonly next = make("button", "solid", "Select the next body");

    constructor(
        private readonly context: Context,
        private readonly selection: Selection,
        keys: Keys,
    ) {
        const toggle = () => {
            this.setOpen(this.panel.hidden);
        };
        keys.bind("I", "Show the details", toggle);
        onClick(context, "toggle-details", toggle);
        this.next.addEventListener("click", selection.selectNext);
        find("inspector").replaceChildren(make("dl", ""), this.next);
        this.setOpen(false);
        startGraphs(context);
        repeat(REFRESH_MS, context.signal, this.refresh);
    }

    setOpen(open: boolean): void {
        this.panel.hidden = !open;
        find("toggle-details").setAttribute("aria-expanded", String(open));
        this.refresh();
    }

    private readonly refresh = (): void => {
        const { room } = this.context;
        const { body } = this.selection;
        const facts = this.next.previousElementSibling;
        if (this.panel.hidden || !facts) return;
        fill(facts, ...(body ? describeBody(body, room) : []));
        showRoster(room);
    };
}
