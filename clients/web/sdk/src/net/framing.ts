// On TCP each message follows its length, as a varint.
import { BinaryWriter } from "@bufbuild/protobuf/wire";

/** Well over the keyframe of the largest scene. */
export const MAX_MESSAGE_BYTES = 2 ** 29;

export function framed(message: Uint8Array): Uint8Array {
    return new BinaryWriter().bytes(message).finish();
}

export class Deframer {
    #length = 0;
    #scale = 1;
    /** The message that is being filled, once its length is known. */
    #message: Uint8Array | undefined;
    #filled = 0;

    /** Gives the messages that `chunk` completes. */
    *push(chunk: Uint8Array): Generator<Uint8Array> {
        let at = 0;
        while (at < chunk.length) {
            if (!this.#message) this.#takeLength(chunk[at++] ?? 0);
            const message = this.#message;
            if (!message) continue;
            const part = chunk.subarray(at, at + message.length - this.#filled);
            message.set(part, this.#filled);
            at += part.length;
            this.#filled += part.length;
            if (this.#filled < message.length) return;
            this.#message = undefined;
            yield message;
        }
    }

    #takeLength(byte: number): void {
        this.#length += (byte & 0x7f) * this.#scale;
        if (Math.max(this.#length, this.#scale) > MAX_MESSAGE_BYTES) {
            throw new Error("it sent too long a message, so it is no Orrery server");
        }
        this.#scale *= 0x80;
        if (byte & 0x80) return;
        this.#message = new Uint8Array(this.#length);
        this.#filled = this.#length = 0;
        this.#scale = 1;
    }
}
