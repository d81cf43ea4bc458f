import type { LoadedConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import type { EventName, HostName } from "./events.js";
import type { Hook, Tier } from "./hook.js";
import type { HostProfile } from "./host-profile.js";
import { profileOf, whyOff, whyUnsupported } from "./select.js";

/** One row of `cortex hooks list`. */
export interface HookDescription {
  name: string;
  tier: Tier;
  /** The first profile in which it runs. */
  profile: Config["profile"];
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
  const notes = (about: readonly HostProfile[], note: Hook["limits"]): Record<HostName, string> =>
    Object.fromEntries(about.map((host) => [host.name, note?.(host)]).filter(([, text]) => text));
  const supported = hosts.filter((host) => !whyUnsupported(hook, host));
  const waits = hook.profile === "strict" && settings.config.profile === "standard";
  const off = whyOff(hook, settings) ?? (waits ? "it runs only in a strict session" : undefined);
  return {
    name: hook.name,
    tier: hook.tier,
    profile: profileOf(hook),
    summary: hook.summary,
    events: Object.keys(hook.on) as EventName[],
    hosts: supported.map(({ name }) => name),
    unsupported: notes(hosts, (host) => whyUnsupported(hook, host)),
    limits: notes(supported, hook.limits),
    enabled: !off,
    off,
  };
}

/** Each reason once, after the hosts that it holds for. */
export function hostNotes({ unsupported, limits }: HookDescription): string[] {
  const lines = (prefix: string, notes: Record<HostName, string>): string[] =>
    [...new Set(Object.values(notes))].map((note) => {
      const hosts = Object.keys(notes).filter((host) => notes[host] === note);
      return `${prefix} ${hosts.join(", ")}: ${note}.`;
    });
  return [...lines("Not on", unsupported), ...lines("On", limits)];
}
