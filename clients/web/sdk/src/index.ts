// Everything that @orrery/client exports.
export type * from "./api.js";
export type * from "./generated/scene.js";
export type * from "./things.js";
export { connect } from "./client.js";
export { OrreryError, type ErrorCode } from "./error.js";
