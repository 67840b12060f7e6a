// Reads the bits and codes of a compact frame, as docs/compact.md defines them.
import { grown } from "./arrays.js";

/** Four bytes hold at least this many bits from any place in the first. */
const WINDOW_BITS = 25;

export function malformed(cause: string): Error {
    return new Error(`compact frame: ${cause}`);
}

export class BitReader {
    private bytes = new Uint8Array(0);
    private view = new DataView(this.bytes.buffer);
    private at = 0;
    private end = 0;

    /** It takes a copy, with zeros after it, so that a window may reach past the end. */
    start(frame: Uint8Array): void {
        if (frame.length >= 2 ** 27) throw malformed("it is too long");
        this.bytes = grown(this.bytes, frame.length + 4);
        this.view = new DataView(this.bytes.buffer);
        this.bytes.set(frame);
        this.bytes.fill(0, frame.length, frame.length + 4);
        this.at = 0;
        this.end = 8 * frame.length;
    }

    /** From 1 to 25 of them. */
    bits(count: number): number {
        const value = this.window() >>> (32 - count);
        this.skip(count);
        return value;
    }

    /** The code's 32 bits as a signed number, which the engine need not box. */
    code(shift: number): number {
        const window = this.window();
        const zeros = Math.clz32(window);
        const unary = zeros < 2 ? zeros : 2;
        const length = 2 * zeros - unary + shift + 1;
        if (length > WINDOW_BITS) return this.longCode(shift);
        this.skip(length);
        return ((window >>> (32 - length)) + ((unary - 1) << shift)) | 0;
    }

    unsignedCode(shift: number): number {
        return this.code(shift) >>> 0;
    }

    finish(): void {
        if (this.end - this.at > 7 || this.window() !== 0) throw malformed("bits follow its end");
    }

    private window(): number {
        return this.view.getInt32(this.at >> 3) << (this.at & 7);
    }

    private skip(count: number): void {
        this.at += count;
        if (this.at > this.end) throw malformed("it ends early");
    }

    private longCode(shift: number): number {
        let zeros = 0;
        while (this.bits(1) === 0) zeros++;
        const unary = Math.min(zeros, 2);
        const digits = zeros - unary + shift + 1;
        if (digits > 32) throw malformed("a code has more than 32 digits");
        let value = 1;
        for (let digit = 1; digit < digits; digit++) value = (value << 1) | this.bits(1);
        return (value + ((unary - 1) << shift)) | 0;
    }
}
