// The 3-D picture of a room on a canvas, and the way between the screen and the world.
import type { Frame, Room, Vec3 } from "@orrery/client";
import * as three from "three";
import { Diorama } from "./diorama.js";
import { Director, type View } from "./director.js";
import { listenForGestures } from "./gestures.js";
import { Lights } from "./lights.js";
import { BACKDROP, Materials } from "./look.js";
import { Markers } from "./markers.js";
import { castRay, nearMiss } from "./picking.js";
import { Governor } from "./quality.js";
import type { Insets } from "./rig.js";
import { listOf, vectorOf, X, Y, Z } from "./vectors.js";

export type { Insets, View };
type Point = Readonly<Vec3>;

// The shadows' square is about so much wider than the picture, and finer texels would not show.
const SHADOW_TEXELS_PER_PIXEL = 1.4;

/** Points on the screen are in the client coordinates of pointer events. */
export class Stage {
    private readonly renderer: three.WebGLRenderer;
    private readonly scene = new three.Scene();
    private readonly fog = new three.Fog(BACKDROP);
    private readonly lights = new Lights();
    private readonly materials = new Materials();
    private readonly markers = new Markers();
    private readonly director = new Director();
    private readonly rig = this.director.rig;
    private readonly governor = new Governor();
    private readonly listening = new AbortController();
    private readonly reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
    private readonly resizing: ResizeObserver;
    private diorama: Diorama | undefined;
    private selected: number | undefined;
    private framing: "first" | "again" | "done" = "first";
    private stale = true;
    private drewLast = false;
    private lastMs = 0;
    private frames = 0;

    /** Throws if the browser has no WebGL 2. */
    constructor(private readonly canvas: HTMLCanvasElement) {
        this.renderer = new three.WebGLRenderer({ canvas, antialias: true });
        this.renderer.shadowMap.enabled = true;
        this.scene.background = new three.Color(BACKDROP);
        this.scene.fog = this.fog;
        this.scene.add(this.lights.group, this.markers.group);

        const { signal } = this.listening;
        listenForGestures(canvas, this.director, signal);
        // Three uploads everything again by itself.
        canvas.addEventListener("webglcontextrestored", () => (this.stale = true), { signal });
        this.resizing = new ResizeObserver(() => {
            this.resize();
        });
        this.resizing.observe(canvas);
        this.resize();
    }

    /** Undefined frees all that the last room held on the GPU. */
    show(room: Room | undefined): void {
        this.diorama?.dispose();
        this.lights.dispose();
        this.markers.dispose();
        this.diorama = room && new Diorama(room, this.materials);
        this.selected = undefined;
        this.markers.aiming = false;
        this.director.follow(undefined);
        this.director.view = this.diorama?.planar ? "top" : "orbit";
        this.framing = "first";
        if (this.diorama) {
            this.scene.add(this.diorama.group);
        } else {
            this.renderer.setClearColor(BACKDROP);
            this.renderer.clear();
        }
    }

    /** Call it in every animation frame. It draws, and returns true, only if something has changed. */
    draw(frame: Frame, nowMs: number): boolean {
        const { diorama } = this;
        if (!diorama) {
            return false;
        }
        const elapsedMs = Math.max(0, nowMs - this.lastMs);
        this.lastMs = nowMs;
        if (this.drewLast && this.governor.record(elapsedMs)) {
            this.applyQuality();
        }
        const wasBlank = diorama.survey.blank;
        const changed = diorama.update(frame);
        if (this.framing !== "done" || wasBlank !== diorama.survey.blank) {
            this.frame(diorama);
        }
        this.director.track(diorama);
        const glideMs = this.reducedMotion.matches ? Infinity : elapsedMs;
        this.drewLast = this.rig.glide(glideMs) || changed || this.stale;
        if (this.drewLast) {
            this.render(diorama);
        }
        return this.drewLast;
    }

