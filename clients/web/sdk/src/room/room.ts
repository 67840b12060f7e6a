// The room that a program holds: the mirror to read, and a method for each request.
import type { Client, Room, RoomEvents } from "../api.js";
import { OrreryError } from "../error.js";
import { MaterialSchema } from "../generated/orrery/v1/material_pb.js";
import type { Reply } from "../generated/orrery/v1/protocol_pb.js";
import * as query from "../generated/orrery/v1/query_pb.js";
import type { BodyDef, CastRay, CastShape, Command, Interest } from "../generated/scene.js";
import type { Material, Overlap, Ref, Role } from "../generated/scene.js";
import { checkOptions, invalid, toPlain } from "../mapping.js";
import { encode } from "../net/wire.js";
import type { Applied, Body, Force, Frame, Ground, Hit, Joint, JointState } from "../things.js";
import type { Overlapped, Playback, Player, Pose, RoomInfo, Vec3 } from "../things.js";
import type { Membership } from "./membership.js";

function jsonOf(value: unknown): string | undefined {
    try {
        return JSON.stringify(value);
    } catch (error) {
        throw invalid("value", (error as Error).message);
    }
}

function idOf(ref: Exclude<Ref, string>): number {
    return typeof ref === "number" ? ref : ref.id;
}

function hitsOf({ result }: Reply): { hits: Hit[]; truncated: boolean } {
    if (result.case !== "queryResult") return { hits: [], truncated: false };
    const hits = result.value.hits.map((hit) => toPlain(query.QueryHitSchema, hit) as Hit);
    return { hits, truncated: result.value.truncated };
}

export class JoinedRoom implements Room {
    readonly name: string;
    readonly user: string;
    readonly role: Role;
    readonly bodies: ReadonlyMap<number, Body>;
    readonly joints: ReadonlyMap<number, Joint>;
    readonly forces: ReadonlyMap<number, Force>;
    readonly players: ReadonlyMap<string, Player>;
    readonly gameState: ReadonlyMap<string, unknown>;
    readonly #membership: Membership;
    readonly #client: Client;

    constructor(membership: Membership, client: Client) {
        this.#membership = membership;
        this.#client = client;
        this.name = membership.info.name;
        this.user = client.user;
        this.role = membership.terms.join.role;
        const { mirror } = membership;
        this.bodies = mirror.bodies;
        this.joints = mirror.joints;
        this.forces = mirror.forces;
        this.players = mirror.players;
        this.gameState = mirror.gameState;
    }

    get info(): RoomInfo {
        return this.#membership.info;
    }

    get gravity(): Vec3 {
        return this.#membership.gravity;
    }

    get tick(): number {
        return this.#membership.mirror.tick;
    }

    get commandTick(): number {
        return this.#membership.tracker.commandTick(performance.now());
    }

    get paused(): boolean {
        return this.#membership.mirror.paused;
    }

    get playback(): Playback | undefined {
        return this.#membership.mirror.playback;
    }

    get closed(): boolean {
        return this.#membership.closed;
    }

    on<Name extends keyof RoomEvents>(
        name: Name,
        listener: (...values: RoomEvents[Name]) => void,
    ): () => void {
        return this.#membership.on(name, listener);
    }

    body(ref: Ref): Body | undefined {
        if (typeof ref !== "string") return this.bodies.get(idOf(ref));
        return this.#membership.mirror.bodiesByName.get(ref);
    }

    joint(ref: Ref): Joint | undefined {
        if (typeof ref !== "string") return this.joints.get(idOf(ref));
        for (const joint of this.joints.values()) if (joint.name === ref) return joint;
        return undefined;
    }

    frame(nowMs = performance.now()): Frame {
        return this.#membership.mirror.frame(nowMs);
    }

    drive(
        character: Ref,
        input: { velocity: readonly number[]; jump?: boolean },
        nowMs = performance.now(),
    ): Pose | undefined {
        const body = this.body(character);
        if (!body?.character) return undefined;
        const membership = this.#membership;
        // Steering that waited out a drop would only arrive stale.
        if (!membership.connected || membership.awaitsKeyframe || this.closed) return body.pose;
        const [x = 0, y = 0, z = 0] = input.velocity;
        if (!Number.isFinite(x + y + z)) throw invalid("velocity", "must be finite numbers");
        const steer = (tick: number, velocity: Vec3, jump: boolean) => {
            const bytes = encode("command", { tick, steer: { body, velocity, jump } });
            const { sent, reply } = membership.ask(bytes, membership.seated);
            return {
                sequence: sent.sequence ?? Number.MAX_SAFE_INTEGER,
                reply: reply.then((answer) => Number(answer.tick)),
            };
        };
        const pose = membership.tracker.drive(
            body.id,
            [x, y, z],
            input.jump ?? false,
            nowMs,
            steer,
        );
        const { drawn } = membership.mirror.states;
        if (pose && drawn && 3 * body.slot < drawn.positions.length) {
            drawn.positions.set(pose.position, 3 * body.slot);
            drawn.rotations.set(pose.rotation, 4 * body.slot);
        }
        return pose;
    }

