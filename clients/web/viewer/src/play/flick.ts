// Strikes a body so that it takes a speed, whatever it weighs.
import type { Body, Room } from "@orrery/client";
import type { Vector3 } from "three";
import { listOf, vectorOf } from "../stage/vectors.js";
import { codeOf } from "../words.js";
import { massOf } from "./mass.js";

// A player is not told the room's limit, so a flick that is over it is tried again, weaker.
const MAX_TRIES = 10;

export class Flicker {
    private maxImpulse = Infinity;

    constructor(private readonly room: Room) {}

    /** `offset` is from the body's origin to where it is struck. */
    async flick(body: Body, velocity: Vector3, offset?: Vector3): Promise<void> {
        const momentum = velocity.clone().multiplyScalar(massOf(body, this.room));
        // A ball that is struck off its centre swerves from the arrow.
        const isRound = body.shapes.every(({ sphere, circle }) => sphere ?? circle);
        for (let tries = 1; ; tries++) {
            const linear = listOf(momentum.clampLength(0, this.maxImpulse));
            const point =
                offset && !isRound ? listOf(vectorOf(body.position).add(offset)) : undefined;
            try {
                await this.room.command({ impulse: { body: body.id, linear, point } });
                return;
            } catch (error) {
                if (codeOf(error) !== "limit" || tries === MAX_TRIES) throw error;
                this.maxImpulse = momentum.length() / 2;
            }
        }
    }
}
