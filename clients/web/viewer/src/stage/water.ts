// Draws each liquid as a translucent body: its region, cut off at its level.
import type { Force, Room } from "@orrery/client";
import * as three from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { type Materials, WATER } from "./look.js";
import { placeOf, vectorOf, Y } from "./vectors.js";

const LOOK = { color: WATER, roughness: 0.25, transparent: true, opacity: 0.45, depthWrite: false };

export class Waters {
    readonly group = new three.Group();
    private readonly drawn = new Map<Force, three.Mesh>();
    private readonly material: three.Material;

    constructor(
        private readonly room: Room,
        materials: Materials,
    ) {
        this.material = materials.named("water", () => new three.MeshStandardMaterial(LOOK));
    }

    /** A liquid with no region is drawn for `reach` about `centre`. */
    reconcile(centre: three.Vector3, reach: number): void {
        for (const [force, mesh] of this.drawn) {
            if (this.room.forces.get(force.id) !== force) {
                mesh.removeFromParent().geometry.dispose();
                this.drawn.delete(force);
            }
        }
        const up = vectorOf(this.room.gravity).negate().normalize();
        for (const force of this.room.forces.values()) {
            if (force.buoyancy && !this.drawn.has(force)) {
                const planar = this.room.info.system === "planar";
                const geometry = liquidOf(force, up.lengthSq() ? up : Y, planar, centre, reach);
                const mesh = new three.Mesh(geometry, this.material);
                mesh.receiveShadow = true;
                this.drawn.set(force, mesh);
                this.group.add(mesh);
            }
        }
    }

    dispose(): void {
        for (const mesh of this.drawn.values()) {
            mesh.geometry.dispose();
        }
    }
}

export function liquidOf(
    { region, buoyancy }: Pick<Force, "region" | "buoyancy">,
    up: three.Vector3,
    planar: boolean,
    centre: three.Vector3,
    reach: number,
): three.BufferGeometry {
    const radius = (region?.sphere ?? region?.circle)?.radius;
    const half = region?.box
        ? vectorOf(region.box.halfExtents)
        : new three.Vector3().setScalar(radius ?? reach);
    const vessel =
        radius === undefined
            ? new three.BoxGeometry(2, 2, 2)
            : planar
              ? new three.CylinderGeometry(1, 1, 2, 48).rotateX(Math.PI / 2)
              : new three.SphereGeometry(1, 48, 24);
    // In a planar room it is a film just before the bodies.
    vessel.scale(half.x, half.y, planar ? Math.min(half.x, half.y, reach / 100) / 200 : half.z);
    vessel.applyMatrix4(region ? placeOf(region) : new three.Matrix4().setPosition(centre));

    // The hull of its corners under the surface, and of the points where its edges pass through that.
    const surface = new three.Plane(up, -(buoyancy?.level ?? 0));
    const corners = vessel.toNonIndexed().getAttribute("position");
    const corner = (i: number) => new three.Vector3().fromBufferAttribute(corners, i);
    const points: three.Vector3[] = [];
    for (let i = 0; i < corners.count; i++) {
        const [from, to] = [corner(i), corner(i % 3 === 2 ? i - 2 : i + 1)];
        const [fromHeight, toHeight] = [surface.distanceToPoint(from), surface.distanceToPoint(to)];
        if (fromHeight < 0) {
            points.push(
                from,
                ...(toHeight >= 0
                    ? [from.clone().lerp(to, fromHeight / (fromHeight - toHeight))]
                    : []),
            );
        }
    }
    return new ConvexGeometry(points);
}
