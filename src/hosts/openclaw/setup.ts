import { join, relative } from "node:path";
import { z } from "zod";
import { PACKAGE_ROOT, VERSION } from "../../config/package.js";
import { CortexError } from "../../system/errors.js";
import { readJsonc, readUserFile } from "../../system/files.js";
import { warn } from "../../system/finding.js";
import { homeOf } from "../folders.js";
import type { SetupContext } from "../setup/context.js";
import type { Draft, Setting } from "../setup/draft.js";
import { type HostSetup, jsonFile } from "../setup/host-setup.js";
import { json5 } from "../setup/json5.js";
import { launchCommand } from "../setup/launch-command.js";
import { OWN_TOOLS } from "./own-tools.js";
import { openClawProfile, pathIn } from "./profile.js";
import type { Installation } from "./protocol.js";

const SOURCE = join(PACKAGE_ROOT, "plugins", "openclaw", "cortex.ts");
const MARKER = '{ command: ["cortex"], tools: [], failClosed: false }';
const SIGNATURE = "// Cortex for OpenClaw.";
const ID = "cortex";
const ENTRY = ["plugins", "entries", ID];
const ALLOW = ["plugins", "allow"];
/** An empty list would allow every plugin. */
const ALLOWED = { path: ALLOW, item: `"${ID}"`, neverEmpty: true };
const FOLDER = `extensions/${ID}`;
const FILES = {
  plugin: `${FOLDER}/index.ts`,
  manifest: `${FOLDER}/openclaw.plugin.json`,
  package: `${FOLDER}/package.json`,
};
const RECEIPT = `${FOLDER}/cortex-setup.json`;

const home = (context: SetupContext): string => homeOf(openClawProfile, context);

function configPath(context: SetupContext): string {
  const { env, paths } = context;
  const base = pathIn(env.OPENCLAW_HOME, paths.userHome) ?? paths.userHome;
  return pathIn(env.OPENCLAW_CONFIG_PATH, base) ?? join(home(context), "openclaw.json");
}

const configFile = (context: SetupContext): string => relative(home(context), configPath(context));

function pluginFiles(context: SetupContext): Record<string, string> {
  const tools = OWN_TOOLS.map(({ name, description, input }) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, { io: "input" });
    return { name, description, parameters };
  });
  const failClosed = context.config.guards.on_failure === "block";
  const installation: Installation = { command: launchCommand(context), tools, failClosed };
  const pieces = readUserFile(SOURCE)?.split(MARKER);
  if (pieces?.length !== 2) throw new CortexError("config", `${SOURCE} is missing or damaged; install Cortex again`);
  const timeoutMs = {
    type: "integer",
    minimum: 250,
    maximum: 14_000,
    description: "How long a prompt waits for recall.",
  };
  const manifest = {
    id: ID,
    name: "Cortex",
    description: "Scoped memory and guards from the local Cortex runtime.",
    activation: { onStartup: true },
    contracts: { tools: tools.map(({ name }) => name), agentToolResultMiddleware: ["openclaw"] },
    configSchema: { type: "object", additionalProperties: false, properties: { timeoutMs } },
  };
  const about = { name: ID, version: VERSION, private: true, type: "module" };
  return {
    [FILES.plugin]: pieces.join(JSON.stringify(installation)),
    [FILES.manifest]: jsonFile(manifest),
    [FILES.package]: jsonFile({ ...about, openclaw: { extensions: ["./index.ts"] } }),
  };
}

function settings(context: SetupContext, draft: Draft): Setting[] {
  const file = configFile(context);
  const allow = draft.get(file, ALLOW);
  return [
    { file, path: [...ENTRY, "enabled"], value: true },
    // Without it OpenClaw shows the plugin no prompt and no reply.
    { file, path: [...ENTRY, "hooks", "allowConversationAccess"], value: true },
    ...(Array.isArray(allow) && allow.length > 0 ? [{ file, ...ALLOWED, value: ID }] : []),
  ];
}

/** The user's own choices that keep a part of Cortex from working. Setup leaves them as they are. */
function obstacles(context: SetupContext, draft: Draft): string[] {
  const get = (...path: string[]): unknown => draft.get(configFile(context), path);
  const list = (...path: string[]): unknown[] => [get(...path) ?? []].flat();
  const limited = (get("tools", "profile") ?? "full") !== "full" || list("tools", "allow").length > 0;
  const granted = [...list("tools", "allow"), ...list("tools", "alsoAllow")].some((name) =>
    /^(cortex|\*$|group:plugins$)/.test(String(name)),
  );
  return [
    get("plugins", "enabled") === false && "plugins.enabled is false, so OpenClaw loads no plugin",
    list("plugins", "deny").includes(ID) && `plugins.deny lists "${ID}", so OpenClaw does not load it`,
    get(...ENTRY, "hooks", "allowPromptInjection") === false && "allowPromptInjection is false, so memory is off",
    limited && !granted && `the tool policy hides Cortex's tools until tools.alsoAllow or tools.allow lists "${ID}"`,
  ].flatMap((message) => message || []);
}

export const openClawSetup: HostSetup = {
  name: "openclaw",
  home,
  receipt: RECEIPT,
  files: pluginFiles,
  formatOf: () => ({ ...json5, mode: 0o600 }),
  settings,
  notes: (context, draft) => [
    ...obstacles(context, draft).map((message) => `In ${configPath(context)}, ${message}.`),
    "Restart OpenClaw to load Cortex.",
  ],
  recognise(context, draft) {
    // In the receipt's place, the first release noted whether the config, `plugins` and `plugins.entries` were there.
    const had = readJsonc(draft.pathOf(RECEIPT));
    if (had?.file === undefined && !draft.text(FILES.plugin)?.startsWith(SIGNATURE)) return undefined;
    const file = configFile(context);
    const existed = [had?.plugins, had?.entries].filter(Boolean).length;
    const changes = [
      { file, path: ENTRY, existed, blank: had?.file === false ? null : undefined },
      { file, ...ALLOWED, existed: ALLOW.length },
    ];
    return { files: Object.values(FILES), changes };
  },
  doctor: {
    parts: "the plugin and its settings",
    outdated: "fail",
    obstacles: (context, draft) =>
      obstacles(context, draft).map((message) => warn("openclaw", message, `Change that in ${configPath(context)}.`)),
  },
};