    /** Passes through sensors. A moving body that is missed by under `slackPx` counts. */
    pick(
        x: number,
        y: number,
        slackPx = 0,
    ): { body: number; point: Vec3; normal: Vec3 } | undefined {
        if (!this.diorama) {
            return undefined;
        }
        const { figures, grounds, planar } = this.diorama;
        const ray = this.rayThrough(x, y);
        const [solid, ground] = [castRay(figures, ray), grounds.castRay(ray)];
        let hit = ground && ground.distance < (solid?.distance ?? Infinity) ? ground : solid;
        if (!hit?.figure.moves && slackPx > 0) {
            const near = nearMiss(figures, ray, slackPx * this.rig.pixel);
            const hidden =
                near &&
                castRay(figures, new three.Ray(near.point, near.normal), hit ? [hit.figure] : []);
            hit = near && !hidden ? near : hit;
        }
        if (planar) {
            hit?.point.setZ(0);
        }
        return (
            hit && {
                body: hit.figure.body.id,
                point: listOf(hit.point),
                normal: listOf(hit.normal),
            }
        );
    }

    ray(x: number, y: number): { origin: Vec3; direction: Vec3 } {
        const { origin, direction } = this.rayThrough(x, y);
        return { origin: listOf(origin), direction: listOf(direction) };
    }

    /** Where the pointer meets a plane through a point; in a planar room, the room's own plane. */
    pointAt(x: number, y: number, through: Point, plane: "level" | "facing"): Vec3 {
        const ray = this.rayThrough(x, y);
        const { planar, camera, now } = this.rig;
        const origin = vectorOf(through).setZ(planar ? 0 : through[2]);
        const normal = planar
            ? Z
            : plane === "level"
              ? Y
              : Z.clone().applyQuaternion(camera.quaternion);
        const surface = new three.Plane().setFromNormalAndCoplanarPoint(normal, origin);
        // Towards the horizon, and above it, the point stops at a distance.
        const limit = origin.distanceTo(ray.origin) + 2 * now.distance;
        const point = ray.at(
            Math.min(ray.distanceToPlane(surface) ?? limit, limit),
            new three.Vector3(),
        );
        surface.projectPoint(point.clone(), point);
        return listOf(planar ? point.setZ(0) : point);
    }

    /** Undefined if the point is behind the camera. */
    project(point: Point): { x: number; y: number } | undefined {
        const seen = vectorOf(point).applyMatrix4(this.rig.camera.matrixWorldInverse);
        if (seen.z >= 0) {
            return undefined;
        }
        const { x, y } = seen.applyMatrix4(this.rig.camera.projectionMatrix);
        const { left, top, width, height } = this.canvas.getBoundingClientRect();
        return { x: left + ((x + 1) * width) / 2, y: top + ((1 - y) * height) / 2 };
    }

    highlight(id: number | undefined): void {
        this.stale ||= id !== this.selected;
        this.selected = id;
        this.diorama?.figures.select(id);
    }

    aim(from: Point, to: Point): void {
        this.markers.from.fromArray(from);
        this.markers.to.fromArray(to);
        this.stale = this.markers.aiming = true;
    }

    clearAim(): void {
        this.stale ||= this.markers.aiming;
        this.markers.aiming = false;
    }

    follow(id: number | undefined): void {
        this.director.follow(id);
    }

    get view(): View {
        return this.director.view;
    }

    setView(view: View): void {
        this.director.view = view;
        this.reframe();
    }

    /** Frames the action as it now is. */
    reframe(): void {
        if (this.framing === "done") {
            this.framing = "again";
        }
    }

    /** The CSS pixels that panels cover. The action is centred in the rest. */
    setInsets(insets: Insets): void {
        const sides = ["top", "right", "bottom", "left"] as const;
        if (sides.some((side) => insets[side] !== this.rig.insets[side])) {
            this.rig.insets = { ...insets };
            this.refit();
        }
    }

    /** While true, the pointer does not move the camera. */
    get cameraLocked(): boolean {
        return this.director.locked;
    }

