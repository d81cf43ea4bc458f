import type { Paths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import type { Effect } from "../pipeline/effects.js";
import type { Caller, EngineParts, HookEngine } from "../pipeline/engine.js";
import type { HookEvent } from "../pipeline/events.js";
import type { HostProfile } from "../pipeline/host-profile.js";
import type { Environment } from "../system/environment.js";
import type { Finding } from "../system/finding.js";

/**
 * Runs one event through the hooks. The effects are settled: none that the host cannot apply, and at most one
 * of each type but `notify`. Several `inject`s arrive joined and within the budget, several rewrites merged.
 * `chosen` is for a host whose scope does not follow from the folder.
 */
export type RunHooks = (
  event: HookEvent,
  chosen?: Pick<Caller, "explicitScope" | "withoutMemory" | "holdText">,
) => Promise<Effect[]>;

/** For payloads that are no event, such as a plugin asking what to offer or running one of its tools. */
export interface HostRequest {
  cortex: EngineParts;
  hooks: Pick<HookEngine, "useMainState">;
  explicitScope?: string;
  /** Aborted when the plugin gives up waiting. */
  signal: AbortSignal;
}

/** Serves `POST /api/hooks/<name>`: a host's payload in, what its plugin should apply out. */
export interface HostAdapter extends HostProfile {
  /** One payload may be no event or several. Throws a `validation` error for a payload that it cannot read. */
  handle(payload: unknown, run: RunHooks, request: HostRequest): Promise<object>;
}

export interface SetupContext {
  env: Environment;
  paths: Paths;
  config: Config;
  /** Real paths of Node and of the file that it runs as `cortex`. */
  node: string;
  entry: string;
  /** `false` with `--no-todos`: the host's todo tools stay as they are. */
  todos: boolean;
}

/** A file's whole new text, or `null` to delete it. */
export interface FileEdit {
  path: string;
  text: string | null;
  /** For a new file; an existing one keeps its mode. */
  mode?: number;
}

export interface SetupPlan {
  edits: FileEdit[];
  /** What the user should know or do next. */
  notes: string[];
}

/** Plans only read, and throw on a file that they cannot parse, so a refused setup has written nothing. */
export interface HostSetup {
  /** As typed after `cortex setup`. */
  name: string;
  /** Whether the host seems to be installed for this user. */
  detect(context: SetupContext): boolean;
  install(context: SetupContext): SetupPlan;
  remove(context: SetupContext): SetupPlan;
  /** For `cortex doctor`. Empty when Cortex was never set up for this host. */
  check(context: SetupContext): Finding[];
}
