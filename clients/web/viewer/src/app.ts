// Keeps a connection, and shows whatever the address asks for: the lobby or a room.
import { type Client, connect, type Room } from "@orrery/client";
import { fragmentOf, type Place, readPlace, showPlace } from "./address.js";
import { askForToken, prepareDialogs } from "./dialogs.js";
import { find } from "./dom.js";
import { Identity } from "./identity.js";
import { showLobby } from "./lobby.js";
import { complain, showLinkState, toast } from "./notices.js";
import { openReplay } from "./recordings.js";
import { Stage } from "./stage/stage.js";
import { acceptScenes } from "./upload.js";
import { startVisit } from "./visit.js";
import { codeOf, explain, explainOutage } from "./words.js";

const FIRST_ROOM = "tower";
const RETRY_MS = 2000;

export class App {
    private readonly identity = new Identity();
    private readonly stage = makeStage();
    private client: Client | undefined;
    private connectedAs = "";
    private room: Room | undefined;
    /** Aborts when the page moves on from what it now shows. */
    private showing = new AbortController();
    /** One move at a time, since a client is in one room at a time. */
    private moves = Promise.resolve();

    start(): void {
        prepareDialogs((token) => {
            this.identity.set("token", token);
            this.go();
        });
        acceptScenes(this.identity, (room) => (location.hash = fragmentOf({ room })));
        const name = find("user", HTMLInputElement);
        name.addEventListener("change", () => {
            this.identity.set("user", name.value);
        });
        addEventListener("hashchange", this.go);
        // Otherwise the seat would be kept for its grace, with an idle character on the pitch.
        addEventListener("pagehide", () => {
            this.showing.abort();
            void this.disconnect();
        });
        addEventListener("pageshow", ({ persisted }) => {
            if (persisted) this.go();
        });
        this.go();
    }

    private readonly go = (): void => {
        this.showing.abort();
        const { signal } = (this.showing = new AbortController());
        this.identity.takeFromAddress();
        const place = readPlace();
        this.moves = this.moves
            .then(() => (signal.aborted ? undefined : this.show(place, signal)))
            .catch((error: unknown) => {
                if (!signal.aborted) this.recover(error, place, signal);
            });
    };

    private async show(asked: Place, signal: AbortSignal): Promise<void> {
        // While the link is down the server cannot be told, and a new client is quicker.
        if (this.client?.state === "connected") await this.room?.leave();
        this.room = undefined;
        const client = await this.connection();
        const place = await settle(asked, client);
        const { template, recording, spectate } = place;
        const opens = recording && !place.lobby;
        const room = opens ? await openReplay(client, recording, place) : place.room;
        const role = spectate ? "spectator" : undefined;
        if (!place.lobby) this.room = await client.join({ room, template, role, velocities: true });
        if (signal.aborted) return;

        showLinkState("");
        if (this.room) {
            this.enter(client, this.room, place, signal);
        } else {
            showPlace(place);
            showLobby(client, this.identity, signal);
        }
    }

    private enter(client: Client, room: Room, place: Place, signal: AbortSignal): void {
        // With its template or its recording, a reload makes the room again if it has closed.
        const here = { ...place, room: room.name };
        showPlace(here);
        const { stage } = this;
        startVisit({ client, room, stage, signal }, () => this.dial());
        const stop = room.on("closed", (cause) => {
            this.recover(cause, here, signal);
        });
        signal.addEventListener("abort", stop);
    }

    private async connection(): Promise<Client> {
        const wanted = JSON.stringify(this.identity);
        if (this.client?.state === "connected" && wanted === this.connectedAs) return this.client;
        void this.disconnect();
        const client = (this.client = await this.dial());
        this.connectedAs = wanted;
        client.on("state", (state, cause) => {
            if (client !== this.client) return;
            showLinkState(state === "reconnecting" ? explainOutage(cause) : "");
            if (state === "closed") this.recover(cause, readPlace(), this.showing.signal);
        });
        return client;
    }

    private dial(): Promise<Client> {
        const { token, user } = this.identity;
        return connect(new URL(".", location.href), { token, user });
    }

    private async disconnect(): Promise<void> {
        const { client } = this;
        this.client = undefined;
        await client?.close();
    }

    private recover(error: unknown, place: Place, signal: AbortSignal): void {
        if (signal.aborted) return;
        const code = codeOf(error);
        if (code === "unauthenticated") {
            this.showing.abort();
            showLinkState("");
            askForToken(this.identity.token ? explain(error) : "");
        } else if (code === "seat_lost") {
            toast("Your seat could not be kept, so you have joined afresh.");
            this.go();
        } else if (this.client?.state !== "connected" || place.lobby) {
            if (code === "invalid") this.identity.set("user", "");
            showLinkState(`${explain(error)} Trying again…`);
            const timer = setTimeout(this.go, RETRY_MS);
            signal.addEventListener("abort", () => {
                clearTimeout(timer);
            });
        } else {
            if (code === "no_such_room" && place.room) toast(`There is no room “${place.room}”.`);
            else complain(error);
            showPlace({ lobby: true, spectate: place.spectate });
            this.go();
        }
    }
}

/** The bare address leads to the tower, or to a server's only room, or else to the lobby. */
async function settle(place: Place, client: Client): Promise<Place> {
    if (place.lobby === true || (place.room ?? place.template ?? place.recording)) return place;
    const { rooms, templates } = await client.list();
    const only = rooms.length === 1 && templates.length === 0 ? rooms[0] : undefined;
    const room = (rooms.find(({ name }) => name === FIRST_ROOM) ?? only)?.name;
    return { ...place, room, lobby: room === undefined };
}

function makeStage(): Stage | undefined {
    try {
        return new Stage(find("canvas", HTMLCanvasElement));
    } catch {
        return undefined;
    }
}