    set cameraLocked(locked: boolean) {
        this.director.locked = locked;
    }

    /** The level ways that are up and to the right in the picture. */
    heading(): { forward: Vec3; right: Vec3 } {
        const right = X.clone().applyQuaternion(this.rig.camera.quaternion);
        return {
            forward: listOf((this.rig.planar ? Z : Y).clone().cross(right)),
            right: listOf(right),
        };
    }

    /** Where the action is, and the radius of a typical moving body. */
    extent(): { centre: Vec3; radius: number; bodyRadius: number } {
        const {
            centre = new three.Vector3(),
            radius = 1,
            bodyRadius = 1,
        } = this.diorama?.survey ?? {};
        return { centre: listOf(centre), radius, bodyRadius };
    }

    /** `quality` is 0 at best. `resources` counts the geometries and textures on the GPU. */
    get stats() {
        const { render, memory } = this.renderer.info;
        return {
            frames: this.frames,
            drawCalls: render.calls,
            triangles: render.triangles,
            quality: this.governor.level,
            resources: memory.geometries + memory.textures,
        };
    }

    dispose(): void {
        this.show(undefined);
        this.listening.abort();
        this.resizing.disconnect();
        this.materials.dispose();
        this.renderer.dispose();
    }

    private frame(diorama: Diorama): void {
        const atOnce = this.framing !== "again";
        diorama.measure();
        this.director.frame(diorama, atOnce);
        if (atOnce) {
            this.lights.arrange(this.rig.goal.azimuth, diorama.planar);
        }
        this.framing = "done";
        this.stale = true;
    }

    private render(diorama: Diorama): void {
        const { rig, fog } = this;
        const { target, distance } = rig.now;
        const reach = Math.max(rig.reach, diorama.survey.radius);
        fog.near = distance + 1.5 * reach;
        fog.far = distance + 8 * reach;
        rig.place(fog.far);
        this.lights.cover(target, 1.4 * rig.reach);
        diorama.present(target, (diorama.planar ? 1.8 : 3) * reach, rig.pixel);
        this.markers.update(diorama.figures.byId.get(this.selected ?? 0), rig.camera, rig.pixel);
        this.renderer.render(this.scene, rig.camera);
        this.stale = false;
        this.frames++;
    }

    private resize(): void {
        const { clientWidth, clientHeight } = this.canvas;
        if (
            clientWidth > 0 &&
            clientHeight > 0 &&
            (clientWidth !== this.rig.width || clientHeight !== this.rig.height)
        ) {
            this.rig.width = clientWidth;
            this.rig.height = clientHeight;
            this.applyQuality();
            this.refit();
            // Resizing has cleared the canvas, which would flash if it waited for the next frame.
            if (this.diorama && this.frames > 0) {
                this.render(this.diorama);
            }
        }
    }

    private refit(): void {
        this.stale = true;
        if (this.diorama && this.framing === "done" && !this.director.handled) {
            this.director.refit(this.diorama);
        }
    }

    private applyQuality(): void {
        const { maxPixelRatio, shadowTexels } = this.governor.quality;
        const ratio = Math.min(window.devicePixelRatio, maxPixelRatio);
        this.renderer.setDrawingBufferSize(this.rig.width, this.rig.height, ratio);
        const pixels = ratio * Math.max(this.rig.width, this.rig.height);
        const useful = three.MathUtils.ceilPowerOfTwo(SHADOW_TEXELS_PER_PIXEL * pixels);
        this.lights.setShadowTexels(Math.min(shadowTexels, useful));
        this.stale = true;
    }

    private rayThrough(x: number, y: number): three.Ray {
        const { left, top, width, height } = this.canvas.getBoundingClientRect();
        const point = new three.Vector2((2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / height);
        const caster = new three.Raycaster();
        caster.setFromCamera(point, this.rig.camera);
        return caster.ray;
    }
}
