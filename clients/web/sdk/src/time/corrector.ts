// Explains each miss of a prediction by the simplest cause: a wall, a slope, a fall, a knock or a teleport.
import { type Vector, across, add, dot, length, scale, subtract, unit } from "./vector.js";
import { NO_PLANE, type Rule, type Walker, depthBehind } from "./walker.js";

/** As on the server: a knock that lifts a character faster than this throws it. */
const THROWN_M_S = 0.5;
/** A wall that it has walked this far from may have gone by the time that it is back. */
const WALL_MEMORY_M = 0.5;
/** A wall stops what leads into it and nothing else: the sine of the angle that rounding may add. */
const WALL_SINE = 0.3;
/** Enough for a corner. */
const MOST_WALLS = 2;

/** How the server moved the character between two snapshots, give or take `tolerance`. */
export interface Sighting {
    from: Vector;
    to: Vector;
    spanS: number;
    tolerance: number;
}

/** It fell short in a direction that it was steered in, and made no way at all in that direction. */
function findWall(walker: Walker, seen: Sighting, travel: Vector, error: Vector): boolean {
    const distance = length(travel);
    let normal = unit(error);
    const gained = Math.abs(dot(normal, travel));
    if (dot(normal, walker.wish) >= 0 || gained > Math.max(seen.tolerance, WALL_SINE * distance))
        return false;
    // A slide shows the wall's direction better than the small error does.
    if (distance > length(error)) normal = unit(across(normal, unit(travel)));
    walker.walls = [{ point: seen.to, normal }, ...walker.walls].slice(0, MOST_WALLS);
    walker.velocity = across(walker.velocity, normal);
    return true;
}

/** A slope shows twice running; a step does not. */
function lesserGradient(a: number, b: number): number {
    return a * b <= 0 ? 0 : Math.abs(a) < Math.abs(b) ? a : b;
}

export class Corrector {
    private last = { spanS: 0, rising: 0, gradient: 0, thrown: false };
    private wasStartled = false;
    private lowestGround = NO_PLANE;

    /** `walker` has been walked over the sighting's span, and now takes the server's word. */
    correct(walker: Walker, rule: Rule, seen: Sighting): void {
        const error = subtract(seen.to, walker.position);
        const usualSpeed = 2 * Math.max(rule.maxSpeed, rule.jumpSpeed);
        const startled = length(error) > usualSpeed * seen.spanS + seen.tolerance;
        walker.position = seen.to;
        walker.walls = walker.walls.filter((wall) => {
            const gap = -depthBehind(wall, seen.to);
            return gap >= -seen.tolerance && gap <= WALL_MEMORY_M * rule.metre;
        });
        // Only a second leap tells a hard knock from a teleport, whose speed must not be carried on.
        if (startled && !this.wasStartled) {
            walker.floor = { point: add(walker.floor.point, error), normal: walker.floor.normal };
        } else {
            const level = across(error, rule.up);
            const travel = across(subtract(seen.to, seen.from), rule.up);
            if (length(level) > seen.tolerance && !findWall(walker, seen, travel, level))
                walker.velocity = add(walker.velocity, level, 1 / seen.spanS);
            this.correctHeight(walker, rule, seen, dot(error, rule.up));
        }
        this.wasStartled = startled;
    }

    private correctHeight(walker: Walker, rule: Rule, seen: Sighting, error: number): void {
        const { last } = this;
        const { to, spanS, tolerance } = seen;
        const moved = subtract(to, seen.from);
        const travel = across(moved, rule.up);
        const rise = dot(moved, rule.up);
        const steepestRise = Math.tan(rule.maxSlope) * length(travel);
        const rising = rise / spanS;
        const change = rising - last.rising;
        const fall = (rule.gravity * (spanS + last.spanS)) / 2;
        const falling = Math.abs(change - fall) < Math.abs(fall) / 2;
        const thrown = change > THROWN_M_S * rule.metre && rise > steepestRise;
        const staysUp =
            (last.thrown && rise > 0) || (!walker.onGround && (error < 0 || change < 0));
        const walkable = length(travel) > tolerance && Math.abs(rise) <= steepestRise;
        const gradient = walkable ? rise / length(travel) : 0;

        if (Math.abs(error) <= tolerance) {
            if (walker.onGround) walker.floor = { point: to, normal: walker.floor.normal };
        } else if (falling || thrown || staysUp) {
            walker.onGround = false;
            walker.rising = rising + (rule.gravity * spanS) / 2;
            const floors = [walker.floor, this.lowestGround];
            walker.floor = floors.find((floor) => depthBehind(floor, to) <= 0) ?? NO_PLANE;
        } else {
            const uphill = scale(unit(travel), lesserGradient(gradient, last.gradient));
            walker.onGround = true;
            walker.floor = { point: to, normal: subtract(rule.up, uphill) };
            walker.rising = dot(walker.velocity, uphill);
        }
        const { onGround } = walker;
        if (onGround && depthBehind(this.lowestGround, to) >= 0)
            this.lowestGround = { point: to, normal: rule.up };
        this.last = {
            spanS,
            rising,
            gradient: onGround ? gradient : 0,
            thrown: thrown && !onGround,
        };
    }
}
