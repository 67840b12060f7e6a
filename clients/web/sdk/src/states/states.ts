// Applies the states in each snapshot, of either encoding, to the bodies and their history.
import type { Precision } from "../generated/orrery/v1/precision_pb.js";
import type { Snapshot } from "../generated/orrery/v1/snapshot_pb.js";
import { BodyStates } from "./bodies.js";
import { CompactDecoder } from "./compact.js";
import { Grid } from "./grid.js";
import { History } from "./history.js";
import { readPlainStates } from "./plain.js";

export interface StreamSettings {
    tickRate: number;
    unitsPerMetre: number;
    /** Undefined for a `plain` stream. */
    precision: Precision | undefined;
}

export class States {
    readonly latest = new BodyStates();
    readonly decoder = new CompactDecoder(this.latest);
    readonly history: History;
    readonly grid: Grid | undefined;

    constructor(stream: StreamSettings, samplesKept: number) {
        this.history = new History(this.latest, stream, samplesKept);
        this.grid = stream.precision && new Grid(stream.precision);
    }

    /** `plain` and `compact` are those fields of the snapshot, still encoded. */
    apply(snapshot: Snapshot, plain?: Uint8Array, compact?: Uint8Array): void {
        const followsSeek = snapshot.keyframe && snapshot.playback !== undefined;
        this.history.beginSnapshot(Number(snapshot.tick), snapshot.partial, followsSeek);
        if (snapshot.keyframe) this.keepOnly(new Set(snapshot.addedBodies.map(({ id }) => id)));
        for (const { id } of snapshot.addedBodies)
            if (this.latest.slotOf(id) < 0) this.history.add(this.latest.add(id));
        for (const { id } of snapshot.removedBodies) this.remove(id);
        if (plain) this.applyPlain(plain);
        if (compact) this.applyCompact(compact, snapshot.tick);
    }

    /** Bodies that a keyframe brings again keep their history, so that drawing does not jump. */
    private keepOnly(ids: Set<number>): void {
        this.decoder.dropAll();
        for (const id of this.latest.ids()) if (!ids.has(id)) this.remove(id);
    }

    private remove(id: number): void {
        const slot = this.latest.remove(id);
        if (slot < 0) return;
        this.decoder.drop(slot);
        this.history.remove(slot);
    }

    private applyPlain(message: Uint8Array): void {
        const slots = readPlainStates(message, this.latest);
        for (let i = 0; i < slots.length; i++) this.history.record(slots[i] ?? 0);
    }

    private applyCompact(frame: Uint8Array, tick: bigint): void {
        const { decoder, grid } = this;
        if (!grid) throw new Error("a compact frame came in a plain stream");
        decoder.read(frame, tick);
        for (let i = 0; i < decoder.changedCount; i++) {
            const slot = decoder.changed[i] ?? 0;
            grid.restore(decoder, slot, this.latest);
            this.history.record(slot);
        }
    }
}
