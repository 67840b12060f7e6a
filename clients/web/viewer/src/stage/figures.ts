// Keeps a drawn figure for each of a room's bodies, and moves it as the body moves.
import type { Body, Frame, Room } from "@orrery/client";
import { Box3, Color, Group, Matrix4, Quaternion, Vector3 } from "three";
import { Batch } from "./batch.js";
import { ACCENT, type Finish, type Materials, paletteColour, SCENERY, SENSOR } from "./look.js";
import { BEAD, scaled, type Solid, solidsOf } from "./solids.js";

const BARE_PARTICLE_RADIUS_M = 0.03;
const ASLEEP_BRIGHTNESS = 0.8;
// In a planar room, scenery stands this much of the depth behind, so that no faces coincide.
const SCENERY_SETBACK = 0.04;
const HIGHLIGHT = new Color(ACCENT);
const ONE = new Vector3(1, 1, 1);

/** A batch, and the part in each of its slots. */
interface Shelf {
    readonly key: string;
    readonly batch: Batch;
    readonly parts: Part[];
}

export interface Part {
    readonly figure: Figure;
    readonly solid: Solid;
    readonly sensor: boolean;
    readonly colour: Color;
    finish: Finish;
    shelf: Shelf;
    slot: number;
}

export class Figure {
    readonly parts: Part[] = [];
    readonly position = new Vector3(NaN, NaN, NaN);
    readonly rotation = new Quaternion();
    readonly matrix = new Matrix4();
    /** Of a ball that about holds its parts, in its own frame. */
    readonly localCentre = new Vector3();
    radius = 0;
    awake = true;

    constructor(readonly body: Body) {}

    get moves(): boolean {
        return this.body.motion !== "static";
    }

    centre(out: Vector3): Vector3 {
        return out.copy(this.localCentre).applyMatrix4(this.matrix);
    }
}

export class Figures {
    readonly group = new Group();
    readonly byId = new Map<number, Figure>();
    /** The same figures, to loop over without an iterator. */
    all: Figure[] = [];
    private readonly shelves = new Map<string, Shelf>();
    private selected: number | undefined;
    private readonly position = new Vector3();
    private readonly rotation = new Quaternion();
    private readonly matrix = new Matrix4();
    private readonly colour = new Color();

    constructor(
        private readonly room: Room,
        private readonly materials: Materials,
    ) {}

    /** Catches up with the bodies that have come, gone or changed. */
    reconcile(frame: Frame, changed: ReadonlySet<Body>): void {
        const stale = this.all.filter(({ body }) => changed.has(body));
        for (const figure of stale) {
            this.byId.delete(figure.body.id);
        }
        for (const body of this.room.bodies.values()) {
            if (!this.byId.has(body.id)) {
                const figure = this.makeFigure(body);
                this.updateFigure(figure, frame);
                this.byId.set(body.id, figure);
            }
        }
        // Last, so that a form which is still wanted is not built again.
        for (const part of stale.flatMap((figure) => figure.parts)) {
            this.unshelve(part);
        }
        this.all = [...this.byId.values()];
    }

    /** Returns whether anything looks different. */
    update(frame: Frame): boolean {
        let changed = false;
        for (const figure of this.all) {
            changed = this.updateFigure(figure, frame) || changed;
        }
        return changed;
    }

    select(id: number | undefined): void {
        const before = this.selected;
        this.selected = id;
        for (const changed of [before, id]) {
            for (const part of this.byId.get(changed ?? 0)?.parts ?? []) {
                this.paint(part);
            }
        }
    }

    refinish(part: Part, finish: Finish): void {
        this.unshelve(part);
        part.finish = finish;
        part.shelf = this.shelfFor(part.solid, finish);
        this.shelve(part);
    }

    dispose(): void {
        for (const shelf of this.shelves.values()) {
            shelf.batch.dispose();
        }
    }

    private updateFigure(figure: Figure, frame: Frame): boolean {
        this.position.fromArray(frame.positions, 3 * figure.body.slot);
        this.rotation.fromArray(frame.rotations, 4 * figure.body.slot);
        const awake = figure.body.awake || figure.body.motion !== "dynamic";
        const moved =
            !this.position.equals(figure.position) || !this.rotation.equals(figure.rotation);
        const stirred = awake !== figure.awake;
        figure.awake = awake;
        if (moved) {
            figure.position.copy(this.position);
            figure.rotation.copy(this.rotation);
            figure.matrix.compose(this.position, this.rotation.normalize(), ONE);
        }
        for (const part of figure.parts) {
            if (moved) this.place(part);
            if (stirred) this.paint(part);
        }
        return moved || stirred;
    }

