import { join } from "node:path";
import { hostSettings } from "../../config/host-settings.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { PROTOCOL_ABILITIES } from "../hook-protocol/abilities.js";
import { codexPermissions, homeOf } from "./permissions.js";

export const codexProfile: HostProfile = {
  name: "codex",
  // No `rewriteInput`: Codex matches its rules against the rewritten command, so `CI=true git push` slips past a
  // rule that forbids `git push`. No `replaceOutput`: in code mode it is ignored or fails the model's whole script.
  abilities: PROTOCOL_ABILITIES,
  traits: {
    chat: false,
    scopeFrom: "folder",
    cortexTools: "all",
    keepsInjectedText: true,
    pluginStoresPrompts: false,
    attachesMentions: false,
    readTool: false,
    fetchTool: false,
    taskTools: false,
    editToolReplaceable: false,
    reportsFailedCommands: false,
    reportsRefusedCalls: false,
    reportsImages: false,
    reportsTokens: true,
    hidesTypedInput: true,
    replacesFailedOutput: false,
    commandPrefixSafe: false,
    soleProvider: false,
    resumesOnLastModel: false,
    delegation: {
      agentPrefix: "",
      readers: [],
      agentArgument: "agent_type",
      resumeArgument: false,
      extendedTaskTool: false,
      returnsReply: false,
    },
  },
  native: {
    slashCommands: false,
    folderInstructions: false,
    rules: false,
    settingsHooks: false,
    imageScaling: false,
    writeDiffs: true,
    redirectLimit: false,
    agentEffort: true,
    agentSampling: false,
    taskNotices: true,
  },
  folders: {
    variables: ["CODEX_HOME"],
    user: (env, paths) => ({
      home: homeOf(env, paths),
      instructions: ["AGENTS.override.md", "AGENTS.md"].map((name) => join(homeOf(env, paths), name)),
      skills: [join(homeOf(env, paths), "skills")],
    }),
    project: { skills: [".codex/skills"] },
    settings: /^\.codex$/i,
    precedence: 1,
  },
  mcp: {
    clientName: /^codex/,
    serverTables: ({ env, paths, root }) =>
      [homeOf(env, paths), join(root, ".codex")].map((at) => ({
        file: join(at, "config.toml"),
        keys: ["mcp_servers"],
      })),
    unsetVariableHint: 'Codex passes on only what env_vars lists for Cortex, so run "cortex setup codex" here again',
  },
  permissions: codexPermissions,
  installed: { notifier: ({ env, paths }) => "notify" in hostSettings(join(homeOf(env, paths), "config.toml")) },
  caveats: {
    commands:
      "the terminal UI refuses a `/name` that it does not know, so type Cortex's commands as `$name`; `codex exec` passes either on",
    delegation:
      "a category is chosen by its agent's name, and skills by a `load_skills:` line, which only the worker's own prompt explains",
    idleParent: "an idle parent is not woken: it hears at its next prompt, tool call or stop",
    malformedCalls: "the host answers malformed arguments of its own tools before any hook runs",
    settingsHooks:
      '"ask" and `updatedInput` refuse the call, since the host can neither ask nor safely rewrite; a prompt waits about 1 s for its hooks',
  },
};
