import { join, resolve } from "node:path";
import type { HostProfile } from "../../pipeline/host-profile.js";

/** The path in one of OpenClaw's variables, which may start with `~`. */
export const pathIn = (value: string | undefined, home: string): string | undefined =>
  value?.trim() ? resolve(value.trim().replace(/^~(?=\/|$)/, () => home)) : undefined;

export const openClawProfile: HostProfile = {
  name: "openclaw",
  // No `continue`: OpenClaw refuses another pass once a turn has had side effects.
  // No `rewriteInput`: its allow-lists and approvals would judge a command that the model did not write.
  abilities: {
    SessionStart: ["inject", "notify"],
    Message: ["inject", "notify"],
    PreToolUse: ["block", "notify"],
    PostToolUse: ["replaceOutput", "inject", "notify"],
    Stop: ["notify"],
    PostCompact: [],
    SessionEnd: [],
  },
  traits: {
    chat: true,
    scopeFrom: "agent",
    cortexTools: "memory",
    keepsInjectedText: false,
    pluginStoresPrompts: false,
    attachesMentions: false,
    readTool: true,
    fetchTool: true,
    taskTools: false,
    editToolReplaceable: false,
    reportsFailedCommands: true,
    reportsRefusedCalls: true,
    reportsImages: false,
    reportsTokens: false,
    replacesFailedOutput: true,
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
    imageScaling: false,
    writeDiffs: false,
    redirectLimit: true,
    agentEffort: false,
    agentSampling: false,
    taskNotices: false,
  },
  folders: {
    variables: ["OPENCLAW_HOME", "OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR"],
    user(env, { userHome }) {
      const base = pathIn(env.OPENCLAW_HOME, userHome) ?? userHome;
      const profile = env.OPENCLAW_PROFILE?.trim() || "default";
      const folder = profile.toLowerCase() === "default" ? ".openclaw" : `.openclaw-${profile}`;
      return { home: pathIn(env.OPENCLAW_STATE_DIR, base) ?? join(base, folder) };
    },
    project: {},
    settings: /^\.openclaw$/i,
  },
  mcp: false,
  installed: {},
  caveats: {},
};
