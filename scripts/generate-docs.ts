// Writes the pages that follow from the code. With --check it only fails when one is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { SETTINGS } from "../src/config/schema.js";
import { isHarmless } from "../src/config/setting.js";
import { BUILT_IN_HOOKS } from "../src/features/registry.js";
import { HOSTS } from "../src/hosts/registry.js";
import { describeHook } from "../src/pipeline/describe.js";
import type { Tier } from "../src/pipeline/hook.js";
import { hostPage, hostsOverview, STRICT } from "./docs/hosts.js";
import { table } from "./docs/table.js";

const MARK = "<!-- The rest of this page is generated: npm run docs -->";
const TIERS: Record<Exclude<Tier, "user">, string> = {
  memory: "Cortex's own",
  core: "Core",
  continuation: "Continuation",
  skill: "Skills",
};

function hooksPage(): string {
  const sections = Object.entries(TIERS).map(([tier, title]) => {
    const rows = BUILT_IN_HOOKS.filter((hook) => hook.tier === tier).map((hook) => {
      const about = describeHook(hook, [], STRICT);
      const optIn = hook.optIn && !about.enabled ? `<br>Off until \`${hook.optIn.key}\` is set.` : "";
      return [`\`${hook.name}\``, about.profile, about.events.join(", "), about.summary + optIn];
    });
    return `## ${title} (tier \`${tier}\`, ${rows.length})\n\n${table(["Hook", "From profile", "Events", "What it does"], rows)}`;
  });
  return [
    "Each [host's page](hosts.md) lists the hooks that run there, and says why the others do not.",
    ...sections,
  ].join("\n\n");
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

const PAGES: Record<string, () => string> = {
  "docs/hooks.md": hooksPage,
  "docs/configuration.md": settingsPage,
  "docs/hosts.md": hostsOverview,
  ...Object.fromEntries(HOSTS.map((host) => [`docs/hosts/${host.name}.md`, () => hostPage(host)])),
};

for (const [file, generate] of Object.entries(PAGES)) {
  const present = existsSync(file) ? readFileSync(file, "utf8") : "";
  const page = `${present.split(MARK)[0]?.trimEnd()}\n\n${MARK}\n\n${generate()}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, page);
  else if (page !== present) {
    console.error(`${file} is out of date; run "npm run docs"`);
    process.exitCode = 1;
  }
}
