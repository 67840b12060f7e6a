// Decodes compact frames into whole numbers. It follows docs/compact.md, and uses that page's names.
import { grown } from "./arrays.js";
import { BitReader, malformed } from "./bits.js";

// A track is a row of `tracks`: these four, and then its cells.
const [ID, FORM, TICK, SPAN, CELLS] = [0, 1, 2, 3, 4] as const;
const [VALUE, CHANGE, NOISE, CELL_SIZE] = [0, 1, 2, 3] as const;
const MOST_CELLS = 12;
const TRACK_SIZE = CELLS + MOST_CELLS * CELL_SIZE;
const ROTATION = CELLS + 3 * CELL_SIZE;

const GROUP_SIZE = 32;
const FIRST_NOISE = 32;
const STEADY_PACE = 256;
const LONGEST_PREDICTED_TICKS = 255;

/** Each body that the client knows has a small number of its own, which also places its track. */
export interface Slots {
    /** -1 for a body that it does not know. */
    slotOf(id: number): number;
    /** Every slot is below this. */
    readonly slotCount: number;
}

function readCell(
    reader: BitReader,
    cells: Int32Array,
    at: number,
    predictedChange: number,
    isPresent: boolean,
): void {
    const noise = cells[at + NOISE] ?? 0;
    const miss = isPresent ? reader.code(31 - Math.clz32((noise >>> 3) | 1)) : 0;
    const change = (predictedChange + ((miss >>> 1) ^ -(miss & 1))) | 0;
    cells[at + VALUE] = (cells[at + VALUE] ?? 0) + change;
    cells[at + CHANGE] = change;
    cells[at + NOISE] = (noise >>> 1) + ((miss & 0xffffff) << 2);
}

function predict(change: number, pace: number): number {
    if (pace !== STEADY_PACE && change >= -1 && change <= 1) return 0;
    return (Math.imul(change, pace) + 128) >> 8;
}

/** Both are unsigned, and held as signed. */
function paceOf(elapsed: number, span: number): number {
    const isShort = (elapsed | span) >>> 0 <= LONGEST_PREDICTED_TICKS;
    return isShort && span > 0 ? ((STEADY_PACE * elapsed) / span) | 0 : 0;
}

function swap(cells: Int32Array, a: number, b: number): void {
    const held = cells[a] ?? 0;
    cells[a] = cells[b] ?? 0;
    cells[b] = held;
}

function reform(tracks: Int32Array, track: number, form: number): void {
    const was = (tracks[track + FORM] ?? 0) & 3;
    const largest = form & 3;
    tracks[track + FORM] = form;
    if (largest === was) return;
    const first = track + ROTATION;
    const from = first + CELL_SIZE * (largest > was ? largest - 1 : largest);
    const to = first + CELL_SIZE * (was > largest ? was - 1 : was);
    const flips = (tracks[from + VALUE] ?? 0) < 0;
    for (let at = first; at < first + 3 * CELL_SIZE; at += CELL_SIZE) {
        if (flips || at === from) tracks[at + CHANGE] = 0 - (tracks[at + CHANGE] ?? 0);
        if (flips && at !== from) tracks[at + VALUE] = 0 - (tracks[at + VALUE] ?? 0);
    }
    const step = to > from ? CELL_SIZE : -CELL_SIZE;
    for (let at = from; at !== to; at += step) {
        swap(tracks, at + VALUE, at + step + VALUE);
        swap(tracks, at + CHANGE, at + step + CHANGE);
    }
}

/** After it has thrown, it can read no more of that stream. */
export class CompactDecoder {
    /** The slots to which the last frame gave a state. */
    changed = new Int32Array(0);
    changedCount = 0;
    /** The numbers in a state: 6, or 12 with velocities. */
    cellCount = 6;

    private readonly reader = new BitReader();
    private readonly scratch = new Int32Array((3 * MOST_CELLS + 3) * CELL_SIZE);
    private tracks = new Int32Array(0);
    private hasTrack = new Uint8Array(0);
    /** The slot of each rank. Those of dropped tracks stay until the next frame. */
    private ranked = new Int32Array(0);
    private rankCount = 0;
    private hasDropped = false;
    private now = 0;

    constructor(private readonly slots: Slots) {}

    dropAll(): void {
        this.hasTrack.fill(0);
        this.rankCount = 0;
    }

    drop(slot: number): void {
        if (!this.hasTrack[slot]) return;
        this.hasTrack[slot] = 0;
        this.hasDropped = true;
    }

    form(slot: number): number {
        return this.tracks[slot * TRACK_SIZE + FORM] ?? 0;
    }

    value(slot: number, cell: number): number {
        return this.tracks[slot * TRACK_SIZE + CELLS + cell * CELL_SIZE + VALUE] ?? 0;
    }

    read(frame: Uint8Array, tick: bigint): void {
        const { reader } = this;
        this.prepare();
        this.now = Number(BigInt.asIntN(32, tick));
        reader.start(frame);
        const full = reader.bits(1) === 1;
        const cellCount = reader.bits(1) ? 12 : 6;
        if (full) this.dropAll();
        if (cellCount !== this.cellCount && this.rankCount > 0)
            throw malformed("velocities come or go while tracks remain");
        this.cellCount = cellCount;
        if (!full) this.readUpdates();
        this.readListedTracks(full);
        reader.finish();
    }

