// How long to wait before trying again.

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 4000;
const LONGEST_BRIEF_WAIT_MS = 400;

/** The jitter spreads out a crowd that was dropped at once. */
function waitMs(doublings: number, longestMs: number): number {
    return (Math.min(FIRST_WAIT_MS * 2 ** doublings, longestMs) * (1 + Math.random())) / 2;
}

/** Each method counts a failure, and gives the wait. */
export class BackOff {
    #failures = 0;
    /** Those since a cluster last said that the room is on its way. */
    #hopelessFailures = 0;

    farMs(): number {
        this.#failures++;
        return waitMs(this.#hopelessFailures++, LONGEST_WAIT_MS);
    }

    /** For a room that is between nodes. */
    brieflyMs(): number {
        this.#hopelessFailures = 0;
        return waitMs(this.#failures++, LONGEST_BRIEF_WAIT_MS);
    }
}
