// What is drawn between and on bodies: joints, ropes, springs, and the visors of characters.
import type { Force, Joint, Room } from "@orrery/client";
import * as three from "three";
import { Batch } from "./batch.js";
import type { Figure, Figures } from "./figures.js";
import type { Materials } from "./look.js";
import { BEAD, type Form, ROD } from "./solids.js";
import { rotationOf, vectorOf, X, Y, Z } from "./vectors.js";

const STEEL = new three.Color("#aab3c2");
const ROPE = new three.Color("#d8c49c");
const VISOR = new three.Color("#151a24");
const COILS = 9;
const SAG_SEGMENTS = 10;

class Helix extends three.Curve<three.Vector3> {
    // Three's own constructor is protected.
    // eslint-disable-next-line @typescript-eslint/no-useless-constructor
    constructor() {
        super();
    }

    override getPoint(t: number, out = new three.Vector3()): three.Vector3 {
        const angle = 2 * Math.PI * COILS * t;
        const radius = Math.min(1, 2 * COILS * Math.min(t, 1 - t));
        return out.set(radius * Math.cos(angle), 0, radius * Math.sin(angle)).setY(16 * t - 8);
    }
}

const COIL: Form = {
    key: "coil",
    marking: "none",
    build: () => new three.TubeGeometry(new Helix(), 14 * COILS, 0.22, 6).scale(1, 1 / 8, 1),
};

/** A point of a body, or of the world. */
interface End {
    readonly figure: Figure | undefined;
    readonly local: three.Vector3;
}

interface Link {
    readonly kind: "rod" | "cable" | "spring" | "pin" | "axle" | "rail";
    readonly a: End;
    readonly b: End;
    readonly radius: number;
    /** Of a cable or a bungee: it sags if its ends are nearer. */
    readonly length: number;
    /** Of an axle or a rail, in the frame of `a`. */
    readonly axis: three.Vector3;
}

interface Face {
    readonly figure: Figure;
    readonly last: three.Vector3;
    heading: number;
}

export class Fittings {
    readonly group = new three.Group();
    private readonly rods: Batch;
    private readonly beads: Batch;
    private readonly coils: Batch;
    private links: Link[] = [];
    private faces: Face[] = [];
    private readonly from = new three.Vector3();
    private readonly to = new three.Vector3();
    private readonly start = new three.Vector3();
    private readonly end = new three.Vector3();
    private readonly along = new three.Vector3();
    private readonly turn = new three.Quaternion();
    private readonly matrix = new three.Matrix4();

    constructor(
        private readonly room: Room,
        private readonly figures: Figures,
        materials: Materials,
    ) {
        this.rods = new Batch(this.group, ROD, "solid", materials);
        this.beads = new Batch(this.group, BEAD, "solid", materials);
        this.coils = new Batch(this.group, COIL, "solid", materials);
    }

    /** Nothing is drawn thinner than `leastRadius`. */
    reconcile(leastRadius: number): void {
        const joints = [...this.room.joints.values()].map((joint) =>
            this.jointLink(joint, leastRadius),
        );
        const springs = [...this.room.forces.values()].map((force) =>
            this.springLink(force, leastRadius),
        );
        this.links = [...joints, ...springs].filter((link) => link !== undefined);
        const headings = new Map(this.faces.map((face) => [face.figure.body, face.heading]));
        this.faces = this.figures.all
            .filter(({ body }) => body.character)
            .map((figure) => ({
                figure,
                last: figure.position.clone(),
                heading: headings.get(figure.body) ?? 0,
            }));
    }

    /** The points at which things are tied to the world. */
    anchors(): three.Vector3[] {
        return this.links.filter(({ b }) => !b.figure).map(({ b }) => b.local);
    }

    update(): void {
        this.rods.count = this.beads.count = this.coils.count = 0;
        for (const link of this.links) {
            this.drawLink(link);
        }
        for (const face of this.faces) {
            this.drawFace(face);
        }
    }

    dispose(): void {
        this.rods.dispose();
        this.beads.dispose();
        this.coils.dispose();
    }

    private jointLink(joint: Joint, leastRadius: number): Link | undefined {
        const ends = this.ends(
            joint.a,
            joint.localAnchorA,
            joint.b,
            joint.localAnchorB,
            leastRadius,
        );
        const kind = joint.rod
            ? "rod"
            : joint.cable
              ? "cable"
              : joint.hinge
                ? "axle"
                : joint.slider
                  ? "rail"
                  : "pin";
        const axis = X.clone().applyQuaternion(rotationOf(joint.localRotationA));
        const pinned = this.room.info.system === "planar" && joint.hinge;
        return (
            ends && { ...ends, kind: pinned ? "pin" : kind, axis, length: joint.cable?.length ?? 0 }
        );
    }

    private springLink(force: Force, leastRadius: number): Link | undefined {
        const {
            a,
            b,
            offsetA,
            offsetB,
            anchor,
            restLength = 0,
        } = force.spring ?? force.bungee ?? {};
        if (typeof a !== "number") {
            return undefined;
        }
        const other = typeof b === "number" ? b : undefined;
        const ends = this.ends(a, offsetA, other, other ? offsetB : anchor, leastRadius);
        return (
            ends && {
                ...ends,
                kind: force.spring ? "spring" : "cable",
                axis: X,
                length: restLength,
            }
        );
    }

