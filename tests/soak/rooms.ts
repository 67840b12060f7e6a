// Rooms that come and go: from scenes, from a template with rules, and from recordings.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, OrreryError } from "../../clients/web/sdk/src/index";
import { ask } from "../e2e/operator";
import { HOMES } from "./residents";
import { arena, debris, SYSTEMS } from "./scenes";
import { pick, type Site } from "./site";

/** Makes a room, fills it, and closes it while its member is still there. */
export async function hostRoom(site: Site, turn: number, stayMs: number): Promise<void> {
    const system = pick(SYSTEMS, turn);
    const persistent = pick([false, true], turn, 3);
    const isByHttp = pick([false, true], turn, 6);
    const name = `room-${site.serial()}`;
    const scene = { ...arena(system, turn % 5 === 0 ? turn : 0), persistent };
    const client = await site.connect(turn);
    if (isByHttp) {
        const answer = await ask(site.server, `PUT /api/rooms/${name}`, {
            body: JSON.stringify(scene),
        });
        assert.equal(answer.status, 201, answer.text);
    } else {
        await client.createRoom(name, scene);
    }
    const room = await client.join({ room: name, role: "admin", snapshotRate: 10 });
    const spawn = async () => {
        await room.spawn(debris(system, site.serial()));
        site.count("bodies spawned");
    };
    await Promise.all(Array.from({ length: 4 }, spawn));
    await sleep(stayMs);
    if (isByHttp) assert.equal((await ask(site.server, `DELETE /api/rooms/${name}`)).status, 204);
    else await client.closeRoom(name);
    await client.close();
    site.count(`rooms, ${system}${persistent ? ", persistent" : ""}`);
}

/** Two players make a room from the template. It closes by itself, some time after they leave. */
export async function playMatch(site: Site, turn: number, stayMs: number): Promise<void> {
    const name = `match-${site.serial()}`;
    const play = async (seat: number) => {
        const client = await site.connect(turn + seat);
        const room = await client.join({ template: "ball", room: name, snapshotRate: 10 });
        await room.command({ steer: { body: `player:${room.user}`, velocity: [3, 0, 0] } });
        await room.send("kick");
        await assert.rejects(room.send("cheat"), { code: "refused" });
        await sleep(stayMs);
        await client.close();
    };
    await Promise.all([play(0), play(1)]);
    site.count("rooms from a template, with rules");
}

async function watchReplay(client: Client, name: string, recording: string, stayMs: number) {
    await client.createReplay(name, recording, { closeWhenEmpty: 5 });
    const room = await client.join({ room: name, role: "admin", snapshotRate: 10 });
    await room.setSpeed(4);
    await sleep(stayMs / 2);
    await room.seek(room.playback?.lastTick ?? 0);
    await sleep(stayMs / 2);
}

/** Replays or forks the recording of a room that stays, or else the newest that has ended. */
export async function revisit(site: Site, turn: number, stayMs: number): Promise<void> {
    const client = await site.connect(turn);
    const name = `again-${site.serial()}`;
    const home = pick([...HOMES, undefined], turn);
    const { recordings } = await client.listRecordings({ room: home });
    const recording = recordings.find(({ live }) => live === (home !== undefined));
    const isFork = pick([false, false, true], turn);
    try {
        if (recording && isFork) await client.createFork(name, recording.id);
        if (recording && !isFork) await watchReplay(client, name, recording.id, stayMs);
        if (recording) await client.closeRoom(name);
        if (recording) site.count(isFork ? "forks" : "replays");
    } catch (error) {
        // Retention may remove one that has ended at any moment.
        if (!(error instanceof OrreryError) || !recording || recording.live) throw error;
        const left = await client.listRecordings({ room: recording.room });
        if (left.recordings.some(({ id }) => id === recording.id)) throw error;
        site.count("recordings removed while in use");
    }
    await client.close();
}
