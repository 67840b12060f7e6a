// Endless planes, drawn as a pool of light with a grid that fades into the backdrop.
import * as three from "three";
import type { Figure } from "./figures.js";
import { after, GRID_GLSL, GROUND, type Materials, SCENERY } from "./look.js";
import type { Hit } from "./picking.js";
import { placeOf, Y } from "./vectors.js";

const VARYINGS = "varying vec2 vSheet, vGrid;";
const GRID = `
    diffuseColor.rgb *= 1.0 + 0.22 * gridLines(vGrid / cell) + 0.25 * gridLines(vGrid / (5.0 * cell));`;
const FADE = `
    float fade = smoothstep(0.05, 1.0, length(vSheet));
    gl_FragColor.rgb = mix(gl_FragColor.rgb, fogColor, 1.0 - (1.0 - fade) * (1.0 - fade));`;

class GroundMaterial extends three.MeshLambertMaterial {
    /** The middle of the pool within the plane, and its radius. */
    readonly pool = { value: new three.Vector3() };

    constructor(private readonly cell: { value: number }) {
        // Pushed back, so that what lies flat on it is drawn over it.
        super({
            dithering: true,
            polygonOffset: true,
            polygonOffsetFactor: 1,
            polygonOffsetUnits: 1,
        });
    }

    override onBeforeCompile(shader: three.WebGLProgramParametersWithUniforms): void {
        Object.assign(shader.uniforms, { cell: this.cell, pool: this.pool });
        const vertex = "vSheet = position.xz; vGrid = pool.xy + pool.z * vSheet;";
        shader.vertexShader = `${VARYINGS} uniform vec3 pool;\n${after(shader.vertexShader, "begin_vertex", vertex)}`;
        const fragment = after(
            after(shader.fragmentShader, "color_fragment", GRID),
            "fog_fragment",
            FADE,
        );
        shader.fragmentShader = `${VARYINGS} uniform float cell;${GRID_GLSL}\n${fragment}`;
    }
}

interface Sheet {
    readonly mesh: three.Mesh<three.BufferGeometry, GroundMaterial>;
    /** Absent for the board behind a planar room. */
    readonly figure: Figure | undefined;
    /** Its y = 0 is the plane. */
    readonly local: three.Matrix4;
}

export class Grounds {
    readonly group = new three.Group();
    private sheets: Sheet[] = [];
    private figures: Figure[] | undefined;
    private readonly square = new three.PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
    private readonly inverse = new three.Matrix4();
    private readonly spread = new three.Matrix4();
    private readonly point = new three.Vector3();

    constructor(private readonly materials: Materials) {}

    /** `depth` is that of a planar room's slabs. */
    reconcile(all: Figure[], depth: number | undefined): void {
        const figures = all.filter(({ body }) => body.shapes.some(({ plane }) => plane));
        if (
            figures.length === this.figures?.length &&
            figures.every((figure, i) => figure === this.figures?.[i])
        ) {
            return;
        }
        this.clear();
        this.figures = figures;
        const upright = () => new three.Matrix4().makeRotationX(Math.PI / 2);
        if (depth !== undefined) {
            this.add(undefined, upright().setPosition(0, 0, -depth), GROUND, this.square);
        }
        for (const figure of figures) {
            const { shapes, colour } = figure.body;
            for (const shape of shapes.filter(({ plane, sensor }) => plane && !sensor)) {
                if (depth === undefined) {
                    this.add(figure, placeOf(shape), colour ?? GROUND, this.square);
                } else {
                    // Seen face on, a planar room's ground is the half of the picture below its line.
                    const half = this.square.clone().scale(1, 1, 0.5).translate(0, 0, 0.5);
                    const face = upright().setPosition(0, 0, -depth / 10);
                    this.add(figure, placeOf(shape).multiply(face), colour ?? SCENERY, half);
                }
            }
        }
    }

    /** Centres each pool on the point nearest to `focus`. */
    update(focus: three.Vector3, radius: number): void {
        for (const { mesh, figure, local } of this.sheets) {
            const { pool } = mesh.material;
            mesh.matrix.copy(local);
            if (figure) {
                mesh.matrix.premultiply(figure.matrix);
            }
            const { x, z } = this.point
                .copy(focus)
                .applyMatrix4(this.inverse.copy(mesh.matrix).invert());
            pool.value.set(x, mesh.geometry === this.square ? z : 0, radius);
            mesh.matrix.multiply(
                this.spread.makeScale(radius, radius, radius).setPosition(x, 0, pool.value.y),
            );
            mesh.matrixWorldNeedsUpdate = true;
        }
    }

    castRay(ray: three.Ray): Hit | undefined {
        let nearest: Hit | undefined;
        for (const { figure, mesh } of this.sheets.filter(
            ({ mesh }) => mesh.geometry === this.square,
        )) {
            const plane = new three.Plane(Y.clone(), 0).applyMatrix4(mesh.matrix);
            const distance =
                plane.normal.dot(ray.direction) < 0 ? ray.distanceToPlane(plane) : null;
            if (figure && distance !== null && distance < (nearest?.distance ?? Infinity)) {
                nearest = {
                    figure,
                    distance,
                    point: ray.at(distance, new three.Vector3()),
                    normal: plane.normal,
                };
            }
        }
        return nearest;
    }

    dispose(): void {
        this.clear();
    }

    private clear(): void {
        for (const { mesh } of this.sheets) {
            mesh.removeFromParent().geometry.dispose();
        }
        this.sheets = [];
    }

    private add(
        figure: Figure | undefined,
        local: three.Matrix4,
        color: string,
        geometry: three.BufferGeometry,
    ): void {
        const material = this.materials.named(
            `ground ${this.sheets.length}`,
            () => new GroundMaterial(this.materials.cell),
        );
        material.color.set(color);
        const mesh = new three.Mesh(geometry, material);
        mesh.matrixAutoUpdate = false;
        mesh.receiveShadow = true;
        this.group.add(mesh);
        this.sheets.push({ mesh, figure, local });
    }
}
