// The stage's colours and materials.
import * as three from "three";
import type { Form, Marking } from "./solids.js";

export const BACKDROP = "#0f1218";
export const GROUND = "#364050";
export const SCENERY = "#7b879c";
export const SENSOR = "#6fd0b0";
export const WATER = "#3d8fc4";
export const ACCENT = "#ffd98a";
const PALETTE = ["#e8b04f", "#dd6f55", "#56aaa4", "#e6dfd0", "#6b93d1"] as const;

export function paletteColour(id: number): string {
    return PALETTE[id % PALETTE.length] ?? PALETTE[0];
}

export type Finish = "solid" | "glass";

// Lines a pixel wide at each whole number, which fade before they crowd.
export const GRID_GLSL = `
float gridLines(vec2 at) {
    vec2 width = max(fwidth(at), 1e-6);
    vec2 line = (1.0 - min(abs(fract(at - 0.5) - 0.5) / width, 1.0)) * (1.0 - smoothstep(0.04, 0.3, width));
    return max(line.x, line.y);
}`;

// vForm is the point in the unit form, vSize the form's scale, and vPlace the point in the world.
const MARKINGS: Record<Marking, string> = {
    none: "",
    edges: `
        vec3 inset = (1.0 - abs(vForm)) * vSize;
        float toEdge = max(min(inset.x, inset.y), min(max(inset.x, inset.y), inset.z));
        float bevel = min(0.14 * min(vSize.x, min(vSize.y, vSize.z)), 0.025 * cell);
        float blur = length(fwidth(vForm * vSize));
        float edge = (1.0 - smoothstep(0.0, bevel + blur, toEdge)) * bevel / (bevel + 0.5 * blur);
        diffuseColor.rgb *= 1.0 + 0.7 * edge;`,
    // A tennis ball's seam, which no spin leaves in place.
    seam: `
        float side = vForm.y - 0.9 * (vForm.x * vForm.x - vForm.z * vForm.z);
        float blur = fwidth(side);
        diffuseColor.rgb = mix(diffuseColor.rgb, contrasting(diffuseColor.rgb),
                               1.0 - smoothstep(0.07 - blur, 0.07 + blur, abs(side)));`,
    dot: `
        float away = distance(vForm.xz, vec2(0.62, 0.0));
        float blur = fwidth(away);
        diffuseColor.rgb = mix(diffuseColor.rgb, contrasting(diffuseColor.rgb),
                               1.0 - smoothstep(0.17 - blur, 0.17 + blur, away));`,
    grid: "diffuseColor.rgb *= 1.0 + 0.3 * gridLines(vPlace.xz / cell);",
};

const VARYINGS = "varying vec3 vForm, vSize, vPlace;";
const VERTEX = `
    vForm = position;
    vSize = vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
    vPlace = (instanceMatrix * vec4(position, 1.0)).xyz;`;
const FUNCTIONS = `
uniform float cell;
${GRID_GLSL}
vec3 contrasting(vec3 colour) {
    return dot(colour, vec3(0.3, 0.6, 0.1)) > 0.5 ? colour * 0.45 : mix(colour, vec3(0.9), 0.55);
}`;
// The sky's sheen at a glancing angle parts a body from the dark behind it.
const SHEEN = `
    float glancing = pow(1.0 - saturate(dot(normal, normalize(vViewPosition))), 4.0);
    totalEmissiveRadiance += glancing * vec3(0.035, 0.045, 0.06);`;

/** Each is made when first needed, and outlives its room, since shaders are slow to compile. */
export class Materials {
    /** The side of the grid's squares. */
    readonly cell = { value: 1 };
    private readonly made = new Map<string, three.Material>();

    get(form: Form, finish: Finish): three.Material {
        const key = `${finish} ${form.marking} ${form.sheet ? "sheet" : ""}`;
        return this.named(key, () => {
            const material = finish === "glass" ? glass() : this.solid(form.marking);
            material.side = form.sheet ? three.DoubleSide : three.FrontSide;
            return material;
        });
    }

    named<Kind extends three.Material>(key: string, make: () => Kind): Kind {
        const material = (this.made.get(key) as Kind | undefined) ?? make();
        this.made.set(key, material);
        return material;
    }

    dispose(): void {
        for (const material of this.made.values()) {
            material.dispose();
        }
    }

    private solid(marking: Marking): three.Material {
        const roughness = marking === "seam" ? 0.3 : marking === "grid" ? 1 : 0.55;
        const material = new three.MeshStandardMaterial({ roughness, dithering: true });
        material.customProgramCacheKey = () => marking;
        material.onBeforeCompile = (shader) => {
            shader.uniforms.cell = this.cell;
            shader.vertexShader =
                VARYINGS + "\n" + after(shader.vertexShader, "begin_vertex", VERTEX);
            const marked = after(shader.fragmentShader, "color_fragment", `{${MARKINGS[marking]}}`);
            shader.fragmentShader = `${VARYINGS}${FUNCTIONS}\n${after(marked, "emissivemap_fragment", SHEEN)}`;
        };
        return material;
    }
}

function glass(): three.Material {
    return new three.MeshLambertMaterial({ transparent: true, opacity: 0.2, depthWrite: false });
}

/** Adds `code` to one of three's shaders, after the chunk of that name. */
export function after(shader: string, chunk: string, code: string): string {
    const line = `#include <${chunk}>`;
    if (!shader.includes(line)) {
        throw new Error(`three's shader has no ${chunk}`);
    }
    return shader.replace(line, `${line}\n${code}\n`);
}
