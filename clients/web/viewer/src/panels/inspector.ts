// The facts of one body.
import type { Body, Room, Shape, Vec3 } from "@orrery/client";
import { terms } from "../dom.js";
import { massOf } from "../play/mass.js";
import { capitalise, figure } from "../words.js";

const GEOMETRIES = [
    ...["sphere", "box", "capsule", "plane", "ellipsoid", "circle", "oval", "outline"],
    ...["cylinder", "cone", "hull", "mesh", "heightfield"],
] as (keyof Shape)[];

export function describeBody(body: Body, room: Room): HTMLElement[] {
    const { unitsPerMetre } = room.info;
    const unit = unitsPerMetre === 1 ? "m" : "units";
    const moves = body.motion !== "static";
    const kind = body.character ? "Character" : capitalise(body.motion);
    const mass = `${body.mass === undefined ? "about " : ""}${figure(massOf(body, room))} kg`;
    const rows: [string, string | false | undefined][] = [
        ["Name", body.name],
        ["Id", String(body.id)],
        ["Kind", moves ? `${kind}, ${body.awake ? "awake" : "asleep"}` : kind],
        ["Shapes", listShapes(body.shapes)],
        ["Mass", body.motion === "dynamic" && mass],
        ["Position", body.position.map(hundredths).join(", ")],
        ["Speed", moves && `${sizeOf(body.velocity)} ${unit}/s`],
        ["Spin", moves && `${sizeOf(body.angularVelocity)} rad/s`],
        ["Owner", body.owner],
        ["Tag", body.tag],
    ];
    return terms(rows.flatMap(([term, value]) => (value ? [[term, value] as const] : [])));
}

function hundredths(number: number): string {
    return number.toFixed(2).replace(/^-(?=0\.00$)/, "");
}

function sizeOf(vector: Vec3): string {
    return hundredths(Math.hypot(...vector));
}

function listShapes(shapes: readonly Shape[]): string {
    const kinds = GEOMETRIES.flatMap((kind) => {
        const number = shapes.filter((shape) => shape[kind]).length;
        return number === 0 ? [] : number === 1 ? kind : `${kind} × ${number}`;
    });
    return capitalise(kinds.join(", "));
}
