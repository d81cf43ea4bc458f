import type { Paths } from "../config/paths.js";
import type { Importer } from "../importers/importer.js";
import type { Effect } from "../pipeline/effects.js";
import type { Caller, EngineParts, HookEngine } from "../pipeline/engine.js";
import type { HookEvent } from "../pipeline/events.js";
import type { HostProfile } from "../pipeline/host-profile.js";
import type { Environment } from "../system/environment.js";
import type { HostSetup } from "./setup/host-setup.js";

/**
 * All that Cortex knows of one agent program. Every command loads these declarations, so a host's `index.ts` imports
 * only its profile, and loads the rest when it is asked for.
 */
export interface Host {
  /** As typed after `cortex setup`: the name of its first profile. */
  name: string;
  /** As its makers write it. */
  title: string;
  /** The program on the PATH. */
  command: string;
  /** One for each version of the host that behaves differently. */
  profiles: readonly [HostProfile, ...HostProfile[]];
  /** One for each profile. */
  adapters(): Promise<HostAdapter[]>;
  setup(): Promise<HostSetup>;
  transcripts?: {
    /** The files and folders where `cortex init` looks. `home` is the host's own folder. */
    places(machine: { home: string; env: Environment; paths: Paths }): string[];
    importers(): Promise<Importer[]>;
  };
  /** Whether exported skills go to `.agents/skills`, which several hosts read, and not to the host's own folder. */
  readsSharedSkills: boolean;
  /** For a host that also runs the hooks in another's settings: whether it sent this payload, which the other then ignores. */
  isSenderOf?(payload: Record<string, unknown>): boolean;
  /** For a host whose hooks call the relay tool: turns such a call into the payload that a command hook would get. */
  relayed?(input: Record<string, unknown>, meta: Record<string, unknown>): Record<string, unknown>;
}

/**
 * Runs one event through the hooks. The effects are final: none that the host cannot apply, and at most one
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
  runSettings?: string;
  /** Aborted when the plugin gives up waiting. */
  signal: AbortSignal;
}

/** Serves `POST /api/hooks/<name>`: a host's payload in, what its plugin should apply out. */
export interface HostAdapter extends HostProfile {
  /** One payload may be no event or several. Throws a `validation` error for a payload that it cannot read. */
  handle(payload: unknown, run: RunHooks, request: HostRequest): Promise<object>;
}
