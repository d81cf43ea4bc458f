import type { Finding } from "../../system/finding.js";
import { fileThatSets } from "../gemini-family/settings.js";
import {
  FOLDER,
  type HookEntry,
  hookSettings,
  placeOf,
  SETTINGS_FILE,
  serverSettings,
  switchedOff,
} from "../gemini-family/setup.js";
import { withHookScripts } from "../hook-protocol/setup.js";
import type { SetupContext } from "../setup/context.js";
import type { HostSetup } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { agentFiles } from "./agents.js";
import { settingsFiles } from "./permissions.js";
import { qwenProfile } from "./profile.js";

const HOOKS: HookEntry[] = [
  { event: "SessionStart", script: "session-start", seconds: 10 },
  { event: "UserPromptSubmit", script: "user-prompt-submit", seconds: 2 },
  { event: "PreToolUse", script: "pre-tool-use", seconds: 60 },
  { event: "PostToolUse", script: "post-tool-use", seconds: 600 },
  { event: "PostToolUseFailure", script: "post-tool-use", seconds: 600 },
  { event: "Notification", script: "session-stop", seconds: 2, end: "end", matcher: "permission_prompt" },
  { event: "SubagentStart", script: "session-start", seconds: 10 },
  { event: "SubagentStop", script: "subagent-stop", seconds: 600 },
  { event: "PreCompact", script: "post-compaction", seconds: 10 },
  { event: "Stop", script: "session-stop", seconds: 600 },
  { event: "StopFailure", script: "session-stop", seconds: 2, end: "end" },
  { event: "SessionEnd", script: "session-stop", seconds: 2, end: "end" },
];

function obstacles(context: SetupContext): Finding[] {
  const place = placeOf(context);
  const file = fileThatSets(settingsFiles(place), "disableAllHooks", true);
  return switchedOff(qwenProfile, place, file && `disableAllHooks in ${file}`);
}

export const qwenSetup: HostSetup = withHookScripts({
  profile: qwenProfile,
  folder: FOLDER,
  formatOf: () => json,
  settings: (context) => [...hookSettings(qwenProfile, context, HOOKS, 1), ...serverSettings(qwenProfile, context)],
  files: ({ config }) => agentFiles(config),
  todos: { file: SETTINGS_FILE, path: ["tools", "todoWrite", "enabled"], value: true },
  notes: [],
  obstacles,
});
