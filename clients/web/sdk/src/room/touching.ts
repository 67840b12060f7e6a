// Contacts and visits to sensors, kept so that each end has its beginning, across keyframes too.
import type { RoomEvents } from "../api.js";
import type { Emitter } from "../emitter.js";
import { EventKind, type Event } from "../generated/orrery/v1/snapshot_pb.js";
import type { Body, Contact, Vec3 } from "../things.js";

type FindBody = (id: number) => Body | undefined;

function keyOf({ shapeA, shapeB }: Event): string {
    return `${Math.min(shapeA, shapeB)} ${Math.max(shapeA, shapeB)}`;
}

function contactOf(event: Event, tick: number, find: FindBody): Contact | undefined {
    const [a, b] = [find(event.bodyA), find(event.bodyB)];
    const shapeA = a?.shapes.find(({ id }) => id === event.shapeA);
    const shapeB = b?.shapes.find(({ id }) => id === event.shapeB);
    if (!a || !b || !shapeA || !shapeB) return undefined;
    const contact = { tick, a, b, shapeA, shapeB };
    if (event.point.length === 0) return contact;
    const { point, normal, impulse } = event;
    return { ...contact, point: point as Vec3, normal: normal as Vec3, impulse };
}

/** One kind: contacts, or visits to sensors. */
export class Touching {
    readonly open = new Map<string, Contact>();

    constructor(
        private readonly events: Emitter<RoomEvents>,
        private readonly began: { kind: EventKind; name: "contactBegan" | "sensorEntered" },
        private readonly ended: { kind: EventKind; name: "contactEnded" | "sensorLeft" },
    ) {}

    static contacts(events: Emitter<RoomEvents>): Touching {
        return new Touching(
            events,
            { kind: EventKind.CONTACT_BEGAN, name: "contactBegan" },
            { kind: EventKind.CONTACT_ENDED, name: "contactEnded" },
        );
    }

    static visits(events: Emitter<RoomEvents>): Touching {
        return new Touching(
            events,
            { kind: EventKind.SENSOR_ENTERED, name: "sensorEntered" },
            { kind: EventKind.SENSOR_LEFT, name: "sensorLeft" },
        );
    }

    take(event: Event, find: FindBody): void {
        if (event.kind === this.began.kind) this.#begin(event, Number(event.tick), find);
        else if (event.kind === this.ended.kind) this.#end(keyOf(event), Number(event.tick));
    }

    /** Ends and begins whatever makes it agree with a keyframe. */
    reconcile(touching: readonly Event[], tick: number, find: FindBody): void {
        const ours = touching.filter(({ kind }) => kind === this.began.kind);
        const keys = new Set(ours.map(keyOf));
        for (const [key, { a, b }] of this.open) {
            if (!keys.has(key) || find(a.id) !== a || find(b.id) !== b) this.#end(key, tick);
        }
        for (const event of ours) this.#begin(event, tick, find);
    }

    #begin(event: Event, tick: number, find: FindBody): void {
        const key = keyOf(event);
        const contact = contactOf(event, tick, find);
        if (!contact || this.open.has(key)) return;
        this.open.set(key, contact);
        this.events.hold(this.began.name, contact);
    }

    #end(key: string, tick: number): void {
        const contact = this.open.get(key);
        if (!contact) return;
        this.open.delete(key);
        const { a, b, shapeA, shapeB } = contact;
        this.events.hold(this.ended.name, { tick, a, b, shapeA, shapeB });
    }
}
