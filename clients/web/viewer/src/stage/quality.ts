// Lowers the quality of the picture while frames come too slowly.
const QUALITIES = [
    { maxPixelRatio: 2, shadowTexels: 2048 },
    { maxPixelRatio: 1.5, shadowTexels: 2048 },
    { maxPixelRatio: 1, shadowTexels: 1024 },
    { maxPixelRatio: 0.7, shadowTexels: 512 },
] as const;

// Above the 33 ms at which a phone that is saving its battery draws.
const SLOW_MS = 40;
// Neither a pause in a hidden tab nor a shader's compiling should count for much.
const MAX_COUNTED_MS = 150;
const PATIENCE_MS = 2000;

export class Governor {
    /** An index of `QUALITIES`. */
    level = 0;
    private slowMs = 0;

    get quality(): (typeof QUALITIES)[number] {
        return QUALITIES[this.level] ?? QUALITIES[0];
    }

    /** Takes the time from a drawn frame to the next; returns whether the level has changed. */
    record(frameMs: number): boolean {
        const gain = frameMs > SLOW_MS ? Math.min(frameMs, MAX_COUNTED_MS) : -frameMs;
        this.slowMs = Math.max(0, this.slowMs + gain);
        if (this.slowMs < PATIENCE_MS || this.level === QUALITIES.length - 1) {
            return false;
        }
        this.slowMs = 0;
        this.level++;
        return true;
    }
}
