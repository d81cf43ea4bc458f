import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { PACKAGE_ROOT } from "../../config/package.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { isRecord, readUserFile } from "../../system/files.js";
import type { Finding } from "../../system/finding.js";
import type { FileEdit, HostSetup, SetupContext } from "../host.js";
import { readForEdit, removeJson, setJson } from "../setup/json-edit.js";

const SOURCE = join(PACKAGE_ROOT, "plugins", "opencode", "cortex.ts");
const MARKER = 'return "cortex"';
/** How every version of the plugin begins, and the plugin of the same name from the Go Cortex does not. */
const SIGNATURE = "// Cortex for OpenCode.";
/** OpenCode merges all of these, and the first one wins. */
const CONFIG_FILES = ["opencode.jsonc", "opencode.json", "config.json"];
const SCHEMA = "https://opencode.ai/config.json";
/** OpenCode would add the `$schema` line to a file without one. */
const NEW_CONFIG = `{\n  "$schema": "${SCHEMA}"\n}\n`;
const ENTRY_PATH = ["mcp", "cortex"];

const folderOf = ({ paths }: SetupContext): string => join(paths.xdgConfig, "opencode");
const pluginPath = (context: SetupContext): string => join(folderOf(context), "plugins", "cortex.ts");

/** The plugin's source with its one fallback replaced by the command that runs this installation. */
export function patchPlugin(source: string, command: readonly string[]): string {
  const pieces = source.split(MARKER);
  if (pieces.length !== 2) {
    const found = `the OpenCode plugin has ${pieces.length - 1} of the marker ${MARKER} and must have exactly one`;
    throw new CortexError("config", `${found}; install Cortex again`);
  }
  return pieces.join(`return ${JSON.stringify(command)}`);
}

const pluginText = ({ node, entry }: SetupContext): string => patchPlugin(readUserFile(SOURCE) ?? "", [node, entry]);

function configFiles(context: SetupContext): { path: string; text: string; entry?: Record<string, unknown> }[] {
  return CONFIG_FILES.flatMap((name) => {
    const path = join(folderOf(context), name);
    const file = readForEdit(path);
    const entry = isRecord(file?.value.mcp) ? file.value.mcp.cortex : undefined;
    return file ? { path, text: file.text, entry: isRecord(entry) ? entry : undefined } : [];
  });
}

/** What follows `mcp` in an entry's command, such as the user's choice of `--tools`. */
function mcpFlags(entry: Record<string, unknown> | undefined): unknown[] | undefined {
  const command = Array.isArray(entry?.command) ? entry.command : [];
  return command.includes("mcp") ? command.slice(command.lastIndexOf("mcp") + 1) : undefined;
}

function configEdit(context: SetupContext): FileEdit {
  const files = configFiles(context);
  const fallback = { path: join(folderOf(context), "opencode.json"), text: NEW_CONFIG, entry: undefined };
  const { path, text, entry } = files.find((file) => file.entry) ?? files[0] ?? fallback;
  const flags = mcpFlags(entry);
  const command = [context.node, context.entry, "mcp", ...(flags ?? [])];
  if (entry && !flags) {
    throw new CortexError("config", `${path} already has another MCP server named "cortex"; rename or remove it`);
  }
  if (isDeepStrictEqual(entry?.command, command)) return { path, text };
  if (entry) return { path, text: setJson(text, [...ENTRY_PATH, "command"], command, path) };
  return { path, text: setJson(text, ENTRY_PATH, { type: "local", command, enabled: true }, path) };
}

const isOurs = (plugin: string | undefined): boolean => plugin?.startsWith(SIGNATURE) ?? false;

function check(context: SetupContext): Finding[] {
  const area = "opencode";
  const plugin = readUserFile(pluginPath(context));
  const fix = 'Run "cortex setup opencode", then restart OpenCode.';
  try {
    const configured = configFiles(context).find((file) => mcpFlags(file.entry));
    if (!isOurs(plugin) && !configured) return [];
    const faults = [
      !isOurs(plugin) && `the plugin ${pluginPath(context)} is missing or is another program's`,
      isOurs(plugin) && plugin !== pluginText(context) && "the plugin is from another version or place of Cortex",
      !configured && "OpenCode's config has no MCP entry for Cortex",
      configured && configEdit(context).text !== configured.text && "the MCP entry runs another installation of Cortex",
    ].filter((fault) => typeof fault === "string");
    if (faults.length > 0) return faults.map((message) => ({ area, status: "fail", message, fix }));
    if (configured?.entry?.enabled === false) {
      const enable = `Set mcp.cortex.enabled to true in ${configured.path}.`;
      return [
        { area, status: "warn", message: "the MCP entry is disabled, so the model has no memory tools", fix: enable },
      ];
    }
    return [{ area, status: "ok", message: "the plugin and the MCP entry are in place" }];
  } catch (error) {
    return isOurs(plugin) ? [{ area, status: "fail", message: messageOf(error), fix: `Correct that. ${fix}` }] : [];
  }
}

export const openCodeSetup: HostSetup = {
  name: "opencode",
  detect: (context) =>
    existsSync(folderOf(context)) ||
    (context.env.PATH ?? "").split(":").some((bin) => existsSync(join(bin, "opencode"))),

  install(context) {
    const path = pluginPath(context);
    const present = readUserFile(path);
    const replaced = present !== undefined && !isOurs(present) ? [`This replaces another plugin at ${path}.`] : [];
    return {
      edits: [{ path, text: pluginText(context) }, configEdit(context)],
      notes: [...replaced, "Restart OpenCode to load Cortex."],
    };
  },

  remove(context) {
    const path = pluginPath(context);
    const edits = configFiles(context)
      .filter((file) => mcpFlags(file.entry))
      .map((file): FileEdit => {
        const text = removeJson(file.text, ENTRY_PATH);
        return { path: file.path, text: text === NEW_CONFIG && file.path.endsWith("opencode.json") ? null : text };
      });
    return { edits: isOurs(readUserFile(path)) ? [{ path, text: null }, ...edits] : edits, notes: [] };
  },

  check,
};
