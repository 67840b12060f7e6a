// Rooms and clients that stay throughout the soak, while their bodies come and go.
import assert from "node:assert/strict";
import type { Client, Room } from "../../clients/web/sdk/src/index";
import { arena, debris, type System, SYSTEMS } from "./scenes";
import { pick, type Site } from "./site";

const DEBRIS_AT_ONCE = 12;

/** Each has a room of its name that stays. So does `match`, which has rules. */
export const HOMES = [...SYSTEMS, "match"] as const;

interface Home {
    system: System;
    room: Room;
    debris: number[];
}

export class Residents {
    readonly #clients: Client[] = [];
    readonly #rooms: Room[] = [];
    readonly #homes: Home[] = [];

    constructor(private readonly site: Site) {}

    async moveIn(): Promise<void> {
        for (const [turn, name] of HOMES.entries()) {
            const [keeper, watcher] = [await this.#connect(turn), await this.#connect(turn + 1)];
            if (name !== "match") {
                const extras = {
                    rigid: { persistent: true, maxRewind: 0.25 },
                    particles: { spectatorDelay: 2 },
                    planar: { persistent: true },
                }[name];
                await keeper.createRoom(name, { ...arena(name), ...extras });
            }
            const room = await keeper.join({ room: name, role: "admin", snapshotRate: 10 });
            this.#homes.push({ system: name === "match" ? "rigid" : name, room, debris: [] });
            const view = await watcher.join({
                room: name,
                role: name === "match" ? "player" : "spectator",
                encoding: pick(["plain", "compact"] as const, turn),
                snapshotRate: 10,
                interest: turn % 3 === 0 ? { point: [0, 0, 0], radius: 6 } : undefined,
            });
            this.#rooms.push(room, view);
        }
    }

    /** Adds a body to one of the rooms, and removes the oldest. */
    async replaceBody(turn: number): Promise<void> {
        const home = pick(this.#homes, turn);
        const { id } = await home.room.spawn(debris(home.system, this.site.serial()));
        this.site.count("bodies spawned");
        home.debris.push(id);
        if (pick([true, false, false, false, false], turn)) await this.#meddle(home.room, id);
        const oldest = home.debris.length > DEBRIS_AT_ONCE && home.debris.shift();
        if (!oldest) return;
        await home.room.command({ remove: { body: oldest } });
        this.site.count("bodies removed");
    }

    /** Fails if any of them has lost its connection or its room. */
    async moveOut(): Promise<void> {
        for (const room of this.#rooms) assert(!room.closed, `a resident has lost ${room.name}`);
        await Promise.all(this.#clients.map((client) => client.close()));
    }

    async #connect(turn: number): Promise<Client> {
        const client = await this.site.connect(turn);
        this.#clients.push(client);
        return client;
    }

    /** The joint and the force go when the body does. */
    async #meddle(room: Room, body: number): Promise<void> {
        const name = `thing-${body}`;
        await Promise.all([
            room.command({ addJoint: { name, a: body, cable: { anchor: [0, 3, 0] } } }),
            room.command({ addForce: { name, body, drag: { linear: 0.1 } } }),
            room.command({ tick: room.tick + 9, impulse: { body, linear: [0, 0.1, 0] } }),
            room.setGameState(name, { body }),
            room.setGameState(name, null),
            room.send("news", { body }),
            room.castRay({ origin: [0, 9, 0], direction: [0, -1, 0] }),
        ]);
        this.site.count("joints, forces, held commands, state keys, messages and rays, each");
    }
}
