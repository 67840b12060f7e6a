// Counts bytes a second.

const BUCKET_MS = 100;
const BUCKETS_A_SECOND = 10;

export class Meter {
    /** A second's worth, and the one that is filling. */
    readonly #buckets = new Array<number>(BUCKETS_A_SECOND + 1).fill(0);
    #newest = 0;

    add(bytes: number, nowMs: number): void {
        const index = this.#advance(nowMs);
        this.#buckets[index] = (this.#buckets[index] ?? 0) + bytes;
    }

    perSecond(nowMs: number): number {
        const filling = this.#advance(nowMs);
        return this.#buckets.reduce((sum, bytes, i) => (i === filling ? sum : sum + bytes), 0);
    }

    #advance(nowMs: number): number {
        const count = this.#buckets.length;
        const now = Math.floor(nowMs / BUCKET_MS);
        for (let i = Math.max(this.#newest + 1, now - count); i <= now; i++) {
            this.#buckets[i % count] = 0;
        }
        this.#newest = now;
        return now % count;
    }
}
