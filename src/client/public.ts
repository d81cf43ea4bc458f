// `cortex-context/client`. Nothing that it imports may load a native module.
export { CortexError, type ErrorCode } from "../diagnostics/errors.js";
export { scopeFromRemote } from "../scope/remote.js";
export { MissingScopeError } from "../scope/resolve.js";
export { type ClientOptions, CortexClient, type RequestOptions } from "./client.js";
export { projectScope } from "./scope.js";
export type * from "./types.js";
