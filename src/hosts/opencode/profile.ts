import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../../config/host-folders.js";
import { hostSettings, textOrEmpty } from "../../config/host-settings.js";
import type { Paths } from "../../config/paths.js";
import type { Delegation, HostProfile } from "../../pipeline/host-profile.js";
import type { Environment } from "../../system/environment.js";
import { hasNotificationHook } from "../claude-code/profile.js";
import { configsIn, openCodePermissions } from "./permissions.js";

const homeOf = (env: Environment, { xdgConfig }: Paths): string =>
  env.OPENCODE_CONFIG_DIR || join(xdgConfig, "opencode");

const readsClaudeFile = (env: Environment): boolean =>
  ![env.OPENCODE_DISABLE_CLAUDE_CODE, env.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT].some((value) =>
    /^(?:1|true|yes|on)$/i.test(value ?? ""),
  );

/** Each with the config file that lists it, or with its own file. */
function plugins({ env, paths, root }: Place): { name: string; file: string }[] {
  const folders = [homeOf(env, paths), join(root, ".opencode")];
  const listed = [...folders, root]
    .flatMap(configsIn)
    .flatMap((file) =>
      [hostSettings(file).plugin ?? []].flat().map((entry) => ({ name: String([entry].flat()[0]), file })),
    );
  const loose = folders
    .flatMap((folder) => [join(folder, "plugin"), join(folder, "plugins")])
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => ({ name, file: join(folder, name) })));
  return [...listed, ...loose.filter(({ name }) => /\.[jt]s$/.test(name))];
}

const DELEGATION: Delegation = {
  agentPrefix: "",
  readers: [],
  agentArgument: "subagent_type",
  resumeArgument: "task_id",
  extendedTaskTool: true,
  returnsReply: true,
};

export const openCodeProfile: HostProfile = {
  name: "opencode",
  abilities: {
    SessionStart: ["inject", "notify"],
    Message: ["block", "inject", "setParams", "switchModel", "switchAgent", "notify"],
    PreToolUse: ["block", "rewriteInput", "notify"],
    PostToolUse: ["replaceOutput", "inject", "compact", "notify"],
    ToolDefinition: ["replaceOutput"],
    Todos: [],
    Params: ["setParams", "notify"],
    Transform: ["repairHistory", "notify"],
    ModelError: ["switchModel", "compact", "continue", "block", "notify"],
    Attention: ["notify"],
    Stop: ["continue", "compact", "notify"],
    PreCompact: ["inject", "notify"],
    PostCompact: ["inject", "notify"],
    SessionEnd: [],
  },
  traits: {
    chat: false,
    scopeFrom: "folder",
    cortexTools: "all",
    keepsInjectedText: true,
    pluginStoresPrompts: true,
    attachesMentions: true,
    readTool: true,
    fetchTool: true,
    taskTools: false,
    editToolReplaceable: true,
    reportsFailedCommands: true,
    reportsRefusedCalls: true,
    reportsImages: true,
    reportsTokens: true,
    replacesFailedOutput: true,
    commandPrefixSafe: true,
    soleProvider: false,
    resumesOnLastModel: false,
    delegation: DELEGATION,
  },
  native: {
    slashCommands: false,
    folderInstructions: true,
    rules: false,
    settingsHooks: false,
    imageScaling: false,
    writeDiffs: false,
    redirectLimit: false,
    // It ignores an effort unless the agent has a model with a variant of that name.
    agentEffort: false,
    agentSampling: true,
    taskNotices: false,
  },
  folders: {
    variables: ["OPENCODE_CONFIG_DIR"],
    user(env, paths) {
      const home = homeOf(env, paths);
      return {
        home,
        instructions: [
          join(home, "AGENTS.md"),
          ...(readsClaudeFile(env) ? [join(paths.userHome, ".claude", "CLAUDE.md")] : []),
        ],
        skills: [join(home, "skills"), join(home, "skill")],
        commands: [join(home, "commands"), join(home, "command")],
        rules: [join(paths.userHome, ".opencode", "rules")],
        mcpFiles: [join(paths.xdgConfig, "opencode", ".mcp.json")],
      };
    },
    project: {
      skills: [".opencode/skills", ".opencode/skill"],
      commands: [".opencode/commands", ".opencode/command"],
    },
    settings: /^(\.opencode|opencode\.jsonc?)$/i,
    precedence: 2,
  },
  mcp: {
    clientName: /^opencode/,
    serverTables: ({ env, paths, root }) =>
      [join(paths.xdgConfig, "opencode"), homeOf(env, paths), root, join(root, ".opencode")]
        .flatMap(configsIn)
        .concat(env.OPENCODE_CONFIG || [])
        .map((file) => ({ file, keys: ["mcp"] })),
  },
  permissions: openCodePermissions,
  installed: {
    notifier: (place) =>
      hasNotificationHook(place) || plugins(place).some(({ name }) => /notif|oh-my-open/i.test(name)),
    rivals: (place) =>
      plugins(place).flatMap(({ name, file }) => {
        // Only the Go program's plugin has this named export.
        if (name === "cortex.ts" && /^export const Cortex\b/m.test(textOrEmpty(file))) return { name: "cortex", file };
        const rival = /oh-my-open(?:agent|code)/.exec(name)?.[0];
        return rival ? { name: rival, file } : [];
      }),
  },
  caveats: {
    fallback:
      "its retry event has no status, so any error that it would retry counts, except a network failure; Retry-After is inferred from the time of its next attempt",
    fetch: "the host follows redirects itself, and reports a loop as it does a dead server",
    longOutput: "the host first cuts very long shell output, and saves that itself",
    sessionEnd: "a session ends only when it is deleted",
    settingsHooks: '"ask" refuses the call, since a plugin cannot ask; there is no transcript file',
  },
};

/** OpenCode 2 has no todo tool. */
const { Todos: _todos, ...ABILITIES_2 } = openCodeProfile.abilities;

export const openCode2Profile: HostProfile = {
  ...openCodeProfile,
  name: "opencode-2",
  abilities: ABILITIES_2,
  traits: {
    ...openCodeProfile.traits,
    delegation: { ...DELEGATION, agentArgument: "agent", resumeArgument: "sessionID", extendedTaskTool: false },
  },
  native: { ...openCodeProfile.native, agentSampling: false },
  caveats: {
    delegation:
      "the host's `subagent` takes a category by its agent's name, and skills by a `load_skills:` line in the prompt",
  },
};
