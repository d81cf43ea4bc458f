import { dirname, join } from "node:path";
import type { Place } from "../../config/host-folders.js";
import { hostSettings } from "../../config/host-settings.js";
import { SETTINGS } from "../../config/schema.js";
import { neededVariables } from "../../gateway/catalog.js";
import { type Finding, warn } from "../../system/finding.js";
import { NETWORK_VARIABLES } from "../../system/network.js";
import { contains, realPath } from "../../system/real-path.js";
import { fileThatSets, listedIn } from "../gemini-family/settings.js";
import {
  FOLDER,
  HOOK_NAME,
  type HookEntry,
  hookSettings,
  placeOf,
  SETTINGS_FILE,
  serverSetting,
  serverSettings,
  switchedOff,
} from "../gemini-family/setup.js";
import { withHookScripts } from "../hook-protocol/setup.js";
import { fieldsOf } from "../payloads/tool-input.js";
import { HOST_PROFILES } from "../registry.js";
import type { SetupContext } from "../setup/context.js";
import type { Draft, Setting } from "../setup/draft.js";
import type { HostSetup } from "../setup/host-setup.js";
import { json } from "../setup/json-edit.js";
import { homeOf, settingsFiles } from "./permissions.js";
import { geminiProfile } from "./profile.js";

const HOOKS: HookEntry[] = [
  { event: "SessionStart", script: "session-start", seconds: 10 },
  { event: "BeforeAgent", script: "user-prompt-submit", seconds: 2 },
  { event: "BeforeTool", script: "pre-tool-use", seconds: 60 },
  { event: "AfterTool", script: "post-tool-use", seconds: 600 },
  { event: "Notification", script: "session-stop", seconds: 2, end: "end" },
  { event: "AfterAgent", script: "session-stop", seconds: 600 },
  { event: "SessionEnd", script: "session-stop", seconds: 2, end: "end" },
];

/** The host keeps such variables from an MCP server, unless the server's entry names them. */
const WITHHELD = /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|_UR[LI]$|_ID$|CONNECTION_STRING|^AWS_|^GOOGLE_/i;

/** References, never values. Those of other projects stay listed. */
function passedVariables(context: SetupContext, draft: Draft): Setting[] {
  const { env, config } = context;
  const needed = neededVariables({ env, config, root: placeOf(context).root, hosts: HOST_PROFILES });
  // A variable that is listed but not set arrives blank, which for a scope's id is an error.
  const own = SETTINGS.map(({ variable }) => variable).filter((name) => !name.endsWith("_ID"));
  const names = [
    ...[...needed, ...own].filter((name) => env[name] && WITHHELD.test(name)),
    // An address with a password is withheld too. A blank NODE_EXTRA_CA_CERTS does no harm, so it is always listed.
    ...NETWORK_VARIABLES.filter((name) => env[name]?.includes("@") || (env[name] && WITHHELD.test(name))),
    "NODE_EXTRA_CA_CERTS",
  ];
  const listed = fieldsOf(draft.get(SETTINGS_FILE, serverSetting(["env"], {}).path));
  const all = { ...Object.fromEntries(names.map((name) => [name, `\${${name}}`])), ...listed };
  return [serverSetting(["env"], all)];
}

/**
 * The host adds 256 bytes to each tool's schema in every request. These two are the ones whose job others do: search
 * finds memories, and a save with a topic revises one. A list that the user has changed stays.
 */
function leftOutTools(draft: Draft): Setting {
  const setting = serverSetting(["excludeTools"], ["cortex_context", "cortex_update"]);
  return { ...setting, value: draft.get(setting.file, setting.path) ?? setting.value };
}

/** The rule with the longest path decides. */
function isTrusted(place: Place): boolean {
  const { env, paths, directory = place.root } = place;
  if (env.GEMINI_CLI_TRUST_WORKSPACE) return env.GEMINI_CLI_TRUST_WORKSPACE === "true";
  if (fileThatSets(settingsFiles(place), "security.folderTrust.enabled", false)) return true;
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(homeOf(env, paths), "trustedFolders.json");
  const [, level] =
    Object.entries(hostSettings(file))
      .filter(([path, trust]) =>
        contains(realPath(trust === "TRUST_PARENT" ? dirname(path) : path), realPath(directory)),
      )
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return level === "TRUST_FOLDER" || level === "TRUST_PARENT";
}

function obstacles(context: SetupContext): Finding[] {
  const place = placeOf(context);
  const files = settingsFiles(place);
  const allOff = fileThatSets(files, "hooksConfig.enabled", false);
  const hooksOff = allOff
    ? `hooksConfig.enabled in ${allOff}`
    : listedIn(files, "hooksConfig.disabled", (name) => name === HOOK_NAME)?.source;
  const untrusted = warn(
    geminiProfile.name,
    "Gemini CLI does not trust this folder, so here it runs no hooks and starts no MCP server",
    "start Gemini CLI here, and trust the folder when it asks or with /permissions",
  );
  return [...switchedOff(geminiProfile, place, hooksOff), ...(isTrusted(place) ? [] : [untrusted])];
}

export const geminiSetup: HostSetup = withHookScripts({
  profile: geminiProfile,
  folder: FOLDER,
  formatOf: () => json,
  files: () => ({}),
  settings: (context, draft) => [
    ...hookSettings(geminiProfile, context, HOOKS, 1000),
    ...serverSettings(geminiProfile, context),
    leftOutTools(draft),
    ...passedVariables(context, draft),
  ],
  notes: ["Gemini CLI runs hooks and MCP servers only in folders that you have trusted in it."],
  obstacles,
});
