import type { CapturePolicy } from "../config/capture.js";
import type { Paths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import type { Ledger } from "../memory/ledger.js";
import type { Recall } from "../recall/types.js";
import type { Project, Projects, Workspace } from "../scope/project.js";
import type { Environment } from "../system/environment.js";
import type { Log } from "../system/log.js";
import type { runProgram } from "../system/run-program.js";
import type { Deferred } from "./deferred.js";
import type { Effect, EffectAt, EffectName } from "./effects.js";
import type { EventName, HookEvent } from "./events.js";
import type { HostProfile } from "./host-profile.js";
import type { Stage } from "./stages.js";

/** `memory` is for Cortex's own hooks, and `user` for those loaded from a module. */
export type Tier = "core" | "continuation" | "skill" | "memory" | "user";

/** Names one JSON value of per-session state. Hooks that share a slot share the value. */
export interface Slot<T> {
  name: string;
  initial: T;
  /** The text that the value may quote. Where that may not be stored, the value lasts only until a restart. */
  holds?: ("prompts" | "replies")[];
}

/** Survives a restart of the runtime. Treat values as immutable: only `set` is stored. */
export interface SessionState {
  get<T>(slot: Slot<T>): T;
  /** Throws past 256 KiB, so keep lists bounded. */
  set<T>(slot: Slot<T>, value: T): void;
}

export interface HookContext {
  /** When the event happened. */
  time: string;
  /** The project that the session started in, wherever its shell has gone since. */
  project: Workspace;
  /** For a session in a plain folder: the repositories in it that the session has worked in, the latest last. */
  visited: readonly Project[];
  /** Opens any other folder's project. */
  projects: Projects;
  /** Shorthands for `project.config` and `project.checkout.root`. */
  config: Config;
  root: string;
  /** The folder of the project in which the host was started. */
  directory: string;
  /** `undefined` when the scope cannot be resolved. A `memoryHook` always has one. */
  scopeId: string | undefined;
  /** Which of this event's text may be stored. */
  keeps: CapturePolicy;
  /** The state of the agent that the event is from. */
  state: SessionState;
  /** The state of the user's own conversation: the same as `state`, except in a sub-agent. */
  mainState: SessionState;
  /** The host that the event is from. */
  host: HostProfile;
  /** Every host that Cortex knows, for what is read from all their folders. */
  hosts: readonly HostProfile[];
  /** Whether this host can apply an effect at this event. */
  can(effect: EffectName): boolean;
  /** Aborted when the hook overruns, after which its result is ignored. */
  signal: AbortSignal;
  /** For a program whose output the hook needs. In a replay it fails without being started. */
  runProgram: typeof runProgram;
  /** For a write that the host should not wait for. Add to it only in a `write` or the record stage. */
  deferred: Deferred;
  ledger: Ledger;
  recall: Recall;
  paths: Paths;
  /** The host's environment where its plugin forwards one, else the runtime's. */
  env: Environment;
  log: Log;
}

export interface MemoryContext extends HookContext {
  project: Project;
  scopeId: string;
}

/**
 * A change outside the session's state, such as to the database or a file. The record stage makes it, so a replay does
 * not. If `write` fails, the hook's changes to the call or its output are withdrawn.
 */
export interface Write {
  type: "write";
  write(): unknown;
}

export const write = (work: () => unknown): Write => ({ type: "write", write: work });

type Outcome<N extends EventName> = EffectAt<N> | Write | readonly (EffectAt<N> | Write)[] | undefined;

/** May throw: the hook is then skipped and logged, and the others run. */
export type Handler<N extends EventName, Context = HookContext> = (
  event: HookEvent<N>,
  context: Context,
  // biome-ignore lint/suspicious/noConfusingVoidType: a handler that only records something returns nothing
) => Outcome<N> | void | Promise<Outcome<N> | void>;

/** An event that a host must send, or `Event:effect` for an effect that it must apply there. */
export type Need = EventName | `${EventName}:${EffectName}`;

export interface Hook<Context = HookContext> {
  name: string;
  tier: Tier;
  /** One or two sentences for `cortex hooks list` and the docs. */
  summary: string;
  /**
   * The first profile in which it runs; the default is `standard`. A hook that can make the host do worse is `strict`,
   * and then also runs in a `standard` session whose user asked for that. Within a hook, ask `isStrict`.
   */
  profile?: Config["profile"];
  /** When its handlers run. The default is `advise`. */
  stage?: Stage;
  /** For users' hooks, in place of a stage. Lower runs first: guards are 10–29, rewrites 30–49, the default 50. */
  order?: number;
  on: { [N in EventName]?: Handler<N, Context> };
  /**
   * Runs at every event, also a blocked one, once the handlers have all asked for their effects. It may return the
   * effects that stand in their place. Must not throw.
   */
  conclude?(effects: readonly Effect[], event: HookEvent, context: Omit<Context, "signal">): Effect[] | undefined;
  /** Set by `memoryHook`. */
  usesMemory?: boolean;
  /** It must run or store something before it knows its effects, so a replay leaves it out. */
  liveOnly?: boolean;
  /** Without all of these the hook does not run on a host. */
  needs?: readonly Need[];
  /** Why it does not run on a host although it could: usually that the host does the job itself. */
  standsDown?(host: HostProfile): string | false | undefined;
  /** What it cannot do on a host where it runs. */
  limits?(host: HostProfile): string | false | undefined;
  /** The setting that turns on a hook that is off by default. */
  optIn?: { key: string; enabled(config: Config): boolean };
  /** What is lost without it. `hooks list` says so once it is disabled, which an untrusted project cannot do. */
  protects?: string;
  /** It blocks tool calls, so under `guards.on_failure: "block"` its failure blocks too. */
  guard?: boolean;
  /** Other hooks rest on it: it cannot be disabled. */
  required?: boolean;
  /** Default: what is left of the event's deadline. A hook that sets this runs outside that deadline. */
  timeoutMs?: number;
}

/** Declares a hook that reads or writes the scope's memory. It runs in every profile, but only where memory is on. */
export const memoryHook = (hook: Hook<MemoryContext>): Hook => ({
  profile: "memory",
  ...(hook as Hook),
  usesMemory: true,
});
