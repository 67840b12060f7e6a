// Decoding and drawing leave the garbage collector nothing for each body.
import assert from "node:assert/strict";
import { test } from "node:test";
import { KINDS, measureFrames } from "./frame_cost.js";

const [BODIES, FRAMES] = [4000, 200];
/** Half of the smallest object: a boxed number. */
const MOST_BYTES_A_BODY = 6;

for (const kind of KINDS) {
    test(`a frame of a ${kind} stream allocates nothing for each body`, () => {
        // Numbers are boxed until the code has been optimised, which takes longer on a busy machine.
        for (let round = 0; round < 10; round++) {
            const lean = measureFrames(kind, BODIES, FRAMES).filter(
                ({ heapBytes }) => heapBytes >= 0 && heapBytes < MOST_BYTES_A_BODY * BODIES,
            );
            if (lean.length > FRAMES / 2) return;
        }
        assert.fail("most frames allocate for each body");
    });
}