    // Undefined if either body is out of the client's view.
    private ends(
        idA: number,
        onA: readonly number[] | undefined,
        idB: number | undefined,
        onB: readonly number[] | undefined,
        leastRadius: number,
    ) {
        const [a, b] = [this.figures.byId.get(idA), this.figures.byId.get(idB ?? 0)];
        if (!a || (idB && !b)) {
            return undefined;
        }
        const share = this.room.info.system === "particles" ? 0.25 : 0.045;
        const radius = share * Math.min(a.radius, b?.radius ?? Infinity);
        return {
            a: { figure: a, local: vectorOf(onA) },
            b: { figure: b, local: vectorOf(onB) },
            radius: three.MathUtils.clamp(radius, leastRadius, 4 * leastRadius),
        };
    }

    private drawLink(link: Link): void {
        const { kind, a, b, radius } = link;
        const [from, to] = [locate(a, this.from), locate(b, this.to)];
        if (kind === "cable") {
            this.drawCable(link);
        } else if (kind === "spring") {
            this.stretch(this.coils, from, to, 4 * radius, STEEL);
        } else {
            this.stretch(this.rods, from, to, radius, STEEL);
        }
        if (kind === "pin" || kind === "axle" || kind === "rail") {
            this.drawArm(a, from, radius);
            this.drawArm(b, to, radius);
        }
        if (a.figure && (kind === "axle" || kind === "rail")) {
            const half = kind === "axle" ? 7 * radius : 2 * a.figure.radius;
            this.end.copy(link.axis).applyQuaternion(a.figure.rotation).multiplyScalar(half);
            this.start.subVectors(to, this.end);
            this.stretch(
                this.rods,
                this.start,
                this.end.add(to),
                (kind === "axle" ? 2 : 1) * radius,
                STEEL,
            );
        } else if (kind === "pin" || !b.figure) {
            this.matrix.makeScale(3 * radius, 3 * radius, 3 * radius).setPosition(to);
            this.beads.append(this.matrix, STEEL);
        }
    }

    // From the middle of a body to a joint, which may be far outside it.
    private drawArm({ figure }: End, joint: three.Vector3, radius: number): void {
        if (
            figure?.moves &&
            (this.room.info.system !== "planar" ||
                figure.centre(this.start).distanceTo(joint) > figure.radius)
        ) {
            this.stretch(this.rods, figure.centre(this.start), joint, radius, STEEL);
        }
    }

    // A slack cable hangs as a parabola of about its length.
    private drawCable({ length, radius }: Link): void {
        const { from, to, start, end } = this;
        const span = from.distanceTo(to);
        const slack = Math.max(0, length - span);
        const sag = Math.min(Math.sqrt((3 * span * slack) / 8 + (slack * slack) / 4), length / 2);
        const segments = slack > 0.02 * length && sag > 3 * radius ? SAG_SEGMENTS : 1;
        end.copy(from);
        for (let i = 1; i <= segments; i++) {
            const t = i / segments;
            start.copy(end);
            end.lerpVectors(from, to, t).addScaledVector(Y, -4 * sag * t * (1 - t));
            this.stretch(this.rods, start, end, radius, ROPE);
        }
    }

    // A character faces along its z once it has been turned, and until then the way that it walks.
    private drawFace(face: Face): void {
        const { figure, last } = face;
        const { radius = 0, halfHeight = 0 } = figure.body.shapes[0]?.capsule ?? {};
        const way = this.along.subVectors(figure.position, last).setY(0);
        if (Math.abs(figure.rotation.w) < 0.9999) {
            way.copy(Z).applyQuaternion(figure.rotation);
            face.heading = Math.atan2(way.x, way.z);
        } else if (way.length() > radius / 10) {
            const turn = Math.atan2(way.x, way.z) - face.heading;
            face.heading += 0.4 * Math.atan2(Math.sin(turn), Math.cos(turn));
            last.copy(figure.position);
        }
        this.turn.setFromAxisAngle(Y, face.heading);
        this.start
            .set(0, halfHeight, 0.55 * radius)
            .applyQuaternion(this.turn)
            .add(figure.centre(this.end));
        this.matrix.compose(
            this.start,
            this.turn,
            this.end.set(0.78, 0.42, 0.6).multiplyScalar(radius),
        );
        this.beads.append(this.matrix, VISOR);
    }

    private stretch(
        batch: Batch,
        from: three.Vector3,
        to: three.Vector3,
        radius: number,
        colour: three.Color,
    ): void {
        const length = this.along.subVectors(to, from).length();
        if (length > radius) {
            this.turn.setFromUnitVectors(Y, this.along.divideScalar(length));
            this.matrix
                .makeRotationFromQuaternion(this.turn)
                .scale(this.along.set(radius, length / 2, radius));
            batch.append(this.matrix.setPosition(this.along.lerpVectors(from, to, 0.5)), colour);
        }
    }
}

function locate({ figure, local }: End, out: three.Vector3): three.Vector3 {
    return figure ? out.copy(local).applyMatrix4(figure.matrix) : out.copy(local);
}
