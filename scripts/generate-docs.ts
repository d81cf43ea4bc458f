// Writes the pages that follow from the code. With --check it only fails when one is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { configSchema, SETTINGS } from "../src/config/schema.js";
import { isHarmless } from "../src/config/setting.js";
import { BUILT_IN_HOOKS } from "../src/features/registry.js";
import { HOST_PROFILES } from "../src/hosts/registry.js";
import { describeHook, hostNotes } from "../src/pipeline/describe.js";
import type { Tier } from "../src/pipeline/hook.js";

const MARK = "<!-- The rest of this page is generated: npm run docs -->";
const TIERS: Record<Exclude<Tier, "user">, string> = {
  memory: "Cortex's own",
  core: "Core",
  continuation: "Continuation",
  skill: "Skills",
};

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function hooksPage(): string {
  const defaults = { config: configSchema.parse({ profile: "strict" }), warnings: [], untrustedDisabledHooks: [] };
  const hosts = HOST_PROFILES.map(({ name }) => name);
  const sections = Object.entries(TIERS).map(([tier, title]) => {
    const rows = BUILT_IN_HOOKS.filter((hook) => hook.tier === tier).map((hook) => {
      const about = describeHook(hook, HOST_PROFILES, defaults);
      const text = [
        about.summary,
        hook.optIn && !about.enabled ? `Off until \`${hook.optIn.key}\` is set.` : [],
        hostNotes(about),
      ].flat();
      const support = hosts.map((host) => (about.limits[host] ? "partly" : about.hosts.includes(host) ? "yes" : "no"));
      return [`\`${hook.name}\``, about.profile, about.events.join(", "), ...support, text.join("<br>")];
    });
    return `## ${title} (tier \`${tier}\`, ${rows.length})\n\n${table(["Hook", "From profile", "Events", ...hosts, "What it does"], rows)}`;
  });
  const events = [...new Set(HOST_PROFILES.flatMap(({ abilities }) => Object.keys(abilities)))];
  const abilities = events.map((event) => [
    event,
    ...HOST_PROFILES.map((host) => {
      const effects = host.abilities[event as keyof typeof host.abilities];
      return effects ? effects.join(", ") || "no effect" : "not sent";
    }),
  ]);
  return [...sections, `## What each host can apply\n\n${table(["Event", ...hosts], abilities)}`].join("\n\n");
}

function settingsPage(): string {
  const rows = SETTINGS.map(({ key, schema }) => {
    const fallback = schema.safeParse(undefined).data;
    const { enum: choices } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    const text = [
      schema.description ?? "",
      choices ? `One of ${choices.map((choice) => `\`${choice}\``).join(", ")}.` : [],
    ].flat();
    return [
      `\`${key}\``,
      fallback === undefined ? "" : `\`${JSON.stringify(fallback)}\``,
      isHarmless(schema) ? "yes" : "",
      text.join(" "),
    ];
  });
  return `## Keys\n\n${table(["Key", "Default", "Before trust", "Meaning"], rows)}`;
}

for (const [file, generate] of Object.entries({ "docs/hooks.md": hooksPage, "docs/configuration.md": settingsPage })) {
  const present = existsSync(file) ? readFileSync(file, "utf8") : "";
  const page = `${present.split(MARK)[0]}${MARK}\n\n${generate()}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, page);
  else if (page !== present) {
    console.error(`${file} is out of date; run "npm run docs"`);
    process.exitCode = 1;
  }
}
