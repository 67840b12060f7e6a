// The one kind of error that the SDK's promises reject with.
import type { ErrorCode as ServerErrorCode } from "./generated/scene.js";

/**
 * The protocol's codes in lower case, to which later servers may add, and the SDK's own:
 * - `unreachable`: no connection could be made.
 * - `connection_lost`: the link broke. A request that fails so may have applied.
 * - `closed`: this program closed the client or left the room.
 * - `unknown`: a code that is newer than this SDK.
 */
export type ErrorCode = ServerErrorCode | "unreachable" | "connection_lost" | "closed" | "unknown";

/** `code` is for programs. `message` is for people, and names the place and the cause. */
export class OrreryError extends Error {
    override readonly name = "OrreryError";

    constructor(
        readonly code: ErrorCode,
        message: string,
    ) {
        super(message);
    }
}
