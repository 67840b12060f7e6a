// Decides where the camera goes: the first view, the view from above, and following.
import { Vector3 } from "three";
import type { Diorama } from "./diorama.js";
import { bestShot, fit, type Shot } from "./framing.js";
import type { Moves } from "./gestures.js";
import { Rig } from "./rig.js";

export type View = "orbit" | "top";

// A followed body is seen from no farther than this many of its radii.
const FOLLOWING_RADII = 30;
// A cast that roams may go this share of the view before the camera goes after it.
const LEASH = 0.2;

export class Director implements Moves {
    readonly rig = new Rig();
    view: View = "orbit";
    locked = false;
    /** Whether the user has moved the camera since it was framed. */
    handled = false;
    private followed: number | undefined;
    private wide = true;
    private closeIn = false;
    private panned = false;
    private readonly middle = new Vector3();

    drag(dxPx: number, dyPx: number): void {
        if (this.view === "top") {
            this.pan(dxPx, dyPx);
        } else if (this.take()) {
            this.rig.orbit(dxPx, dyPx);
        }
    }

    pan(dxPx: number, dyPx: number): void {
        if (this.take()) {
            this.rig.pan(dxPx, dyPx);
            this.panned = true;
        }
    }

    zoom(factor: number): void {
        if (this.take()) {
            this.rig.zoom(factor);
        }
    }

    follow(id: number | undefined): void {
        this.followed = id;
        this.closeIn = id !== undefined;
    }

    frame(diorama: Diorama, atOnce: boolean): void {
        const { rig } = this;
        const { radius, bodyRadius } = diorama.survey;
        rig.planar = diorama.planar;
        this.wide = rig.width > rig.height;
        const shot = this.shotOf(diorama);
        rig.nearest = Math.min(bodyRadius, radius / 20);
        rig.farthest = 30 * shot.distance;
        rig.send(shot, atOnce);
        this.handled = this.panned = false;
        this.follow(this.followed);
    }

    /** Fits the same view to a picture of another size. */
    refit(diorama: Diorama): void {
        const { rig } = this;
        // A phone that is turned may call for another angle; a panel that opens should not.
        const turned = rig.width > rig.height !== this.wide;
        if (turned) {
            this.frame(diorama, true);
        } else if (this.followed === undefined) {
            const shot = fit(diorama.survey.points, rig.goal, rig.lens);
            rig.send(diorama.survey.roams ? { ...shot, target: rig.goal.target } : shot, false);
        }
    }

    /** Keeps up with what is followed. */
    track({ figures, survey }: Diorama): void {
        const { goal } = this.rig;
        const figure = figures.byId.get(this.followed ?? 0);
        if (figure) {
            figure.centre(goal.target);
            if (this.closeIn) {
                goal.distance = Math.min(
                    goal.distance,
                    FOLLOWING_RADII * Math.max(figure.radius, survey.bodyRadius),
                );
                this.closeIn = false;
            }
        } else if (survey.roams && !this.panned && survey.cast.length > 0) {
            const middle = this.middle.setScalar(0);
            for (const { position } of survey.cast) {
                middle.addScaledVector(position, 1 / survey.cast.length);
            }
            // One body that is flung away does not take the camera with it.
            for (const { position } of survey.cast) {
                if (position.distanceTo(middle) > survey.radius) return;
            }
            const distance = middle.distanceTo(goal.target);
            const leash = LEASH * survey.radius;
            if (distance > leash) {
                goal.target.lerp(middle, 1 - leash / distance);
            }
        }
    }

    private take(): boolean {
        this.handled ||= !this.locked;
        return !this.locked;
    }

    private shotOf({ figures, survey, planar, room }: Diorama): Shot {
        const { lens } = this.rig;
        const from = (azimuth: number, elevation: number, roll = 0) =>
            fit(survey.points, { azimuth, elevation, roll }, lens);
        // Lays a long table along the picture, if that makes it much larger.
        const larger = (plain: Shot, turned: Shot) =>
            turned.distance < 0.8 * plain.distance ? turned : plain;
        if (planar && this.view === "top") {
            const weightless = room.gravity.every((component) => component === 0);
            return weightless ? larger(from(0, 0), from(0, 0, -Math.PI / 2)) : from(0, 0);
        }
        if (planar) {
            return from(0.45, 0.3);
        }
        if (this.view === "top") {
            return larger(from(0, Math.PI / 2), from(-Math.PI / 2, Math.PI / 2));
        }
        const { shot, screens } = bestShot(figures, survey, lens);
        for (const part of screens) {
            figures.refinish(part, "glass");
        }
        return shot;
    }
}
