import type { LoadedConfig } from "../config/load.js";
import type { Config } from "../config/schema.js";
import { unknownName } from "../system/validate.js";
import type { EffectName } from "./effects.js";
import type { EventName } from "./events.js";
import type { Hook, Need } from "./hook.js";
import type { HostAbilities, HostProfile } from "./host-profile.js";
import { inRunningOrder } from "./stages.js";

function unmet(need: Need, abilities: HostAbilities): string | undefined {
  const [event, effect] = need.split(":") as [EventName, EffectName?];
  const effects = abilities[event];
  if (!effects) return `the host sends no ${event} event`;
  return effect && !effects.includes(effect) ? `the host cannot apply ${effect} at ${event}` : undefined;
}

/** Why a hook does not run on a host, or `undefined` when it does. */
export function whyUnsupported(hook: Hook, host: HostProfile): string | undefined {
  const { abilities } = host;
  const events = Object.keys(hook.on) as EventName[];
  const silent = !hook.conclude && !events.some((event) => abilities[event]);
  return (
    hook.standsDown?.(host) ||
    hook.needs?.map((need) => unmet(need, abilities)).find(Boolean) ||
    (silent ? `the host sends no ${events.join(" or ")} event` : undefined)
  );
}

export const profileOf = ({ required, profile = "standard" }: Hook): Config["profile"] =>
  required ? "memory" : profile;

/** Why the settings keep a hook off, or `undefined` when it is on. A strict hook is on in `standard`, and waits to be asked. */
export function whyOff(hook: Hook, { config, untrustedDisabledHooks }: LoadedConfig): string | undefined {
  if (hook.required) return undefined;
  const byProject = untrustedDisabledHooks.includes(hook.name) && !hook.protects && !hook.guard;
  if (byProject || config.disabled_hooks.includes(hook.name)) return "it is in disabled_hooks";
  if (config.profile === "memory" && profileOf(hook) !== "memory") return "the profile is memory";
  return hook.optIn && !hook.optIn.enabled(config) ? `it is off until ${hook.optIn.key} is set` : undefined;
}

/** The hooks that run for this project on this host, in order. */
export function selectHooks(hooks: readonly Hook[], settings: LoadedConfig, host: HostProfile): Hook[] {
  return inRunningOrder(hooks.filter((hook) => !whyOff(hook, settings) && !whyUnsupported(hook, host)));
}

/** What the user should hear about `disabled_hooks`: misspelt names and refused requests. */
export function disabledHookWarnings(hooks: readonly Hook[], settings: LoadedConfig): string[] {
  const names = new Set([...settings.config.disabled_hooks, ...settings.untrustedDisabledHooks]);
  return [...names].flatMap((name) => {
    const hook = hooks.find((candidate) => candidate.name === name);
    if (!hook) return `disabled_hooks: ${unknownName("hook", name, hooks)}`;
    if (hook.required) return `disabled_hooks: ${name} cannot be disabled, because other hooks rest on it`;
    if (!whyOff(hook, settings))
      return `disabled_hooks: this project cannot disable ${name} until you run "cortex trust"`;
    return [];
  });
}

/** What the user gave up by disabling hooks. It was their choice, so they are told only when they ask. */
export function lostProtection(hooks: readonly Hook[], { config }: LoadedConfig): string[] {
  return hooks.flatMap(({ name, protects, required }) =>
    protects && !required && config.disabled_hooks.includes(name) ? `disabled_hooks: without ${name}, ${protects}` : [],
  );
}
