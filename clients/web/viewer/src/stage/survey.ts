// Works out where a room's action is: what moves, and the scenery that belongs with it.
import { Box3, Matrix4, Sphere, Vector3 } from "three";
import { boxOf, type Figure, matrixOf } from "./figures.js";
import { median } from "./vectors.js";

// A body is a stray if it is this many times as far from the middle as most are.
const STRAY_FACTOR = 5;
// Scenery belongs if it is within so many radii of the action, or of a typical body.
const SCENERY_ACTION_RADII = 5;
const SCENERY_BODY_RADII = 40;
// A floor belongs only if the action about fills it, or if it is an arena that a body soon crosses.
const FLOOR_ACTION_RADII = 2;
const FLOOR_BODY_RADII = 30;
// What touches the scenery belongs too, unless it is this many times as large.
const ADJOINING_FACTOR = 1.5;

export interface Survey {
    /** What a first view should hold. */
    readonly points: Vector3[];
    readonly centre: Vector3;
    readonly radius: number;
    /** That of a typical moving body. */
    readonly bodyRadius: number;
    /** The moving bodies, less strays. */
    readonly cast: Figure[];
    /** Whether no scenery marks the place, so that the view should go where the cast goes. */
    readonly roams: boolean;
    /** Whether there was nothing to frame. */
    readonly blank: boolean;
}

/** `anchors` are the points at which things are tied to the world. */
export function survey(
    figures: Figure[],
    anchors: Vector3[],
    planar: boolean,
    metre: number,
): Survey {
    const movers = figures.filter((figure) => figure.moves && figure.parts.length > 0);
    const bodyRadius = median(movers.map(({ radius }) => radius)) ?? metre / 2;
    const cast = withoutStrays(movers, SCENERY_BODY_RADII * bodyRadius);
    const boxes = cast.flatMap((figure) => boxesOf(figure, planar));
    const action = boxes.reduce((all, box) => all.union(box), new Box3());

    const fixed = figures
        .filter(({ moves }) => !moves)
        .flatMap((figure) => boxesOf(figure, planar));
    const near = [...fixed, ...anchors.map((anchor) => new Box3(anchor, anchor))].filter(
        (box) => action.isEmpty() || belongs(box, action, bodyRadius, planar),
    );
    const scenery = [...near, ...adjoining(fixed, near)];
    const points = [...boxes, ...scenery].flatMap(cornersOf);
    if (scenery.length === 0) {
        points.push(...cornersOf(elbowRoom(action, cast, figures, planar, metre)));
    }
    const { center, radius } = new Box3().setFromPoints(points).getBoundingSphere(new Sphere());
    return {
        points,
        centre: center,
        radius,
        bodyRadius,
        cast,
        roams: scenery.length === 0,
        blank: boxes.length + scenery.length === 0,
    };
}

function boxesOf(figure: Figure, planar: boolean): Box3[] {
    const solid = figure.parts.filter(({ sensor }) => !sensor);
    return solid.map((part) => boxOf(part, matrixOf(part, new Matrix4()), planar));
}

function withoutStrays(movers: Figure[], leastReach: number): Figure[] {
    const along = (axis: "x" | "y" | "z") => median(movers.map(({ position }) => position[axis]));
    const middle = new Vector3(along("x"), along("y"), along("z"));
    const usual = median(movers.map(({ position }) => position.distanceTo(middle))) ?? 0;
    const reach = Math.max(STRAY_FACTOR * usual, leastReach);
    return movers.filter(({ position }) => position.distanceTo(middle) <= reach);
}

function belongs(box: Box3, action: Box3, bodyRadius: number, planar: boolean): boolean {
    const { center, radius } = action.getBoundingSphere(new Sphere());
    const size = box.getSize(new Vector3());
    const breadth = planar ? size.x : Math.min(size.x, size.z);
    const floor =
        breadth > 3 * size.y &&
        box.min.y < center.y &&
        box.min.x < center.x &&
        center.x < box.max.x;
    const reach = Math.max(SCENERY_ACTION_RADII * radius, SCENERY_BODY_RADII * bodyRadius);
    const arena = Math.max(FLOOR_ACTION_RADII * radius, FLOOR_BODY_RADII * bodyRadius);
    const limit = floor && !planar ? arena : reach;
    return size.length() / 2 <= limit && box.distanceToPoint(center) <= reach;
}

// The rest of a table whose top is in the picture.
function adjoining(fixed: Box3[], chosen: Box3[]): Box3[] {
    const whole = chosen.reduce((all, box) => all.union(box), new Box3());
    const span = (box: Box3) => box.getSize(new Vector3()).length();
    const limit = ADJOINING_FACTOR * span(whole);
    whole.expandByScalar(limit / 100);
    return fixed.filter((box) => span(box) <= limit && box.intersectsBox(whole));
}

// With no scenery to frame: some space round the cast, and the ground that it will fall to.
function elbowRoom(
    action: Box3,
    cast: Figure[],
    all: Figure[],
    planar: boolean,
    metre: number,
): Box3 {
    const centre = action.getCenter(new Vector3());
    const side = 6 * (cast.reduce((most, { radius }) => Math.max(most, radius), 0) || metre);
    const room = new Box3().setFromCenterAndSize(centre, new Vector3(side, 0, planar ? 0 : side));
    const grounds = all
        .filter(({ moves }) => !moves)
        .flatMap((figure) => {
            const endless = figure.body.shapes.some(({ plane }) => plane);
            return endless ? [figure.position.y] : boxesOf(figure, planar).map(({ max }) => max.y);
        });
    const ground = grounds.reduce((top, y) => (y <= centre.y && y > top ? y : top), -Infinity);
    room.min.y = centre.y - ground < SCENERY_BODY_RADII * side ? ground : centre.y;
    return room;
}

function cornersOf({ min, max }: Box3): Vector3[] {
    return Array.from({ length: 8 }, (_, i) => {
        return new Vector3((i & 1 ? max : min).x, (i & 2 ? max : min).y, (i & 4 ? max : min).z);
    });
}
