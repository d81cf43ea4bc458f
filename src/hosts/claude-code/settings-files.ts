import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import type { Paths } from "../../config/paths.js";
import type { Environment } from "../../system/environment.js";
import { attempt } from "../../system/errors.js";

export const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
const MANAGED_FOLDER = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";

export const homeOf = (env: Environment, { userHome }: Paths): string =>
  env.CLAUDE_CONFIG_DIR || join(userHome, ".claude");

/** What an organisation has set: on the machine, and through its account, of which Claude Code keeps a copy. */
export function managedFiles({ env, paths }: Place, folder = MANAGED_FOLDER): string[] {
  const parts = join(folder, "managed-settings.d");
  const names = attempt(() => readdirSync(parts))?.filter((name) => /^[^.].*\.json$/.test(name)) ?? [];
  return [
    join(folder, "managed-settings.json"),
    ...names.sort().map((name) => join(parts, name)),
    join(homeOf(env, paths), "remote-settings.json"),
  ];
}

/** Every settings file, the one that wins last. */
export const settingsFiles = (place: Place, managed = managedFiles(place)): string[] => [
  join(homeOf(place.env, place.paths), "settings.json"),
  ...projectLevels(place).flatMap((folder) => PROJECT_SETTINGS.map((name) => join(folder, name))),
  ...managed,
];
