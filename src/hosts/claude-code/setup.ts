import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT, VERSION } from "../../config/package.js";
import { hasFallbacks } from "../../features/recovery/chains.js";
import { COMMANDS, type Command, commandTemplate } from "../../pipeline/commands.js";
import { findCheckout } from "../../scope/checkout.js";
import { fail, warn } from "../../system/finding.js";
import { homeOf } from "../folders.js";
import { type HookScript, hookCommand, serverCommand } from "../hook-protocol/command.js";
import { relayHook } from "../hook-protocol/relay.js";
import { withHookScripts } from "../hook-protocol/setup.js";
import type { SetupContext } from "../setup/context.js";
import { type HostSetup, jsonFile } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { agentFiles } from "./agents.js";
import { whyNoHooks } from "./permissions.js";
import { claudeCodeProfile } from "./profile.js";

/** Claude Code loads a plugin from its skills folder with no command and no change to its settings. */
const PLUGIN = "skills/cortex";
/** A plugin of its own, so that a Claude Code which refuses it, or a user who disables it, keeps the other hooks. */
const MOD = "skills/cortex-mod";

const AGENT = ["agent_id", "agent_type", "model", "permission_mode", "context_window"];
const CALL = [...AGENT, "tool_name", "tool_input", "tool_use_id", "mcp_server"];

const scriptsOf = (context: SetupContext): string => join(homeOf(claudeCodeProfile, context), PLUGIN, "scripts");

function hooks(context: SetupContext): object {
  const { config } = context;
  const script = (name: HookScript, seconds: number, end?: "end") => {
    const { argv, timeout } = hookCommand(context, scriptsOf(context), name, seconds, end);
    // With `args` Claude Code uses no shell, which on Windows might be Git Bash or PowerShell.
    const run = argv
      ? { command: argv[0], args: argv.slice(1) }
      : { command: `exec "\${CLAUDE_PLUGIN_ROOT}/scripts/${name}.sh"${end ? " end" : ""}` };
    return { hooks: [{ type: "command", ...run, timeout }] };
  };
  const relay = (fields: string[], failClosed = false) => ({
    hooks: [relayHook("claude-code", "plugin:cortex:cortex", fields, failClosed)],
  });
  return {
    SessionStart: [
      { matcher: "startup|resume|clear|fork", ...script("session-start", 10) },
      { matcher: "compact", ...script("post-compaction", 10) },
    ],
    UserPromptSubmit: [script("user-prompt-submit", 2)],
    PreToolUse: [relay(CALL, config.guards.on_failure === "block")],
    PermissionRequest: [relay(CALL)],
    PostToolUse: [relay([...CALL, "tool_response"])],
    PostToolUseFailure: [relay([...CALL, "error"])],
    PostToolBatch: [relay([...AGENT, "tool_calls"])],
    SubagentStart: [relay(AGENT)],
    SubagentStop: [script("subagent-stop", 600)],
    PreCompact: [relay([...AGENT, "trigger"])],
    Stop: [script("session-stop", 600)],
    StopFailure: [script("session-stop", 2, "end")],
    SessionEnd: [script("session-stop", 2, "end")],
  };
}

/** Only the user may run one: a model must not start or stop its own loop. */
function commandFile({ name, description, argumentHint }: Command): [path: string, text: string] {
  const fields = {
    description,
    ...(argumentHint && { "argument-hint": argumentHint }),
    "disable-model-invocation": true,
  };
  const head = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return [`${PLUGIN}/commands/${name}.md`, `---\n${head.join("")}---\n${commandTemplate(name)}\n`];
}

function modFiles(): Record<string, string> {
  const source = (name: string): string => readFileSync(join(PACKAGE_ROOT, "plugins/claude-code", name), "utf8");
  const description = "Lets Cortex raise the effort of a request, and move a failed one to a fallback model.";
  return {
    [`${MOD}/.claude-plugin/plugin.json`]: jsonFile({ name: "cortex-mod", version: VERSION, description }),
    [`${MOD}/hooks/hooks.json`]: jsonFile({ modules: ["./register.ts"] }),
    [`${MOD}/hooks/register.ts`]: source("cortex.ts"),
    [`${MOD}/ask`]: source("mod/ask"),
  };
}

export const claudeCodeSetup: HostSetup = withHookScripts({
  profile: claudeCodeProfile,
  folder: PLUGIN,
  formatOf: () => json,
  files: (context) => ({
    ...Object.fromEntries(context.config.profile === "memory" ? [] : COMMANDS.map(commandFile)),
    ...agentFiles(PLUGIN, context.config),
    ...modFiles(),
    [`${PLUGIN}/.claude-plugin/plugin.json`]: jsonFile({
      name: "cortex",
      version: VERSION,
      description: "Scoped memory, guards and MCP servers on demand.",
    }),
    [`${PLUGIN}/hooks/hooks.json`]: jsonFile({ hooks: hooks(context) }),
    [`${PLUGIN}/.mcp.json`]: jsonFile({
      // A dev container mounts the folder at another path.
      mcpServers: {
        cortex: serverCommand(
          context,
          context.platform === "win32" ? scriptsOf(context) : `\${CLAUDE_PLUGIN_ROOT}/scripts`,
        ),
      },
    }),
  }),
  settings: () => [],
  todos: { file: "settings.json", path: ["env", "CLAUDE_CODE_ENABLE_TODO_TOOLS"], value: "1" },
  notes: ["Restart Claude Code to load the plugin. It runs no hook in a folder that you have not trusted."],
  obstacles({ config, env, paths }, draft) {
    const area = claudeCodeProfile.name;
    const isDisabled = (plugin: string): boolean =>
      draft.get("settings.json", ["enabledPlugins", `${plugin}@skills-dir`]) === false;
    const directory = process.cwd();
    const off = whyNoHooks({ env, paths, root: findCheckout(directory).root, directory });
    if (off) {
      const message = `${off.key} in ${off.file} turns Cortex's hooks off: nothing is recalled, and no rule is enforced`;
      return [fail(area, message, "remove that setting, or ask whoever manages the file")];
    }
    if (hasFallbacks(config) && isDisabled("cortex-mod"))
      return [
        warn(area, "the mod is disabled, so fallback_models has no effect here", "enable cortex-mod under /plugin"),
      ];
    return [];
  },
});
