import { join } from "node:path";
import { textOrEmpty } from "../../config/host-settings.js";
import { PACKAGE_ROOT } from "../../config/package.js";
import { CortexError } from "../../system/errors.js";
import { isRecord, readUserFile } from "../../system/files.js";
import { type Finding, warn } from "../../system/finding.js";
import type { SetupContext } from "../setup/context.js";
import type { Draft, Setting } from "../setup/draft.js";
import type { HostSetup } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { launchCommand } from "../setup/launch-command.js";
import { repairsFor } from "../setup/receipt.js";

const SOURCE = join(PACKAGE_ROOT, "plugins", "opencode", "cortex.ts");
const MARKER = 'return "cortex"';
/** How every version of the plugin begins, and the plugin of the same name from the Go Cortex does not. */
const SIGNATURE = "// Cortex for OpenCode.";
/** OpenCode merges all of these, and the first one wins. */
const CONFIG_FILES = ["opencode.jsonc", "opencode.json", "config.json"];
const SCHEMA = "https://opencode.ai/config.json";
/** OpenCode would add the `$schema` line to a file without one. */
const NEW_CONFIG = `{\n  "$schema": "${SCHEMA}"\n}\n`;
const NEW_CONFIG_FILE = "opencode.json";
const PLUGIN = "plugins/cortex.ts";
const ENTRY = ["mcp", "cortex"];

/** The plugin's source with its one fallback replaced by the command that runs this installation. */
export function patchPlugin(source: string, command: readonly string[]): string {
  const pieces = source.split(MARKER);
  if (pieces.length !== 2) {
    const found = `the OpenCode plugin has ${pieces.length - 1} of the marker ${MARKER} and must have exactly one`;
    throw new CortexError("config", `${found}; install Cortex again`);
  }
  return pieces.join(`return ${JSON.stringify(command)}`);
}

const pluginText = (context: SetupContext): string => patchPlugin(readUserFile(SOURCE) ?? "", launchCommand(context));

interface Entry {
  file: string;
  enabled: unknown;
  /** What follows `mcp` in its command, such as the user's choice of `--tools`. Another program's entry has none. */
  flags?: unknown[];
}

/** The MCP servers named "cortex", the one that wins first. */
function entriesOf(draft: Draft): Entry[] {
  return CONFIG_FILES.flatMap((file) => {
    const entry = draft.get(file, ENTRY);
    if (!isRecord(entry)) return [];
    const command = Array.isArray(entry.command) ? entry.command : [];
    const flags = command.includes("mcp") ? command.slice(command.lastIndexOf("mcp") + 1) : undefined;
    return { file, enabled: entry.enabled, flags };
  });
}

function settings(context: SetupContext, draft: Draft): Setting[] {
  const [entry] = entriesOf(draft);
  const file = entry?.file ?? CONFIG_FILES.find((name) => draft.text(name) !== null) ?? NEW_CONFIG_FILE;
  if (entry && !entry.flags) {
    const path = draft.pathOf(file);
    throw new CortexError("config", `${path} already has another MCP server named "cortex"; rename or remove it`);
  }
  const command = [...launchCommand(context), "mcp", ...(entry?.flags ?? [])];
  const values = entry ? { command } : { type: "local", command, enabled: true };
  return Object.entries(values).map(([key, value]) => ({ file, path: [...ENTRY, key], value }));
}

function obstacles(_context: SetupContext, draft: Draft): Finding[] {
  const [entry] = entriesOf(draft);
  if (entry?.enabled !== false) return [];
  const message = "the MCP entry is disabled, so the model has no memory tools";
  return [warn("opencode", message, `Set mcp.cortex.enabled to true in ${draft.pathOf(entry.file)}.`)];
}

export const openCodeSetup: HostSetup = {
  name: "opencode",
  // OpenCode reads this folder also when OPENCODE_CONFIG_DIR names another.
  home: ({ paths }) => join(paths.xdgConfig, "opencode"),
  files: (context) => ({ [PLUGIN]: pluginText(context) }),
  // The Go Cortex has a plugin of the same name, and the two must not both run.
  replacesFiles: true,
  formatOf: () => ({ ...json, initial: NEW_CONFIG }),
  settings,
  notes: () => ["Restart OpenCode to load Cortex."],
  recognise({ entry: main }, draft) {
    const hasPlugin = draft.text(PLUGIN)?.startsWith(SIGNATURE);
    const runsThisCortex = (file: string): boolean => textOrEmpty(draft.pathOf(file)).includes(JSON.stringify(main));
    if (!hasPlugin && !CONFIG_FILES.some(runsThisCortex)) return undefined;
    return {
      files: hasPlugin ? [PLUGIN] : [],
      changes: entriesOf(draft).flatMap(({ file, flags }) =>
        flags ? { file, path: [...ENTRY, "command"], existed: 0 } : [],
      ),
      repairs: repairsFor(NEW_CONFIG_FILE, NEW_CONFIG, null),
    };
  },
  doctor: { parts: "the plugin and the MCP entry", outdated: "fail", obstacles },
};