    private makeFigure(body: Body): Figure {
        const figure = new Figure(body);
        const { shapes, motion, colour } = body;
        const { system, unitsPerMetre } = this.room.info;
        const setting = {
            planar: system === "planar",
            dynamic: motion === "dynamic",
            spins: figure.moves && system !== "particles",
        };
        const plain = figure.moves ? paletteColour(system === "particles" ? 0 : body.id) : SCENERY;
        for (const shape of shapes) {
            for (const solid of solidsOf(shape, setting)) {
                if (setting.planar && !figure.moves) {
                    solid.matrix.elements[14] -= SCENERY_SETBACK;
                }
                this.addPart(
                    figure,
                    solid,
                    shape.sensor ?? false,
                    colour ?? (shape.sensor ? SENSOR : plain),
                );
            }
        }
        if (shapes.length === 0 && !setting.planar) {
            this.addPart(
                figure,
                scaled(BEAD, BARE_PARTICLE_RADIUS_M * unitsPerMetre),
                false,
                colour ?? plain,
            );
        }
        measure(figure, setting.planar);
        return figure;
    }

    private addPart(figure: Figure, solid: Solid, sensor: boolean, colour: string): void {
        const finish = sensor ? "glass" : "solid";
        const shelf = this.shelfFor(solid, finish);
        const part: Part = {
            figure,
            solid,
            sensor,
            colour: new Color(colour),
            finish,
            shelf,
            slot: 0,
        };
        figure.parts.push(part);
        this.shelve(part);
    }

    private shelfFor({ form }: Solid, finish: Finish): Shelf {
        const key = `${finish} ${form.key}`;
        const shelf = this.shelves.get(key) ?? {
            key,
            batch: new Batch(this.group, form, finish, this.materials),
            parts: [],
        };
        this.shelves.set(key, shelf);
        return shelf;
    }

    private shelve(part: Part): void {
        part.slot = part.shelf.batch.count++;
        part.shelf.parts.push(part);
        this.place(part);
        this.paint(part);
    }

    private unshelve({ shelf, slot }: Part): void {
        const last = shelf.parts.pop();
        shelf.batch.count--;
        if (last && last.slot !== slot) {
            shelf.parts[slot] = last;
            last.slot = slot;
            this.place(last);
            this.paint(last);
        } else if (shelf.parts.length === 0) {
            shelf.batch.dispose();
            this.shelves.delete(shelf.key);
        }
    }

    private place(part: Part): void {
        part.shelf.batch.place(part.slot, matrixOf(part, this.matrix));
    }

    private paint({ figure, colour, shelf, slot }: Part): void {
        this.colour.copy(colour);
        if (figure.body.id === this.selected) {
            this.colour.lerp(HIGHLIGHT, figure.moves ? 0.3 : 0.1).multiplyScalar(1.25);
        } else if (!figure.awake) {
            this.colour.multiplyScalar(ASLEEP_BRIGHTNESS);
        }
        shelf.batch.paint(slot, this.colour);
    }
}

/** From a part's form to the world, but for the depth of a planar room. */
export function matrixOf(part: Part, out: Matrix4): Matrix4 {
    return out.multiplyMatrices(part.figure.matrix, part.solid.matrix);
}

/** The box round a part's form, once `matrix` has moved it; flat in a planar room. */
export function boxOf(part: Part, matrix: Matrix4, planar: boolean): Box3 {
    const box = part.shelf.batch.geometry.boundingBox?.clone().applyMatrix4(matrix) ?? new Box3();
    if (planar) {
        box.min.z = box.max.z = 0;
    }
    return box;
}

function measure(figure: Figure, planar: boolean): void {
    const box = new Box3();
    for (const part of figure.parts) {
        box.union(boxOf(part, part.solid.matrix, planar));
    }
    box.getCenter(figure.localCentre);
    figure.radius = Math.max(...box.getSize(new Vector3()).toArray()) / 2;
}
