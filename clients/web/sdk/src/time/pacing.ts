// Order statistics, and a tick that follows another gently. docs/time.md gives this folder's methods.

const LEAST_FULL_PACE = 0.95;
/** Motion that is a tenth too fast or too slow is hard to see. */
const MOST_SLEW = 0.1;
/** A small error shrinks by a factor of e in this time. */
const SETTLING_MS = 500;
/** Slewing would take seconds to mend more than this. */
export const FAR_MS = 250;

export function quantile(values: readonly number[], share: number): number {
    return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))] ?? 0;
}

/** A room that seems nearly to keep time does: the rest is jitter. */
export function settledPace(measured: number): number {
    return measured >= LEAST_FULL_PACE ? 1 : Math.max(measured, 0);
}

export function follow(tick: number, target: number, elapsedMs: number, perMs: number): number {
    const step = elapsedMs * perMs;
    const error = target - (tick + step);
    if (Math.abs(error) >= FAR_MS * perMs) return Math.max(tick, target);
    const correction = Math.abs(error) * Math.min(elapsedMs / SETTLING_MS, 1);
    return tick + step + Math.sign(error) * Math.min(correction, MOST_SLEW * step);
}
