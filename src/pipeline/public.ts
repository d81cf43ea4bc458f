// `cortex-context/hooks`: the types for a hook of your own.
export type { Effect, EffectAt, InputPatch, ModelParams } from "./effects.js";
export type { EventName, FileChange, HookEvent, HostName, Session, Todo, ToolCall } from "./events.js";
export type { SessionState, Slot } from "./hook.js";
export type { UserHook, UserHookContext as HookContext } from "./user-hooks.js";
