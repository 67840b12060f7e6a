// The camera, which orbits a target and glides to where it is sent.
import { Euler, MathUtils, PerspectiveCamera, Vector3 } from "three";
import { type Lens, orientation, type Shot } from "./framing.js";

export interface Insets {
    readonly top: number;
    readonly right: number;
    readonly bottom: number;
    readonly left: number;
}

const GLIDE_MS = 90;
const RADIANS_PER_PIXEL = 0.006;
// The tangent of half the view across the picture's shorter side. A flat room takes a long lens.
const WIDE_LENS = 0.3;
const LONG_LENS = 0.16;
const SCALARS = ["azimuth", "elevation", "roll", "distance"] as const;

export class Rig {
    readonly camera = new PerspectiveCamera();
    readonly now: Shot = { target: new Vector3(), distance: 1, azimuth: 0, elevation: 0, roll: 0 };
    readonly goal: Shot = { ...this.now, target: new Vector3() };
    insets: Insets = { top: 0, right: 0, bottom: 0, left: 0 };
    width = 1;
    height = 1;
    planar = false;
    /** The range of the distance. */
    nearest = 0;
    farthest = Infinity;
    private readonly euler = new Euler();

    /** The tangent of the angle that one pixel takes up. */
    get pixel(): number {
        return (2 * (this.planar ? LONG_LENS : WIDE_LENS)) / Math.min(this.width, this.height);
    }

    get lens(): Lens {
        const { top, right, bottom, left } = this.insets;
        return {
            x: (this.pixel * Math.max(this.width - left - right, this.width / 3)) / 2,
            y: (this.pixel * Math.max(this.height - top - bottom, this.height / 3)) / 2,
        };
    }

    /** Half the longer side of the picture, at the target. */
    get reach(): number {
        return (this.now.distance * this.pixel * Math.max(this.width, this.height)) / 2;
    }

    send(shot: Shot, atOnce: boolean): void {
        for (const pose of atOnce ? [this.goal, this.now] : [this.goal]) {
            Object.assign(pose, shot, { target: pose.target.copy(shot.target) });
        }
        // The short way round.
        const turns = Math.round((this.now.azimuth - shot.azimuth) / (2 * Math.PI));
        this.now.azimuth -= 2 * Math.PI * turns;
    }

    orbit(dxPx: number, dyPx: number): void {
        const { goal } = this;
        goal.azimuth -= dxPx * RADIANS_PER_PIXEL;
        goal.elevation = MathUtils.clamp(
            goal.elevation + dyPx * RADIANS_PER_PIXEL,
            this.planar ? -1.2 : 0.02,
            Math.PI / 2,
        );
        if (this.planar) {
            goal.azimuth = MathUtils.clamp(goal.azimuth, -1.2, 1.2);
        }
    }

    pan(dxPx: number, dyPx: number): void {
        const move = new Vector3(-dxPx, dyPx, 0).multiplyScalar(this.pixel * this.now.distance);
        this.goal.target.add(move.applyQuaternion(this.camera.quaternion));
    }

    zoom(factor: number): void {
        this.goal.distance = MathUtils.clamp(
            this.goal.distance * factor,
            this.nearest,
            this.farthest,
        );
    }

    /** Returns whether the camera has moved. */
    glide(elapsedMs: number): boolean {
        const { now, goal } = this;
        let left = now.target.distanceTo(goal.target) / now.distance;
        for (const key of SCALARS) {
            left += Math.abs(goal[key] - now[key]) / (key === "distance" ? now.distance : 1);
        }
        if (left < this.pixel / 4) {
            return false;
        }
        const share = 1 - Math.exp(-elapsedMs / GLIDE_MS);
        now.target.lerp(goal.target, share);
        for (const key of SCALARS) {
            now[key] += (goal[key] - now[key]) * share;
        }
        return true;
    }

    /** Puts the camera where `now` says, seeing as far as `far`. */
    place(far: number): void {
        const { camera, now, width, height, insets } = this;
        orientation(now, this.euler, camera.quaternion);
        camera.position.set(0, 0, now.distance).applyQuaternion(camera.quaternion).add(now.target);
        camera.fov = 2 * MathUtils.radToDeg(Math.atan((this.pixel * height) / 2));
        camera.near = now.distance / 30;
        camera.far = far;
        const [x, y] = [(insets.right - insets.left) / 2, (insets.bottom - insets.top) / 2];
        camera.setViewOffset(width, height, x, y, width, height);
        camera.updateMatrixWorld();
    }
}
