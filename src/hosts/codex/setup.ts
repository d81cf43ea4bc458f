import { realpathSync } from "node:fs";
import { join } from "node:path";
import { hostSettings } from "../../config/host-settings.js";
import { RUN_VARIABLES } from "../../config/run.js";
import { SETTINGS } from "../../config/schema.js";
import { neededVariables } from "../../gateway/catalog.js";
import { SESSION_VARIABLES } from "../../gateway/environment.js";
import { findCheckout } from "../../scope/checkout.js";
import { type Finding, fail, ok, warn } from "../../system/finding.js";
import { NETWORK_VARIABLES } from "../../system/network.js";
import { homeOf } from "../folders.js";
import { type HookScript, hookCommand, serverCommand } from "../hook-protocol/command.js";
import { RELAY_TOOL, relayHook } from "../hook-protocol/relay.js";
import { withHookScripts } from "../hook-protocol/setup.js";
import { fieldsOf } from "../payloads/tool-input.js";
import { HOST_PROFILES } from "../registry.js";
import type { SetupContext } from "../setup/context.js";
import type { Draft, Setting } from "../setup/draft.js";
import type { HostSetup } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { toml } from "../setup/toml-edit.js";
import { agentFiles } from "./agents.js";
import { codexProfile } from "./profile.js";

const FOLDER = "cortex";
const SERVER = ["mcp_servers", "cortex"];
const TRUST = 'start Codex, and trust the Cortex hooks under "Hooks need review" or /hooks';

/** Codex skips a hook whose template names a field that the payload lacks, so these must always be there. */
const CALL = ["model", "permission_mode", "tool_name", "tool_input"];

const home = (context: SetupContext): string => homeOf(codexProfile, context);
const scriptsOf = (context: SetupContext): string => join(home(context), FOLDER, "scripts");

// Loose hooks rather than a Codex plugin, whose trust would be revoked by every upgrade of a script.
function hooks(context: SetupContext): Setting[] {
  const script = (event: string, name: HookScript, seconds: number, { matcher = "", ends = false } = {}): Setting => {
    const { command, timeout, item } = hookCommand(
      context,
      scriptsOf(context),
      name,
      seconds,
      ends ? "end" : undefined,
    );
    const hook = { type: "command", command, timeout };
    return { file: "hooks.json", path: ["hooks", event], item, value: { ...(matcher && { matcher }), hooks: [hook] } };
  };
  const relay = (event: string, fields: string[], failClosed = false): Setting => ({
    file: "hooks.json",
    path: ["hooks", event],
    item: `"tool":"${RELAY_TOOL}"`,
    value: { hooks: [relayHook("codex", "cortex", fields, failClosed)] },
  });
  return [
    script("SessionStart", "session-start", 10, { matcher: "startup|resume|clear|fork" }),
    script("SessionStart", "post-compaction", 10, { matcher: "compact" }),
    script("UserPromptSubmit", "user-prompt-submit", 2),
    relay("PreToolUse", [...CALL, "tool_use_id"], context.config.guards.on_failure === "block"),
    relay("PermissionRequest", CALL),
    relay("PostToolUse", [...CALL, "tool_use_id", "tool_response"]),
    script("SubagentStart", "session-start", 10),
    script("SubagentStop", "subagent-stop", 600),
    relay("PreCompact", ["model", "trigger"]),
    script("Stop", "session-stop", 600),
    script("Interrupt", "session-stop", 2, { ends: true }),
    script("SessionEnd", "session-stop", 2, { ends: true }),
  ];
}

/** The MCP process may be the one that starts the runtime, so it must agree with the hook scripts on these. */
const SHARED_VARIABLES = [
  ...["HOME", "SCOPE_ID", "HTTP_HOST", "HTTP_PORT", "HTTP_TOKEN", "MODEL_DIR", "GUARDS_ON_FAILURE", "DISABLE"].map(
    (name) => `CORTEX_${name}`,
  ),
  ...RUN_VARIABLES,
  ...NETWORK_VARIABLES,
  ...SESSION_VARIABLES,
  ...["CONFIG", "DATA", "STATE", "CACHE"].map((name) => `XDG_${name}_HOME`),
];

function server(context: SetupContext, draft: Draft): Setting[] {
  const { env, config } = context;
  // Codex hands an MCP server only the variables that are listed. Those of other projects stay listed.
  const listed = draft.get("config.toml", [...SERVER, "env_vars"]);
  const needed = neededVariables({ env, config, root: findCheckout(process.cwd()).root, hosts: HOST_PROFILES });
  const inUse = SETTINGS.map(({ variable }) => variable).filter((variable) => env[variable] !== undefined);
  const variables = [...(Array.isArray(listed) ? listed : []), ...SHARED_VARIABLES, ...inUse, ...needed];
  const values = {
    ...serverCommand(context, scriptsOf(context)),
    env_vars: [...new Set(variables)],
    tool_timeout_sec: 600,
  };
  return Object.entries(values).map(([key, value]) => ({ file: "config.toml", path: [...SERVER, key], value }));
}

/** The project's config and an organisation's files can each turn off what the user's own config leaves on. */
function whyNoHooks(): string | undefined {
  const requirements = "/etc/codex/requirements.toml";
  if (hostSettings(requirements).allow_managed_hooks_only === true)
    return `allow_managed_hooks_only in ${requirements}`;
  const project = join(findCheckout(process.cwd()).root, ".codex/config.toml");
  const file = [project, "/etc/codex/managed_config.toml", requirements].find(
    (each) => hostSettings(each, ["features"]).hooks === false,
  );
  return file && `features.hooks in ${file}`;
}

function obstacles(context: SetupContext, draft: Draft): Finding[] {
  const area = "codex";
  const off = [
    ["features", "hooks"],
    [...SERVER, "enabled"],
  ].find((path) => draft.get("config.toml", path) === false);
  if (off) return [fail(area, `${off.join(".")} is false`, "remove that line from config.toml")];
  const elsewhere = whyNoHooks();
  if (elsewhere)
    return [fail(area, `${elsewhere} turns Cortex's hooks off`, "remove that line, or ask whoever manages the file")];
  const trusted = Object.entries(fieldsOf(draft.get("config.toml", ["hooks", "state"])))
    .filter(([, state]) => fieldsOf(state).trusted_hash && fieldsOf(state).enabled !== false)
    .map(([key]) => key);
  const folders = [home(context), realpathSync(home(context))];
  const skipped = hooks(context).filter((hook) => {
    const event = String(hook.path[1])
      .replace(/\B[A-Z]/g, "_$&")
      .toLowerCase();
    return !folders.some((folder) => trusted.includes(`${folder}/hooks.json:${event}:${draft.indexOf(hook)}:0`));
  });
  if (skipped.length === 0) return [ok(area, "its hooks have been trusted")];
  return [warn(area, `Codex skips ${skipped.length} hooks that are untrusted or disabled`, TRUST)];
}

export const codexSetup: HostSetup = withHookScripts({
  profile: codexProfile,
  folder: FOLDER,
  formatOf: (file) => (file.endsWith(".toml") ? toml : json),
  files: agentFiles,
  settings: (context, draft) => [...hooks(context), ...server(context, draft)],
  todos: { file: "config.toml", path: ["tools", "update_plan", "enabled"], value: true },
  notes: [
    `Codex runs only trusted hooks. Unless you have done so, ${TRUST}. It skips the others without a word, also in "codex exec".`,
  ],
  obstacles,
});
