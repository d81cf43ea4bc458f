import { join } from "node:path";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { FAMILY_FEATURES, FAMILY_TRAITS } from "../gemini-family/traits.js";
import { PROTOCOL_ABILITIES } from "../hook-protocol/abilities.js";
import { homeOf, qwenPermissions, settingsFiles } from "./permissions.js";

/** Without it, Cortex's `explore` would take the place of the host's. */
export const AGENT_PREFIX = "cortex-";

export const qwenProfile: HostProfile = {
  name: "qwen",
  // The host ignores a rewritten input, a replaced output and text before a call. It shows a notice only at a stop.
  abilities: {
    ...PROTOCOL_ABILITIES,
    // No `inject`: that text goes into the system prompt, and a resumed session has lost it. It waits for the prompt.
    SessionStart: [],
    Message: ["block", "inject"],
    PreToolUse: ["block"],
    PostToolUse: ["inject"],
    PreCompact: ["inject"],
    PostCompact: ["inject"],
    ModelError: [],
  },
  traits: {
    ...FAMILY_TRAITS,
    delegation: {
      agentPrefix: AGENT_PREFIX,
      readers: ["Explore"],
      agentArgument: "subagent_type",
      resumeArgument: false,
      extendedTaskTool: false,
      returnsReply: true,
    },
  },
  native: FAMILY_FEATURES,
  folders: {
    variables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
    user(env, paths) {
      const home = homeOf(env, paths);
      return { home, instructions: [join(home, "QWEN.md")], skills: [join(home, "skills")] };
    },
    project: { skills: [".qwen/skills"] },
    settings: /^\.qwen$/i,
  },
  mcp: {
    clientName: /^qwen-cli/,
    serverTables: (place) =>
      [...settingsFiles(place).map(({ file }) => file), join(place.root, ".mcp.json")].map((file) => ({
        file,
        keys: ["mcpServers"],
      })),
  },
  permissions: qwenPermissions,
  installed: {},
  caveats: {
    commands: "the terminal UI refuses a `/name` that it does not know, so type Cortex's commands as `$name`",
    continuations: "the host itself ends a turn after `stopHookBlockingCap` continuations in a row",
    delegation:
      "a category is chosen by its agent's name, and skills by a `load_skills:` line, which only the worker's own prompt explains",
    malformedCalls: "the host answers malformed arguments of its own tools before any hook runs",
    sessionEnd: "`qwen -p` does not report its end",
    settingsHooks: '"ask" and `updatedInput` refuse the call; a prompt waits about 1 s for its hooks',
  },
};
