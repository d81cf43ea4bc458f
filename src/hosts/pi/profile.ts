import { join } from "node:path";
import type { Paths } from "../../config/paths.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import type { Environment } from "../../system/environment.js";

export const expandHome = (path: string, { userHome }: Paths): string => path.replace(/^~(?=[\\/]|$)/, () => userHome);

const homeOf = (env: Environment, paths: Paths): string => expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent", paths);

export const piProfile: HostProfile = {
  name: "pi",
  abilities: {
    SessionStart: ["inject", "notify"],
    Message: ["block", "inject", "notify"],
    PreToolUse: ["block", "rewriteInput", "notify"],
    PostToolUse: ["replaceOutput", "inject", "notify"],
    Stop: ["continue", "notify"],
    PreCompact: [],
    PostCompact: ["inject", "notify"],
    SessionEnd: [],
  },
  traits: {
    chat: false,
    scopeFrom: "folder",
    cortexTools: "all",
    keepsInjectedText: true,
    pluginStoresPrompts: false,
    attachesMentions: false,
    readTool: true,
    fetchTool: false,
    taskTools: false,
    editToolReplaceable: false,
    reportsFailedCommands: true,
    reportsRefusedCalls: true,
    reportsImages: false,
    reportsTokens: true,
    replacesFailedOutput: true,
    // pi has no permission rules, but the extensions that add them read the command.
    commandPrefixSafe: false,
    soleProvider: false,
    resumesOnLastModel: false,
    delegation: false,
  },
  native: {
    slashCommands: true,
    folderInstructions: false,
    rules: false,
    settingsHooks: false,
    imageScaling: true,
    writeDiffs: false,
    redirectLimit: false,
    agentEffort: false,
    agentSampling: false,
    taskNotices: false,
  },
  folders: {
    variables: ["PI_CODING_AGENT_DIR"],
    user(env, paths) {
      const home = join(homeOf(env, paths));
      const instructions = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"].map((name) => join(home, name));
      return { home, instructions, skills: [join(home, "skills")] };
    },
    project: { skills: [".pi/skills"] },
    settings: /^\.pi$/i,
  },
  mcp: {
    clientName: /^pi$/,
    serverTables: ({ env, paths, root, directory = root }) =>
      [homeOf(env, paths), join(directory, ".pi")].map((at) => ({ file: join(at, "mcp.json"), keys: ["mcpServers"] })),
  },
  installed: {},
  caveats: {
    malformedCalls: "the host answers malformed arguments of its own tools before any hook runs",
  },
};