    command(command: Command): Promise<Applied> {
        return this.#change("command", command);
    }

    spawn(body: BodyDef): Promise<Applied & { readonly id: number }> {
        return this.command({ spawn: body }) as Promise<Applied & { id: number }>;
    }

    async send(type: string, value?: unknown, options: { to?: string } = {}): Promise<Applied> {
        checkOptions("send", options, ["to"]);
        return this.#change("gameMessage", { type, json: jsonOf(value), ...options });
    }

    async setGameState(
        key: string,
        value: unknown,
        options: { hidden?: boolean } = {},
    ): Promise<Applied> {
        checkOptions("setGameState", options, ["hidden"]);
        return this.command({ setGameState: { key, json: jsonOf(value), ...options } });
    }

    pause(): Promise<Applied> {
        return this.#change("pause", {});
    }

    resume(): Promise<Applied> {
        return this.#change("resume", {});
    }

    step(): Promise<Applied> {
        return this.#change("step", {});
    }

    async startRecording(): Promise<string> {
        const recording = await this.#setRecording(true);
        if (!recording) throw new OrreryError("protocol", "the server named no recording");
        return recording;
    }

    stopRecording(): Promise<string | undefined> {
        return this.#setRecording(false);
    }

    async seek(tick: number): Promise<void> {
        await this.#repeatable("seek", { tick });
    }

    async setSpeed(speed: number): Promise<void> {
        await this.#repeatable("setSpeed", { speed });
    }

    async castRay(ray: CastRay): Promise<Hit | undefined> {
        return hitsOf(await this.#repeatable("castRay", ray)).hits[0];
    }

    async castShape(cast: CastShape): Promise<Hit | undefined> {
        return hitsOf(await this.#repeatable("castShape", cast)).hits[0];
    }

    async overlap(overlap: Overlap): Promise<{ hits: Overlapped[]; truncated: boolean }> {
        return hitsOf(await this.#repeatable("overlap", overlap));
    }

    async getJoint(joint: Ref): Promise<JointState> {
        const { result } = await this.#repeatable("getJoint", { joint });
        return toPlain(query.JointStateSchema, result.value as query.JointState) as JointState;
    }

    async getGround(character: Ref): Promise<Ground | undefined> {
        const { result } = await this.#repeatable("getGround", { body: character });
        if (result.case !== "ground" || result.value.body === 0) return undefined;
        return toPlain(query.GroundSchema, result.value) as Ground;
    }

    async getGameState(options: { hidden?: boolean } = {}): Promise<Map<string, unknown>> {
        const { result } = await this.#repeatable("getGameState", options);
        const entries = result.case === "gameState" ? result.value.entries : [];
        return new Map(entries.map(({ key, json }) => [key, JSON.parse(json)]));
    }

    async listMaterials(): Promise<Material[]> {
        const { result } = await this.#repeatable("listMaterials", {});
        const materials = result.case === "materialList" ? result.value.materials : [];
        return materials.map((material) => toPlain(MaterialSchema, material) as Material);
    }

    async refreshInfo(): Promise<RoomInfo> {
        const { rooms } = await this.#client.list();
        const info = rooms.find(({ name }) => name === this.name);
        if (!info) throw new OrreryError("no_such_room", `no such room: "${this.name}"`);
        return (this.#membership.info = info);
    }

    setInterest(interest: Interest): Promise<void> {
        return this.#membership.setInterest(interest);
    }

    leave(): Promise<void> {
        return this.#membership.leave();
    }

    async #setRecording(on: boolean): Promise<string | undefined> {
        const { result } = await this.#repeatable("setRecording", { on });
        return (result.case === "recording" && result.value) || undefined;
    }

    async #repeatable(...request: Parameters<typeof encode>): Promise<Reply> {
        return this.#membership.ask(encode(...request), true).reply;
    }

    async #change(...request: Parameters<typeof encode>): Promise<Applied> {
        const membership = this.#membership;
        const { tick, result, warnings } = await membership.ask(
            encode(...request),
            membership.seated,
        ).reply;
        return { tick: Number(tick), ...(result.case === "id" && { id: result.value }), warnings };
    }
}
