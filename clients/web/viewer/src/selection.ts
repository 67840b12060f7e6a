// Which body is selected, and what the camera does about it.
import type { Body } from "@orrery/client";
import { type Context, listen, movers, onClick } from "./context.js";
import { find, setPressed } from "./dom.js";
import type { Keys } from "./keys.js";
import { toast } from "./notices.js";

export class Selection {
    body: Body | undefined;
    private followed: Body | undefined;

    constructor(
        private readonly context: Context,
        keys: Keys,
    ) {
        listen(context, "bodyRemoved", (body) => {
            if (body === this.followed) this.follow(undefined);
            if (body === this.body) this.select(undefined);
        });
        keys.bind("N", "Select the next body", this.selectNext);
        keys.bind("Escape", "Select none", () => {
            this.select(undefined);
        });
        keys.bind("V", "Look from above", this.toggleView);
        keys.bind("F", "Follow the selection", this.toggleFollowing);
        keys.bind("C", "Show everything", this.reframe);
        onClick(context, "top-view", this.toggleView);
        onClick(context, "follow", this.toggleFollowing);
        onClick(context, "reframe", this.reframe);
        this.follow(undefined);
        setPressed(find("top-view"), context.stage?.view === "top");
    }

    select(body: Body | undefined): void {
        this.body = body;
        this.context.stage?.highlight(body?.id);
        if (body && this.followed) this.follow(body);
    }

    follow(body: Body | undefined): void {
        this.followed = body;
        this.context.stage?.follow(body?.id);
        setPressed(find("follow"), body !== undefined);
    }

    readonly selectNext = (): void => {
        const bodies = movers(this.context.room);
        const next = this.body ? bodies.indexOf(this.body) + 1 : 0;
        this.select(bodies[next % bodies.length]);
    };

    private readonly toggleFollowing = (): void => {
        const { room } = this.context;
        const characters = movers(room).filter(({ character }) => character);
        const body =
            this.body ?? characters.find(({ owner }) => owner === room.user) ?? characters[0];
        if (this.followed) this.follow(undefined);
        else if (body) this.follow(body);
        else toast("Select a body to follow first.");
    };

    private readonly toggleView = (): void => {
        const { stage } = this.context;
        stage?.setView(stage.view === "top" ? "orbit" : "top");
        setPressed(find("top-view"), stage?.view === "top");
    };

    private readonly reframe = (): void => {
        this.follow(undefined);
        this.context.stage?.reframe();
    };
}
