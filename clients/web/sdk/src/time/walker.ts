// The steering rule of docs/characters.md, with planes for all that a character meets.
import { isFieldSet } from "@bufbuild/protobuf";
import { type Body, type Character, CharacterSchema } from "../generated/orrery/v1/body_pb.js";
import { type Vector, ZERO, across, add, dot, length, scale, shorten, subtract } from "./vector.js";

const LEAST_SLICES_A_SECOND = 30;

export interface World {
    tickRate: number;
    unitsPerMetre: number;
    gravity: Vector;
}

/** A character's settings in its room, with no default left. Times are in seconds. */
export interface Rule {
    maxSpeed: number;
    acceleration: number;
    airAcceleration: number;
    jumpSpeed: number;
    maxSlope: number;
    /** 1 for each axis that it can move along, and 0 for each that is locked. */
    free: Vector;
    up: Vector;
    /** Along `up`, and so as a rule below 0. */
    gravity: number;
    metre: number;
    tickRate: number;
}

/** The character's origin keeps in front of it. With no normal, there is none. */
export interface Plane {
    readonly point: Vector;
    readonly normal: Vector;
}

export const NO_PLANE: Plane = { point: ZERO, normal: ZERO };

/** A shallow copy of it is a whole one. */
export interface Walker {
    position: Vector;
    /** The level velocity that it has, and the one that it was steered to. */
    velocity: Vector;
    wish: Vector;
    rising: number;
    onGround: boolean;
    /** Its normal is scaled to have 1 along up. */
    floor: Plane;
    /** Upright, and newest first. */
    walls: readonly Plane[];
}

export function depthBehind(plane: Plane, position: Vector): number {
    return dot(subtract(plane.point, position), plane.normal);
}

export function ruleFor(body: Body, character: Character, world: World): Rule {
    const metre = world.unitsPerMetre;
    const setting = (name: keyof Rule & keyof Character, metres: number) =>
        isFieldSet(character, CharacterSchema.field[name]) ? character[name] : metres * metre;
    const free = (axis: string) => (body.locks?.linear.toLowerCase().includes(axis) ? 0 : 1);
    const strength = length(world.gravity);
    return {
        maxSpeed: setting("maxSpeed", 8),
        acceleration: setting("acceleration", 40),
        airAcceleration: setting("airAcceleration", 8),
        jumpSpeed: setting("jumpSpeed", 5),
        maxSlope: character.maxSlope,
        free: [free("x"), free("y"), free("z")],
        up: strength > 0 ? scale(world.gravity, -1 / strength) : [0, 1, 0],
        gravity: -strength * body.gravityScale,
        metre,
        tickRate: world.tickRate,
    };
}

export function standingAt(position: Vector, rule: Rule): Walker {
    const floor = { point: position, normal: rule.up };
    return { position, velocity: ZERO, wish: ZERO, rising: 0, onGround: true, floor, walls: [] };
}

function steer(walker: Walker, rule: Rule, sliceS: number): void {
    const [x, y, z] = across(walker.wish, rule.up);
    const wish = shorten([x * rule.free[0], y * rule.free[1], z * rule.free[2]], rule.maxSpeed);
    const rate = walker.onGround ? rule.acceleration : rule.airAcceleration;
    walker.velocity = add(walker.velocity, shorten(subtract(wish, walker.velocity), rate * sliceS));
}

function keepOutOfWalls(walker: Walker): void {
    for (const wall of walker.walls) {
        const depth = depthBehind(wall, walker.position);
        if (depth <= 0) continue;
        walker.position = add(walker.position, wall.normal, depth);
        if (dot(walker.velocity, wall.normal) < 0)
            walker.velocity = across(walker.velocity, wall.normal);
    }
}

function riseOrFall(walker: Walker, rule: Rule, sliceS: number): void {
    if (!walker.onGround) {
        const rise = (walker.rising + (rule.gravity * sliceS) / 2) * sliceS;
        walker.position = add(walker.position, rule.up, rise);
        walker.rising += rule.gravity * sliceS;
    }
    const depth = depthBehind(walker.floor, walker.position);
    if (walker.onGround || (depth > 0 && walker.rising < 0)) {
        walker.position = add(walker.position, rule.up, depth);
        walker.rising = -dot(walker.velocity, walker.floor.normal);
        walker.onGround = true;
    }
}

export function walkOneTick(walker: Walker, rule: Rule, jump: boolean): void {
    const slices = Math.ceil(LEAST_SLICES_A_SECOND / rule.tickRate);
    const sliceS = 1 / (rule.tickRate * slices);
    for (let slice = 0; slice < slices; slice++) {
        steer(walker, rule, sliceS);
        if (jump && slice === 0 && walker.onGround) {
            walker.rising = rule.jumpSpeed;
            walker.onGround = false;
        }
        walker.position = add(walker.position, walker.velocity, sliceS);
        keepOutOfWalls(walker);
        riseOrFall(walker, rule, sliceS);
    }
}
