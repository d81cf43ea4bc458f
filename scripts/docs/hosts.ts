// What works on each host, from its profile and the hooks' own needs.
import { configSchema } from "../../src/config/schema.js";
import { BUILT_IN_HOOKS } from "../../src/features/registry.js";
import type { Host } from "../../src/hosts/host.js";
import { HOSTS } from "../../src/hosts/registry.js";
import { describeHook, type HookDescription } from "../../src/pipeline/describe.js";
import { canApply, type HostProfile } from "../../src/pipeline/host-profile.js";
import { table } from "./table.js";

export const STRICT = { config: configSchema.parse({ profile: "strict" }), warnings: [], untrustedDisabledHooks: [] };

const hooksOn = (profile: HostProfile): HookDescription[] =>
  BUILT_IN_HOOKS.map((hook) => describeHook(hook, [profile], STRICT));

const runs = (profile: HostProfile, hook: string): boolean => {
  const about = hooksOn(profile).find(({ name }) => name === hook);
  if (!about) throw new Error(`there is no hook "${hook}"`);
  return about.hosts.length > 0;
};

/** What people choose a host by. */
const FEATURES: Record<string, (profile: HostProfile, host: Host) => boolean> = {
  "recall and capture": (profile) => runs(profile, "memory-recall") && runs(profile, "memory-capture"),
  "approved rules": (profile) => canApply(profile, "PreToolUse", "block"),
  "handoffs and the gateway": ({ traits }) => traits.cortexTools === "all",
  "import of past sessions": (_profile, host) => host.transcripts !== undefined,
  loops: (profile) => runs(profile, "ralph-loop"),
  "memory after a compaction": (profile) => canApply(profile, "PostCompact", "inject"),
  "Cortex's agents": ({ traits }) => traits.delegation !== false,
  "model fallback": (profile) => runs(profile, "model-fallback"),
};

const featuresOf = (host: Host, profile: HostProfile, present: boolean): string =>
  Object.entries(FEATURES)
    .flatMap(([name, has]) => (has(profile, host) === present ? name : []))
    .join(", ");

const names = (hooks: HookDescription[]): string => hooks.map(({ name }) => `\`${name}\``).join(", ");

/** Each reason once, with the hooks that it holds for. */
function byReason(hooks: HookDescription[], reasonOf: (hook: HookDescription) => string | undefined): string {
  return [...new Set(hooks.flatMap((hook) => reasonOf(hook) ?? []))]
    .map((reason) => `- ${names(hooks.filter((hook) => reasonOf(hook) === reason))}: ${reason}.`)
    .join("\n");
}

function profileSection(host: Host, profile: HostProfile): string {
  const { name, abilities } = profile;
  const hooks = hooksOn(profile);
  const lacking = featuresOf(host, profile, false);
  const events = Object.entries(abilities).map(([event, effects]) => [event, effects.join(", ") || "none"]);
  const parts = {
    "Hooks that run in full": `${names(hooks.filter(({ hosts, limits }) => hosts.length > 0 && !limits[name]))}.`,
    "Hooks that run in part": byReason(hooks, ({ limits }) => limits[name]),
    "Hooks that do not run": byReason(hooks, ({ unsupported }) => unsupported[name]),
    "What a hook can do": table(["Event", "Effects"], events),
  };
  return [
    `## What works${host.profiles.length > 1 ? ` on \`${name}\`` : ""}`,
    `Works: ${featuresOf(host, profile, true)}.${lacking && ` Missing: ${lacking}.`}`,
    "[Hooks](../hooks.md) says what each hook does, and in which profile it runs.",
    ...Object.entries(parts).flatMap(([title, text]) => (text ? [`### ${title}`, text] : [])),
  ].join("\n\n");
}

export const hostPage = (host: Host): string =>
  host.profiles.map((profile) => profileSection(host, profile)).join("\n\n");

export function hostsOverview(): string {
  const rows = HOSTS.flatMap((host) =>
    host.profiles.map((profile) => [
      `[${host.title}](hosts/${host.name}.md)${profile.name === host.name ? "" : ` (\`${profile.name}\`)`}`,
      `\`cortex setup ${host.name}\``,
      String(hooksOn(profile).filter(({ hosts }) => hosts.length > 0).length),
      featuresOf(host, profile, false) || "nothing",
    ]),
  );
  return [
    `The features compared are ${Object.keys(FEATURES).join(", ")}.`,
    table(["Host", "Setup", `Hooks, of ${BUILT_IN_HOOKS.length}`, "Missing"], rows),
  ].join("\n\n");
}
