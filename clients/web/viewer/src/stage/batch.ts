// Every copy of one form, in one draw call.
import * as three from "three";
import type { Finish, Materials } from "./look.js";
import type { Form } from "./solids.js";

const FIRST_CAPACITY = 16;

// The more copies there are, the smaller each is on the screen.
function sidesFor(capacity: number): number {
    return capacity <= 64 ? 48 : capacity <= 512 ? 24 : 12;
}

export class Batch {
    private mesh: three.InstancedMesh;

    constructor(
        private readonly parent: three.Object3D,
        private readonly form: Form,
        private readonly finish: Finish,
        private readonly materials: Materials,
    ) {
        this.mesh = this.makeMesh(FIRST_CAPACITY, form.build(sidesFor(FIRST_CAPACITY)));
    }

    get geometry(): three.BufferGeometry {
        return this.mesh.geometry;
    }

    get count(): number {
        return this.mesh.count;
    }

    /** Sets how many copies are drawn, and keeps those that there are. */
    set count(count: number) {
        if (count > this.mesh.instanceMatrix.count) {
            this.grow(three.MathUtils.ceilPowerOfTwo(count));
        }
        this.mesh.count = count;
        this.mesh.visible = count > 0;
    }

    place(slot: number, matrix: three.Matrix4): void {
        this.mesh.setMatrixAt(slot, matrix);
        this.mesh.instanceMatrix.needsUpdate = true;
    }

    paint(slot: number, colour: three.Color): void {
        this.mesh.setColorAt(slot, colour);
        if (this.mesh.instanceColor) {
            this.mesh.instanceColor.needsUpdate = true;
        }
    }

    append(matrix: three.Matrix4, colour: three.Color): void {
        const slot = this.count++;
        this.place(slot, matrix);
        this.paint(slot, colour);
    }

    dispose(): void {
        this.mesh.removeFromParent().dispose();
        this.mesh.geometry.dispose();
    }

    private grow(capacity: number): void {
        const old = this.mesh;
        const sides = sidesFor(capacity);
        const same = sides === sidesFor(old.instanceMatrix.count);
        this.dispose();
        this.mesh = this.makeMesh(capacity, same ? old.geometry : this.form.build(sides));
        this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
        this.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
    }

    private makeMesh(capacity: number, geometry: three.BufferGeometry): three.InstancedMesh {
        geometry.computeBoundingBox();
        geometry.computeBoundingSphere();
        const material = this.materials.get(this.form, this.finish);
        const mesh = new three.InstancedMesh(geometry, material, capacity);
        mesh.instanceMatrix.setUsage(three.DynamicDrawUsage);
        mesh.instanceColor = new three.InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
        mesh.count = 0;
        mesh.frustumCulled = false;
        // Spares three from measuring every copy to sort the batch.
        mesh.boundingSphere = new three.Sphere();
        mesh.castShadow = mesh.receiveShadow = this.finish === "solid";
        this.parent.add(mesh);
        return mesh;
    }
}
