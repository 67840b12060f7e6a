// Finds the drawn part that a ray meets first.
import {
    DoubleSide,
    type Intersection,
    Matrix3,
    Mesh,
    MeshBasicMaterial,
    type Ray,
    Raycaster,
    Vector3,
} from "three";
import { type Figure, type Figures, matrixOf, type Part } from "./figures.js";

export interface Hit {
    readonly figure: Figure;
    readonly distance: number;
    readonly point: Vector3;
    readonly normal: Vector3;
    readonly part?: Part;
}

/** Passes through glass. */
export function castRay(figures: Figures, ray: Ray, among = figures.all): Hit | undefined {
    const caster = new Raycaster(ray.origin, ray.direction);
    const probe = new Mesh(undefined, new MeshBasicMaterial({ side: DoubleSide }));
    const found: Intersection[] = [];
    let nearest: Hit | undefined;
    figures.group.updateMatrix();
    for (const figure of among) {
        for (const part of figure.parts.filter(({ finish }) => finish === "solid")) {
            probe.geometry = part.shelf.batch.geometry;
            matrixOf(part, probe.matrixWorld).premultiply(figures.group.matrix);
            probe.raycast(caster, found);
            for (const { distance, point, face } of found.splice(0)) {
                if (face && distance < (nearest?.distance ?? Infinity)) {
                    const normal = face.normal.applyNormalMatrix(
                        new Matrix3().getNormalMatrix(probe.matrixWorld),
                    );
                    normal.multiplyScalar(normal.dot(ray.direction) > 0 ? -1 : 1);
                    nearest = { figure, part, distance, point, normal };
                }
            }
        }
    }
    return nearest;
}

/** The moving body that the ray misses by the least angle, if that is under `radians`. */
export function nearMiss(figures: Figures, ray: Ray, radians: number): Hit | undefined {
    const centre = new Vector3();
    let nearest: Hit | undefined;
    for (const figure of figures.all.filter(({ moves }) => moves)) {
        const distance = figure.centre(centre).distanceTo(ray.origin);
        // Half the radius, since a long body fills little of its ball.
        const miss = (ray.distanceToPoint(centre) - figure.radius / 2) / distance;
        if (miss < radians) {
            radians = miss;
            nearest = {
                figure,
                distance,
                point: centre.clone(),
                normal: ray.direction.clone().negate(),
            };
        }
    }
    return nearest;
}
