import { join } from "node:path";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { FAMILY_FEATURES, FAMILY_TRAITS } from "../gemini-family/traits.js";
import { geminiPermissions, homeOf, settingsFiles } from "./permissions.js";

export const geminiProfile: HostProfile = {
  name: "gemini",
  abilities: {
    // No `inject`: the host puts that text before the first prompt, and a resumed session leaves out every message
    // that begins so. The brief waits for the prompt instead.
    SessionStart: ["notify"],
    Message: ["block", "inject", "notify"],
    PreToolUse: ["block", "rewriteInput", "notify"],
    // No `replaceOutput`: the model and the user would be told that the tool had failed.
    PostToolUse: ["inject", "notify"],
    Todos: [],
    Attention: [],
    Stop: ["continue", "notify"],
    // No `PreCompact`: the host's `PreCompress` comes before every request. The transcript shows a real compaction.
    PostCompact: ["inject", "notify"],
    SessionEnd: [],
  },
  traits: FAMILY_TRAITS,
  native: FAMILY_FEATURES,
  folders: {
    variables: ["GEMINI_CLI_HOME"],
    user(env, paths) {
      const home = homeOf(env, paths);
      return { home, instructions: [join(home, "GEMINI.md")], skills: [join(home, "skills")] };
    },
    project: { skills: [".gemini/skills"] },
    settings: /^\.gemini$/i,
  },
  mcp: {
    clientName: /^gemini-cli/,
    serverTables: (place) => settingsFiles(place).map(({ file }) => ({ file, keys: ["mcpServers"] })),
    unsetVariableHint:
      'Gemini CLI keeps a variable that looks like a secret from Cortex, so set it and run "cortex setup gemini" here again',
  },
  permissions: geminiPermissions,
  installed: {},
  caveats: {
    commands: "a resumed session leaves out a prompt that began with `/`, so type Cortex's commands as `$name`",
    malformedCalls: "the host answers malformed arguments of its own tools before any hook runs",
    settingsHooks: '"ask" refuses the call; a prompt waits about 1 s for its hooks; `PreCompact` hooks never run',
  },
};
