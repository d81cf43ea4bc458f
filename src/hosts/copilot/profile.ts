import { join } from "node:path";
import type { Place } from "../../config/host-folders.js";
import { hostSettings } from "../../config/host-settings.js";
import type { Paths } from "../../config/paths.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import type { Environment } from "../../system/environment.js";
import { PROTOCOL_ABILITIES } from "../hook-protocol/abilities.js";

export const AGENT_PREFIX = "cortex-";

export const homeOf = (env: Environment, { userHome }: Paths): string => env.COPILOT_HOME || join(userHome, ".copilot");

/** The user's settings and the project's. A later file overrides an earlier one. */
export const settingsFiles = ({ env, paths, root }: Place): string[] => [
  join(homeOf(env, paths), "settings.json"),
  ...["settings.json", "settings.local.json"].map((name) => join(root, ".github", "copilot", name)),
];

export const serverTables = ({ env, paths, root }: Place): { file: string; keys: string[] }[] =>
  [join(homeOf(env, paths), "mcp-config.json"), join(root, ".mcp.json"), join(root, ".github", "mcp.json")].map(
    (file) => ({ file, keys: ["mcpServers"] }),
  );

function switchedOff(place: Place, key: string, name: string): { effect: "deny"; source: string } | undefined {
  const file = settingsFiles(place).find((each) => [hostSettings(each)[key]].flat().includes(name));
  return file ? { effect: "deny", source: `${key} in ${file}` } : undefined;
}

export const copilotProfile: HostProfile = {
  name: "copilot",
  abilities: {
    ...PROTOCOL_ABILITIES,
    PreToolUse: [...PROTOCOL_ABILITIES.PreToolUse, "rewriteInput"],
    PostToolUse: [...PROTOCOL_ABILITIES.PostToolUse, "replaceOutput"],
  },
  traits: {
    chat: false,
    scopeFrom: "folder",
    cortexTools: "all",
    keepsInjectedText: true,
    pluginStoresPrompts: false,
    attachesMentions: false,
    readTool: true,
    fetchTool: true,
    taskTools: false,
    editToolReplaceable: false,
    // A command that outlasts its wait has a result without an exit code.
    reportsFailedCommands: false,
    reportsRefusedCalls: true,
    reportsImages: false,
    reportsTokens: true,
    replacesFailedOutput: false,
    commandPrefixSafe: false,
    soleProvider: false,
    resumesOnLastModel: false,
    delegation: {
      agentPrefix: AGENT_PREFIX,
      readers: ["other:explore"],
      agentArgument: "agent_type",
      resumeArgument: false,
      extendedTaskTool: false,
      returnsReply: true,
    },
  },
  native: {
    slashCommands: true,
    folderInstructions: true,
    rules: [".claude/rules"],
    settingsHooks: "project",
    imageScaling: false,
    writeDiffs: false,
    redirectLimit: false,
    agentEffort: false,
    agentSampling: false,
    taskNotices: true,
  },
  folders: {
    variables: ["COPILOT_HOME"],
    user(env, paths) {
      const home = homeOf(env, paths);
      return {
        home,
        instructions: [join(home, "copilot-instructions.md")],
        skills: [join(home, "skills")],
        rules: [join(home, "instructions")],
      };
    },
    project: {
      skills: [".github/skills"],
      rules: [".github/instructions"],
      generalRules: [".github/copilot-instructions.md"],
    },
    settings: /^\.copilot$/i,
  },
  mcp: { clientName: /^copilot-cli/, serverTables },
  permissions: (place) => ({
    tool: (server) => switchedOff(place, "disabledMcpServers", server),
    skill: (name) => switchedOff(place, "disabledSkills", name),
    webSearch: () => undefined,
  }),
  installed: { notifier: (place) => settingsFiles(place).some((file) => hostSettings(file).notifications === true) },
  caveats: {
    commands: "the terminal UI refuses a `/name` that it does not know, so type Cortex's commands as `$name`",
    continuations: "the host itself ends a turn after 8 continuations in a row",
    delegation: "a category is chosen by its agent's name, and skills by a `load_skills:` line in the prompt",
    idleParent: "an idle parent is not woken: it hears at its next prompt, tool call or stop",
    longOutput: "the host first saves output over 20 KB to a file, and a failed call's output cannot be replaced",
    settingsHooks: "only those in your own settings: the host runs a project's itself, once you trust the folder",
  },
};
