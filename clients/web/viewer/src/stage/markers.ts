// The ring round the selected body and the aiming arrow, which keep their thickness on the screen.
import * as three from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Figure } from "./figures.js";
import { ACCENT } from "./look.js";
import { Y } from "./vectors.js";

const SHAFT_PX = 2;
const HEAD_PX = 18;
const RING_GAP_PX = 6;

export class Markers {
    readonly group = new three.Group();
    readonly from = new three.Vector3();
    readonly to = new three.Vector3();
    aiming = false;
    private readonly material = new three.MeshBasicMaterial({
        color: ACCENT,
        transparent: true,
        depthTest: false,
        fog: false,
    });
    private readonly ring = new three.Mesh(brackets(), this.material);
    private readonly shaft = new three.Mesh(
        new three.CylinderGeometry(1, 1, 1, 8).translate(0, 0.5, 0),
        this.material,
    );
    private readonly head = new three.Mesh(
        new three.ConeGeometry(0.4, 1, 16).translate(0, -0.5, 0),
        this.material,
    );
    private readonly way = new three.Vector3();

    constructor() {
        this.group.add(this.ring, this.shaft, this.head);
        this.group.renderOrder = 1;
    }

    /** `pixel` is the tangent of the angle that one takes up. */
    update(selected: Figure | undefined, camera: three.Camera, pixel: number): void {
        const { ring, shaft, head, from, to, way } = this;
        ring.visible = selected?.moves ?? false;
        if (selected) {
            const gap =
                RING_GAP_PX * pixel * selected.centre(ring.position).distanceTo(camera.position);
            ring.scale.setScalar(1.3 * selected.radius + gap);
            ring.quaternion.copy(camera.quaternion);
        }
        const length = way.subVectors(to, from).length();
        shaft.visible = head.visible = this.aiming && length > 0;
        if (shaft.visible) {
            const size = pixel * to.distanceTo(camera.position);
            const headLength = Math.min(HEAD_PX * size, length);
            head.quaternion.copy(shaft.quaternion.setFromUnitVectors(Y, way.normalize()));
            shaft.position.copy(from);
            shaft.scale.set(SHAFT_PX * size, length - 0.9 * headLength, SHAFT_PX * size);
            head.position.copy(to);
            head.scale.setScalar(headLength);
        }
    }

    dispose(): void {
        for (const mesh of [this.ring, this.shaft, this.head]) {
            mesh.geometry.dispose();
        }
        this.material.dispose();
    }
}

function brackets(): three.BufferGeometry {
    const arc = (quarter: number) =>
        new three.RingGeometry(0.965, 1, 12, 1, (quarter + 0.25) * (Math.PI / 2), Math.PI / 4);
    return mergeGeometries([0, 1, 2, 3].map(arc));
}
