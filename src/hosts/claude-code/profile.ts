import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import { hostSettings } from "../../config/host-settings.js";
import type { Paths } from "../../config/paths.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import type { Environment } from "../../system/environment.js";
import { PROTOCOL_ABILITIES } from "../hook-protocol/abilities.js";
import { claudeCodePermissions } from "./permissions.js";
import { homeOf, PROJECT_SETTINGS, settingsFiles } from "./settings-files.js";

export const AGENT_PREFIX = "cortex:";

const MOD_ONLY = "only while the mod is loaded";

const stateOf = (env: Environment, { userHome }: Paths): string =>
  join(env.CLAUDE_CONFIG_DIR || userHome, ".claude.json");

/** Other hosts ask too, where Cortex runs these hooks for them. */
export const hasNotificationHook = (place: Place): boolean =>
  settingsFiles(place).some((file) => hostSettings(file, ["hooks"]).Notification);

/** This Cortex loads from the skills folder, so one from a marketplace is the Go program's. */
const enablesGoCortex = (file: string): boolean =>
  Object.entries(hostSettings(file, ["enabledPlugins"])).some(
    ([id, on]) => on && id.startsWith("cortex@") && id !== "cortex@skills-dir",
  );

const hasClaudeFile = (folder: string): boolean =>
  ["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => existsSync(join(folder, name)));

export const claudeCodeProfile: HostProfile = {
  name: "claude-code",
  abilities: {
    ...PROTOCOL_ABILITIES,
    PreToolUse: [...PROTOCOL_ABILITIES.PreToolUse, "rewriteInput"],
    PostToolUse: [...PROTOCOL_ABILITIES.PostToolUse, "replaceOutput"],
    PreCompact: ["inject"],
    // The hook protocol has no event for a request to the model, so these two come from the mod.
    Params: ["setParams", "switchModel", "notify"],
    ModelError: ["switchModel", "block", "notify"],
  },
  traits: {
    chat: false,
    scopeFrom: "folder",
    cortexTools: "all",
    keepsInjectedText: true,
    pluginStoresPrompts: false,
    attachesMentions: true,
    readTool: true,
    fetchTool: true,
    taskTools: "TaskCreate, TaskUpdate, TaskList and TaskGet",
    editToolReplaceable: false,
    reportsFailedCommands: true,
    reportsRefusedCalls: true,
    reportsImages: true,
    reportsTokens: true,
    replacesFailedOutput: false,
    commandPrefixSafe: false,
    soleProvider: "anthropic",
    resumesOnLastModel: true,
    delegation: {
      agentPrefix: AGENT_PREFIX,
      readers: ["Explore", "Plan"],
      agentArgument: "subagent_type",
      resumeArgument: false,
      extendedTaskTool: false,
      returnsReply: true,
    },
  },
  native: {
    slashCommands: true,
    // It reads AGENTS.md only in a project without a CLAUDE.md. A folder's own CLAUDE.md takes the place of its AGENTS.md.
    folderInstructions: (folder, root) => !hasClaudeFile(root) || hasClaudeFile(folder),
    rules: true,
    settingsHooks: true,
    imageScaling: true,
    writeDiffs: true,
    redirectLimit: false,
    agentEffort: true,
    agentSampling: false,
    taskNotices: true,
  },
  folders: {
    variables: ["CLAUDE_CONFIG_DIR"],
    user(env, paths) {
      const [home, mcpState] = [homeOf(env, paths), stateOf(env, paths)];
      return {
        home,
        instructions: [join(home, "CLAUDE.md")],
        notes: join(home, "projects"),
        skills: [join(home, "skills")],
        commands: [join(home, "commands")],
        rules: [join(home, "rules")],
        mcpFiles: [mcpState, join(home, ".mcp.json")],
        mcpState,
      };
    },
    project: {
      skills: [".claude/skills"],
      commands: [".claude/commands"],
      rules: [".claude/rules"],
      mcpFiles: [".mcp.json", ".claude/.mcp.json"],
      hookFiles: PROJECT_SETTINGS,
    },
    settings: /^(\.claude.*|\.mcp\.json)$/i,
    precedence: 3,
    placeholders: { project: "CLAUDE_PROJECT_DIR", skill: "CLAUDE_SKILL_DIR", session: "CLAUDE_SESSION_ID" },
    argumentsFromZero: true,
    standingRules: true,
    helperVariables: { name: "CLAUDE_CODE_MCP_SERVER_NAME", url: "CLAUDE_CODE_MCP_SERVER_URL" },
  },
  mcp: {
    clientName: /^claude-code/,
    serverTables: ({ env, paths, root }) => [
      { file: stateOf(env, paths), keys: ["mcpServers"] },
      ...projectLevels({ env, paths, root }).map((at) => ({
        file: stateOf(env, paths),
        keys: ["projects", at, "mcpServers"],
      })),
      { file: join(root, ".mcp.json"), keys: ["mcpServers"] },
    ],
  },
  permissions: claudeCodePermissions,
  installed: {
    notifier: hasNotificationHook,
    rivals: (place) =>
      settingsFiles(place)
        .filter(enablesGoCortex)
        .map((file) => ({ name: "cortex", file })),
  },
  caveats: {
    continuations: "the host itself ends a turn at the 9th continuation in a row",
    delegation: "a category is chosen by its agent's name, and skills by a `load_skills:` line in the prompt",
    fallback: `${MOD_ONLY}, and only among Anthropic's models; the mod sees a failure's status but not its text, and where it is not told why a request failed, any failure counts and the model rests for a minute`,
    folderInstructions: "only in a project with a CLAUDE.md: in any other the host loads AGENTS.md itself",
    idleParent: "an idle parent is not woken: it hears at its next prompt, tool call or stop",
    longOutput:
      "the host first cuts very long shell output, and saves that itself; a failed call's output cannot be replaced",
    malformedCalls: "the host answers malformed arguments of its own tools before any hook runs",
    params: "only the effort can be set, and only while the mod is loaded",
  },
};
