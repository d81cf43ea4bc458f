// `cortex-context/client`. Nothing that it imports may load a native module.

export { scopeFromRemote } from "../scope/remote.js";
export { MissingScopeError } from "../scope/resolve.js";
export { CortexError, type ErrorCode } from "../system/errors.js";
export { type ClientOptions, CortexClient, type RequestOptions } from "./client.js";
export { projectScope } from "./scope.js";
export type * from "./types.js";
