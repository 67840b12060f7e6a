// A studio's lights: a warm key whose shadows cover what is in view, a cool rim, and the sky.
import { DirectionalLight, Group, HemisphereLight, Matrix4, Quaternion, Vector3 } from "three";
import { Y } from "./vectors.js";

const KEY = new Vector3(-0.5, 0.85, 0.42).normalize();
const PLANAR_KEY = new Vector3(-0.42, 0.55, 0.8).normalize();
// The shadows' square grows by steps, and moves by whole texels, so that their edges keep still.
const SIZE_STEP = 1.2;

export class Lights {
    readonly group = new Group();
    // Together they light a face to about its own colour, so no tone curve need tint the shadows.
    private readonly key = new DirectionalLight("#fff1de", 2.7);
    private readonly rim = new DirectionalLight("#bcd0ff", 0.6);
    private readonly toWorld = new Quaternion();
    private readonly toLight = new Quaternion();

    constructor() {
        this.key.castShadow = true;
        this.key.shadow.radius = 2.5;
        this.key.shadow.intensity = 0.9;
        this.group.add(
            this.key,
            this.key.target,
            this.rim,
            new HemisphereLight("#dde5f5", "#6b655c", 1.35),
        );
    }

    /** Sets them up round a camera that looks from `azimuth`. */
    arrange(azimuth: number, planar: boolean): void {
        const from = (planar ? PLANAR_KEY : KEY).clone().applyAxisAngle(Y, azimuth);
        this.toWorld.setFromRotationMatrix(new Matrix4().lookAt(from, new Vector3(), Y));
        this.toLight.copy(this.toWorld).invert();
        this.rim.position.set(0.9, 0.35, -0.3).applyAxisAngle(Y, azimuth);
    }

    setShadowTexels(texels: number): void {
        this.dispose();
        this.key.shadow.mapSize.setScalar(texels);
    }

    cover(centre: Vector3, radius: number): void {
        const { shadow, target, position } = this.key;
        const half = SIZE_STEP ** Math.ceil(Math.log(radius) / Math.log(SIZE_STEP));
        const texel = (2 * half) / shadow.mapSize.x;
        target.position.copy(centre).applyQuaternion(this.toLight);
        target.position
            .divideScalar(texel)
            .round()
            .multiplyScalar(texel)
            .applyQuaternion(this.toWorld);
        position
            .set(0, 0, 3 * half)
            .applyQuaternion(this.toWorld)
            .add(target.position);
        shadow.camera.left = shadow.camera.bottom = -half;
        shadow.camera.right = shadow.camera.top = half;
        shadow.camera.near = 0;
        shadow.camera.far = 6 * half;
        shadow.camera.updateProjectionMatrix();
        shadow.normalBias = 2.5 * texel;
    }

    /** Frees the shadow map, which is made again when it is needed. */
    dispose(): void {
        this.key.shadow.map?.depthTexture?.dispose();
        this.key.shadow.map?.dispose();
        this.key.shadow.map = null;
    }
}
