// Everything that @orrery/client exports.
import type { Client, ConnectOptions } from "./api.js";

export type * from "./api.js";
export type * from "./generated/scene.js";
export type * from "./things.js";
export { OrreryError, type ErrorCode } from "./error.js";

/** `address` is the viewer's (`http://host:7401/`), a `ws://` or `wss://` URL, or in Node `tcp://`. */
export declare function connect(address: string | URL, options?: ConnectOptions): Promise<Client>;
