// All that is drawn of one room, kept in step with its mirror.
import type { Body, Frame, Room } from "@orrery/client";
import { Group, type Vector3 } from "three";
import { Figures } from "./figures.js";
import { Fittings } from "./fittings.js";
import { Grounds } from "./grounds.js";
import { Labels } from "./labels.js";
import type { Materials } from "./look.js";
import { survey, type Survey } from "./survey.js";
import { Waters } from "./water.js";

const LINK_EVENTS = [
    "jointAdded",
    "jointChanged",
    "jointRemoved",
    "forceAdded",
    "forceRemoved",
] as const;

export class Diorama {
    readonly group = new Group();
    readonly figures: Figures;
    readonly grounds: Grounds;
    readonly planar: boolean;
    /** Where the action was when it was last measured. */
    survey: Survey;
    private readonly fittings: Fittings;
    private readonly waters: Waters;
    private readonly labels = new Labels();
    private readonly changed = new Set<Body>();
    private readonly stops: (() => void)[];
    private stale = true;

    constructor(
        readonly room: Room,
        private readonly materials: Materials,
    ) {
        this.planar = room.info.system === "planar";
        this.figures = new Figures(room, this.materials);
        this.fittings = new Fittings(room, this.figures, this.materials);
        this.grounds = new Grounds(this.materials);
        this.waters = new Waters(room, this.materials);
        this.survey = survey([], [], this.planar, room.info.unitsPerMetre);
        this.group.add(
            ...[this.figures, this.fittings, this.grounds, this.waters, this.labels].map(
                ({ group }) => group,
            ),
        );
        const spoil = () => {
            this.stale = true;
        };
        const change = (body: Body) => {
            this.changed.add(body);
            spoil();
        };
        this.stops = [
            room.on("bodyAdded", spoil),
            room.on("bodyChanged", change),
            room.on("bodyRemoved", change),
            ...LINK_EVENTS.map((name) => room.on(name, spoil)),
        ];
    }

    /** Returns whether anything looks different. */
    update(frame: Frame): boolean {
        const stale = this.stale;
        if (stale) {
            this.reconcile(frame);
        }
        const changed = this.figures.update(frame) || stale;
        if (changed) {
            this.fittings.update();
        }
        return changed;
    }

    /** Suits the ground and the labels to a camera that looks at `focus`. */
    present(focus: Vector3, poolRadius: number, pixel: number): void {
        this.grounds.update(focus, poolRadius);
        this.labels.update(pixel);
    }

    measure(): void {
        this.survey = survey(
            this.figures.all,
            this.fittings.anchors(),
            this.planar,
            this.room.info.unitsPerMetre,
        );
    }

    dispose(): void {
        for (const stop of this.stops) {
            stop();
        }
        for (const part of [this.figures, this.fittings, this.grounds, this.waters, this.labels]) {
            part.dispose();
        }
        this.group.removeFromParent();
    }

    private reconcile(frame: Frame): void {
        this.figures.reconcile(frame, this.changed);
        this.changed.clear();
        this.stale = false;
        if (this.survey.blank) {
            this.chooseScale();
        }
        const { centre, radius } = this.survey;
        this.fittings.reconcile(radius / 450);
        this.grounds.reconcile(
            this.figures.all,
            this.planar ? this.figures.group.scale.z : undefined,
        );
        this.waters.reconcile(centre, 100 * radius);
        this.labels.reconcile(this.figures.all);
    }

    private chooseScale(): void {
        this.fittings.reconcile(0);
        this.measure();
        const { radius, bodyRadius } = this.survey;
        const metre = this.room.info.unitsPerMetre;
        this.materials.cell.value = metre * 10 ** Math.round(Math.log10(radius / metre / 8));
        if (this.planar) {
            this.figures.group.scale.z = Math.min(
                Math.max(0.7 * bodyRadius, radius / 40),
                radius / 10,
            );
        }
    }
}