    private prepare(): void {
        const { slotCount } = this.slots;
        this.tracks = grown(this.tracks, slotCount * TRACK_SIZE);
        this.hasTrack = grown(this.hasTrack, slotCount);
        this.ranked = grown(this.ranked, slotCount);
        this.changed = grown(this.changed, slotCount);
        this.changedCount = 0;
        if (!this.hasDropped) return;
        let kept = 0;
        for (let rank = 0; rank < this.rankCount; rank++) {
            const slot = this.ranked[rank] ?? 0;
            if (this.hasTrack[slot]) this.ranked[kept++] = slot;
        }
        this.rankCount = kept;
        this.hasDropped = false;
    }

    private readUpdates(): void {
        let rank = 0;
        while (this.reader.bits(1)) rank = this.readGroup(GROUP_SIZE, rank);
        const count = this.reader.unsignedCode(0);
        if (count >= GROUP_SIZE) throw malformed(`its last group has ${count} updates`);
        if (count > 0) this.readGroup(count, rank);
    }

    /** Returns the rank after its last. */
    private readGroup(count: number, rank: number): number {
        const { reader, tracks, cellCount, now } = this;
        const gaps = reader.unsignedCode(0);
        if (gaps > 32) throw malformed(`a group's gaps have a shift of ${gaps - 1}`);
        const hasReforms = reader.bits(1) === 1;
        const present = reader.bits(cellCount);
        for (let left = count; left > 0; left--) {
            if (gaps > 0) rank += reader.unsignedCode(gaps - 1);
            if (rank >= this.rankCount) throw malformed(`rank ${rank} is beyond the last track`);
            const slot = this.ranked[rank++] ?? 0;
            const track = slot * TRACK_SIZE;
            if (hasReforms && reader.bits(1)) reform(tracks, track, reader.bits(3));
            const elapsed = (now - (tracks[track + TICK] ?? 0)) | 0;
            const pace = paceOf(elapsed, tracks[track + SPAN] ?? 0);
            tracks[track + TICK] = now;
            tracks[track + SPAN] = elapsed;
            let at = track + CELLS;
            for (let bit = 1 << (cellCount - 1); bit > 0; bit >>= 1, at += CELL_SIZE) {
                const predicted = predict(tracks[at + CHANGE] ?? 0, pace);
                readCell(reader, tracks, at, predicted, (present & bit) !== 0);
            }
            this.changed[this.changedCount++] = slot;
        }
        return rank;
    }

    private readListedTracks(full: boolean): void {
        const { reader, scratch } = this;
        const seriesLength = full ? 3 * this.cellCount + 3 : this.cellCount;
        const count = reader.unsignedCode(0);
        scratch.fill(0);
        for (let id = 0, left = count; left > 0; left--, id++) {
            id += reader.unsignedCode(0);
            const slot = this.slots.slotOf(id);
            if (slot < 0) throw malformed(`it lists body ${id}, which is unknown`);
            if (this.hasTrack[slot]) throw malformed(`it lists body ${id}, which has a track`);
            this.tracks[slot * TRACK_SIZE + ID] = id;
            this.tracks[slot * TRACK_SIZE + FORM] = reader.bits(3);
            for (let i = 0; i < seriesLength; i++)
                readCell(reader, scratch, i * CELL_SIZE, 0, true);
            this.fillTrack(slot * TRACK_SIZE, full);
            this.hasTrack[slot] = 1;
            this.changed[this.changedCount++] = slot;
        }
        this.rankListed(count);
    }

    private fillTrack(track: number, full: boolean): void {
        const { tracks, cellCount } = this;
        for (let cell = 0; cell < cellCount; cell++) {
            const at = track + CELLS + cell * CELL_SIZE;
            tracks[at + VALUE] = this.series(cell);
            tracks[at + CHANGE] = full ? this.series(cellCount + cell) : 0;
            tracks[at + NOISE] = full ? this.series(2 * cellCount + cell) : FIRST_NOISE;
        }
        tracks[track + TICK] = full ? this.series(3 * cellCount) : this.now;
        tracks[track + SPAN] = full ? this.series(3 * cellCount + 1) : 0;
    }

    private series(index: number): number {
        return this.scratch[index * CELL_SIZE + VALUE] ?? 0;
    }

    /** Merges the last `count` of `changed` into the ranks, from the end, where most belong. */
    private rankListed(count: number): void {
        const { ranked } = this;
        let unmoved = this.rankCount;
        for (let left = count; left > 0; left--) {
            const slot = this.changed[this.changedCount - count + left - 1] ?? 0;
            for (; unmoved > 0 && this.idOf(ranked[unmoved - 1] ?? 0) > this.idOf(slot); unmoved--)
                ranked[unmoved + left - 1] = ranked[unmoved - 1] ?? 0;
            ranked[unmoved + left - 1] = slot;
        }
        this.rankCount += count;
    }

    private idOf(slot: number): number {
        return (this.tracks[slot * TRACK_SIZE + ID] ?? 0) >>> 0;
    }
}
