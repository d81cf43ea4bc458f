import { join } from "node:path";
import { PACKAGE_ROOT } from "../../config/package.js";
import { CortexError } from "../../system/errors.js";
import { readUserFile } from "../../system/files.js";
import { type Finding, fail, warn } from "../../system/finding.js";
import { homeOf } from "../folders.js";
import type { SetupContext } from "../setup/context.js";
import type { Draft } from "../setup/draft.js";
import type { HostSetup } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { launchCommand } from "../setup/launch-command.js";
import { piProfile } from "./profile.js";

const SOURCE = join(PACKAGE_ROOT, "plugins", "pi", "cortex.ts");
const MARKER = '["cortex"]';
const FOLDER = "extensions/cortex";
/** The bundle is plain JavaScript, which pi loads without compiling it. */
const EXTENSION = `${FOLDER}/index.js`;
const SERVER = ["mcpServers", "cortex"];

function extension(context: SetupContext): string {
  const pieces = readUserFile(SOURCE)?.split(MARKER);
  if (pieces?.length !== 2) throw new CortexError("config", `${SOURCE} is missing or damaged; install Cortex again`);
  return pieces.join(JSON.stringify(launchCommand(context)));
}

function obstacles(_context: SetupContext, draft: Draft): Finding[] {
  const area = piProfile.name;
  const listed = [draft.get("settings.json", ["extensions"]) ?? []].flat();
  const where = `in ${draft.pathOf("settings.json")}`;
  const off = listed.find((entry) => /^[-!](.*\/)?extensions\/cortex(\/|$)/.test(String(entry)));
  if (off) return [fail(area, `"${off}" ${where} turns Cortex's extension off`, 'enable it under "pi config"')];
  if (listed.includes("-builtin:mcp"))
    return [warn(area, `"-builtin:mcp" ${where} hides Cortex's tools`, 'enable mcp under "pi config"')];
  if (draft.get("mcp.json", [...SERVER, "enabled"]) === false)
    return [warn(area, "Cortex's MCP server is disabled, so the model has none of its tools", "enable it under /mcp")];
  return [];
}

export const piSetup: HostSetup = {
  name: piProfile.name,
  home: (context) => homeOf(piProfile, context),
  receipt: `${FOLDER}/cortex-setup.json`,
  files: (context) => ({ [EXTENSION]: extension(context) }),
  formatOf: () => ({ ...json, mode: 0o600 }),
  settings(context) {
    const [command, ...args] = launchCommand(context);
    // Without `direct` the model would have to write a script to reach its memory.
    const server = { command, args: [...args, "mcp"], exposure: "direct", timeout: 600 };
    return Object.entries(server).map(([key, value]) => ({ file: "mcp.json", path: [...SERVER, key], value }));
  },
  notes: () => ["Restart pi, or run /reload, to load Cortex."],
  doctor: { parts: "the extension and MCP server", outdated: "warn", obstacles },
};
