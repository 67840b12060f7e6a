// Throws and drops new bodies, of a size and a weight that suit the room.
import type { BodyDef, Room, ShapeDef, System } from "@orrery/client";
import { Vector3 } from "three";
import { movers } from "../context.js";
import type { Stage } from "../stage/stage.js";
import { listOf, median, vectorOf } from "../stage/vectors.js";
import { massOf } from "./mass.js";

/** Marks what viewers have spawned, so that it can be cleared away. */
export const THROWN = "thrown";

// Under a player's default allowance of 64. Beyond it the oldest goes.
const MAX_OWN = 40;
const FLIGHT_S = 0.4;
// Under a player's default limits.
const MAX_SPEED_M_S = 90;
const MAX_MOMENTUM_N_S = 9000;
const MAX_RADIUS_M = 2;
// Against a typical body of the room: enough to knock it over.
const MASS_FACTOR = 2;
const DROP_RADII = 5;
const COLOURS = ["#f2b84b", "#ef7d57", "#5fc9b0", "#7aa7ff", "#c792ea"];

export interface Kind {
    readonly name: string;
    shape(radius: number): ShapeDef;
}

const BALL: Kind = { name: "ball", shape: (radius) => ({ sphere: { radius } }) };
const KINDS: Record<System, [Kind, ...Kind[]]> = {
    rigid: [
        BALL,
        { name: "box", shape: (r) => ({ box: { halfExtents: [0.8 * r, 0.8 * r, 0.8 * r] } }) },
        { name: "capsule", shape: (r) => ({ capsule: { radius: 0.6 * r, halfHeight: 0.8 * r } }) },
        { name: "cone", shape: (r) => ({ cone: { radius: r, halfHeight: r } }) },
        { name: "egg", shape: (r) => ({ ellipsoid: { radii: [0.8 * r, 1.2 * r, 0.8 * r] } }) },
    ],
    planar: [
        { name: "ball", shape: (radius) => ({ circle: { radius } }) },
        { name: "box", shape: (r) => ({ box: { halfExtents: [0.9 * r, 0.9 * r] } }) },
        { name: "egg", shape: (r) => ({ oval: { radii: [1.3 * r, 0.8 * r] } }) },
    ],
    particles: [BALL],
};

export class Missiles {
    readonly kinds: readonly Kind[];
    kind: Kind;
    private readonly retired = new WeakSet();
    private made = 0;

    constructor(
        private readonly room: Room,
        private readonly stage: Stage,
    ) {
        this.kinds = KINDS[room.info.system];
        [this.kind] = KINDS[room.info.system];
    }

    nextKind(): void {
        const { kinds } = this;
        this.kind = kinds[(kinds.indexOf(this.kind) + 1) % kinds.length] ?? this.kind;
    }

    /** On an arc from the camera's side that ends at the target. */
    throwAt(target: Vector3, camera: Vector3): Promise<void> {
        const way = target.clone().sub(camera);
        const range = Math.min(0.8 * way.length(), 1.5 * this.stage.extent().radius);
        way.setLength(range);
        const velocity = way
            .clone()
            .divideScalar(FLIGHT_S)
            .addScaledVector(vectorOf(this.room.gravity), -FLIGHT_S / 2)
            .clampLength(0, MAX_SPEED_M_S * this.room.info.unitsPerMetre);
        return this.spawn(target.clone().sub(way), velocity);
    }

    /** Above a surface, or in a planar room at the very point. */
    dropOn(point: Vector3, normal: Vector3): Promise<void> {
        const position = point.clone();
        if (this.room.info.system !== "planar") {
            const down = vectorOf(this.room.gravity).normalize();
            position.addScaledVector(normal, 1.3 * this.radius);
            position.addScaledVector(down, -DROP_RADII * this.radius);
        }
        return this.spawn(position, new Vector3());
    }

    private get radius(): number {
        const { radius, bodyRadius } = this.stage.extent();
        const fitting = Math.max(radius / 60, Math.min(bodyRadius, radius / 16));
        return Math.min(fitting, MAX_RADIUS_M * this.room.info.unitsPerMetre);
    }

    private async spawn(position: Vector3, velocity: Vector3): Promise<void> {
        const { room } = this;
        const { system, unitsPerMetre } = room.info;
        const natives = movers(room).filter(({ tag }) => tag !== THROWN);
        const typical = median(natives.map((body) => massOf(body, room))) ?? 1;
        const heaviest =
            (MAX_MOMENTUM_N_S * unitsPerMetre) / Math.max(velocity.length(), unitsPerMetre);
        const body: BodyDef = {
            position: listOf(position),
            velocity: listOf(velocity),
            mass: Math.min(MASS_FACTOR * typical, heaviest),
            // So that it comes to rest, and the room can park.
            linearDamping: 0.1,
            angularDamping: system === "particles" ? undefined : 1.5,
            shapes: [this.kind.shape(this.radius)],
            colour: COLOURS[this.made++ % COLOURS.length],
            tag: THROWN,
            owner: room.user,
            shared: true,
        };
        this.retireOldest();
        await room.spawn(body);
    }

    private retireOldest(): void {
        const { room, retired } = this;
        const own = movers(room).filter(
            (body) => body.tag === THROWN && body.owner === room.user && !retired.has(body),
        );
        const [oldest] = own;
        if (!oldest || own.length < MAX_OWN) return;
        retired.add(oldest);
        // It may have just gone by itself; any other cause refuses the spawn too.
        room.command({ remove: { body: oldest.id } }).catch(() => undefined);
    }
}
