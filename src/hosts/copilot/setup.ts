import { join } from "node:path";
import { hostSettings } from "../../config/host-settings.js";
import { modelAt } from "../../features/agents/roles.js";
import { findCheckout } from "../../scope/checkout.js";
import { type Finding, fail, warn } from "../../system/finding.js";
import { homeOf } from "../folders.js";
import { type HookScript, hookCommand, serverCommand, shellWord } from "../hook-protocol/command.js";
import { withHookScripts } from "../hook-protocol/setup.js";
import { markdownAgents } from "../setup/agent-files.js";
import type { SetupContext } from "../setup/context.js";
import { type HostSetup, jsonFile } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { AGENT_PREFIX, copilotProfile, settingsFiles } from "./profile.js";

const FOLDER = "cortex";
const WRAPPER = `${FOLDER}/hook.bash`;

const scriptsOf = (context: SetupContext): string => join(homeOf(copilotProfile, context), FOLDER, "scripts");

const WRAPPER_TEXT = `# Sourced by each of Cortex's hooks, with the command of a script. Copilot shows a notice only as a line of progress.
reply=$(export CORTEX_HOST_PID=$PPID && eval "$1")
notice='"systemMessage":("([^"\\]|\\\\.)*")'
[[ ! $reply =~ $notice ]] || printf '{"type":"progress","message":%s}\\n' "\${BASH_REMATCH[1]}"
printf '%s\\n' "$reply"
`;

/**
 * Copilot refuses a tool call whose hook fails, so the command ends well even if Cortex's files are gone or damaged.
 * VS Code reads the same folder of hooks, and only Copilot CLI sets `COPILOT_CLI`.
 */
function hook(context: SetupContext, name: HookScript, seconds: number, end?: "end"): object {
  const home = homeOf(copilotProfile, context);
  const { command, timeout } = hookCommand(context, scriptsOf(context), name, seconds, end);
  const run =
    context.platform === "win32"
      ? { powershell: `if ($env:COPILOT_CLI) { try { ${command} } catch {} }; exit 0` }
      : { bash: `[ -z "$COPILOT_CLI" ] || (. ${shellWord(join(home, WRAPPER))} ${shellWord(command)}); exit 0` };
  return { type: "command", ...run, timeoutSec: timeout };
}

/** With Claude Code's names for the events, payloads say which event they are. */
const hooks = (context: SetupContext): object => ({
  // Copilot runs SessionStart beside the first prompt's hook, and forgets its text at a resume. So a prompt opens the
  // session, with the script that has time to start the runtime.
  UserPromptSubmit: [hook(context, "session-start", 10)],
  PreToolUse: [hook(context, "pre-tool-use", 60)],
  PostToolUse: [hook(context, "post-tool-use", 600)],
  PostToolUseFailure: [hook(context, "post-tool-use", 600)],
  Notification: [{ matcher: "permission_prompt", ...hook(context, "session-stop", 5, "end") }],
  SubagentStart: [hook(context, "session-start", 10)],
  SubagentStop: [hook(context, "subagent-stop", 600)],
  PreCompact: [hook(context, "post-compaction", 10)],
  Stop: [hook(context, "session-stop", 600)],
  SessionEnd: [hook(context, "session-stop", 5, "end")],
});

function obstacles({ env, paths }: SetupContext): Finding[] {
  const area = copilotProfile.name;
  const files = settingsFiles({ env, paths, root: findCheckout(process.cwd()).root });
  const deciding = files.findLast((file) => hostSettings(file).disableAllHooks !== undefined);
  if (deciding && hostSettings(deciding).disableAllHooks === true) {
    const message = `disableAllHooks in ${deciding} turns Cortex's hooks off: nothing is recalled, and no rule is enforced`;
    return [fail(area, message, "remove that setting")];
  }
  const off = files.find((file) => [hostSettings(file).disabledMcpServers].flat().includes("cortex"));
  return off
    ? [warn(area, `disabledMcpServers in ${off} hides Cortex's tools`, 'run "copilot mcp enable cortex"')]
    : [];
}

export const copilotSetup: HostSetup = withHookScripts({
  profile: copilotProfile,
  folder: FOLDER,
  formatOf: () => ({ ...json, mode: 0o600 }),
  files: (context) => ({
    // Copilot can only list the tools that an agent has, so the hooks alone hold each to its limits.
    ...markdownAgents(context.config, {
      prefix: AGENT_PREFIX,
      extension: ".agent.md",
      fields: ({ model }) => ({ model: modelAt("github-copilot", model) }),
    }),
    "hooks/cortex.json": jsonFile({ version: 1, hooks: hooks(context) }),
    ...(context.platform !== "win32" && { [WRAPPER]: WRAPPER_TEXT }),
  }),
  settings(context) {
    const server = { type: "local", ...serverCommand(context, scriptsOf(context)), tools: ["*"], timeout: 600_000 };
    return Object.entries(server).map(([key, value]) => ({
      file: "mcp-config.json",
      path: ["mcpServers", "cortex", key],
      value,
    }));
  },
  notes: ["Restart Copilot CLI to load Cortex."],
  obstacles,
});
