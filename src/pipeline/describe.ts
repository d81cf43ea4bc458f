import type { LoadedConfig } from "../config/load.js";
import type { EventName, HostName } from "./events.js";
import type { Hook, Tier } from "./hook.js";
import type { HostProfile } from "./host-profile.js";
import { whyOff, whyUnsupported } from "./select.js";

/** One row of `cortex hooks list`. */
export interface HookDescription {
  name: string;
  tier: Tier;
  summary: string;
  events: EventName[];
  /** Where it runs. */
  hosts: HostName[];
  /** Why it does not run on each other host. */
  unsupported: Record<HostName, string>;
  /** What it cannot do on a host where it runs. */
  limits: Record<HostName, string>;
  enabled: boolean;
  /** Why the settings keep it off. */
  off?: string;
}

export function describeHook(hook: Hook, hosts: readonly HostProfile[], settings: LoadedConfig): HookDescription {
  const reasons = hosts.map((host) => [host.name, whyUnsupported(hook, host)] as const);
  const supported = reasons.flatMap(([name, reason]) => (reason ? [] : name));
  const off = whyOff(hook, settings);
  return {
    name: hook.name,
    tier: hook.tier,
    summary: hook.summary,
    events: Object.keys(hook.on) as EventName[],
    hosts: supported,
    unsupported: Object.fromEntries(reasons.flatMap(([name, reason]) => (reason ? [[name, reason]] : []))),
    limits: Object.fromEntries(supported.flatMap((name) => (hook.limits?.[name] ? [[name, hook.limits[name]]] : []))),
    enabled: !off,
    off,
  };
}

/** Each reason once, after the hosts that it holds for. */
export function hostNotes({ unsupported, limits }: HookDescription): string[] {
  const hostsByNote = new Map<string, string[]>();
  for (const [prefix, notes] of [
    ["Not on", unsupported],
    ["On", limits],
  ] as const) {
    for (const [host, note] of Object.entries(notes)) {
      const key = `${prefix}\0${note.replace(/\.$/, "")}.`;
      hostsByNote.set(key, [...(hostsByNote.get(key) ?? []), host]);
    }
  }
  return [...hostsByNote].map(([key, hosts]) => key.replace("\0", () => ` ${hosts.join(", ")}: `));
}
