import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { getNodeValue } from "jsonc-parser";
import { z } from "zod";
import { PACKAGE_ROOT, VERSION } from "../../config/package.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { readJsonc, readUserFile } from "../../system/files.js";
import type { Finding } from "../../system/finding.js";
import type { FileEdit, HostSetup, SetupContext } from "../host.js";
import { previewEdits } from "../setup/file-edits.js";
import { removeJson, setJson } from "../setup/json-edit.js";
import { addItem, json5Tree, nodeAt, removeItem } from "../setup/json5.js";
import { OWN_TOOLS } from "./own-tools.js";
import type { Installation } from "./protocol.js";

const SOURCE = join(PACKAGE_ROOT, "plugins", "openclaw", "cortex.ts");
const MARKER = '{ command: ["cortex"], tools: [], failClosed: false }';
const SIGNATURE = "// Cortex for OpenClaw.";
const ID = "cortex";
const ENTRY = ["plugins", "entries", ID];
const ALLOW = ["plugins", "allow"];
const FILES = {
  plugin: "index.ts",
  manifest: "openclaw.plugin.json",
  package: "package.json",
  record: "cortex-setup.json",
};

/** Where OpenClaw looks, by its own variables. */
function placesOf({ env, paths }: SetupContext): { state: string; config: string; plugin: string } {
  const path = (value: string | undefined, home: string): string | undefined =>
    value?.trim() ? resolve(value.trim().replace(/^~(?=\/|$)/, () => home)) : undefined;
  const home = path(env.OPENCLAW_HOME, paths.userHome) ?? paths.userHome;
  const profile = env.OPENCLAW_PROFILE?.trim() || "default";
  const folder = profile.toLowerCase() === "default" ? ".openclaw" : `.openclaw-${profile}`;
  const state = path(env.OPENCLAW_STATE_DIR, home) ?? join(home, folder);
  const config = path(env.OPENCLAW_CONFIG_PATH, home) ?? join(state, "openclaw.json");
  return { state, config, plugin: join(state, "extensions", ID) };
}

const fileOf = (context: SetupContext, name: keyof typeof FILES): string => join(placesOf(context).plugin, FILES[name]);
const isOurs = (context: SetupContext): boolean =>
  readUserFile(fileOf(context, "plugin"))?.startsWith(SIGNATURE) ?? false;
const isForeign = (context: SetupContext): boolean =>
  !existsSync(fileOf(context, "record")) &&
  !isOurs(context) &&
  Object.values(FILES).some((name) => existsSync(join(placesOf(context).plugin, name)));
const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** OpenClaw's config, exactly as it was typed. Throws when it cannot be parsed. */
class ConfigFile {
  readonly path: string;
  readonly exists: boolean;
  text: string;
  private readonly treeOf;

  constructor(context: SetupContext) {
    this.path = placesOf(context).config;
    this.exists = readUserFile(this.path) !== undefined;
    this.text = this.exists ? readFileSync(this.path, "utf8") : "";
    this.treeOf = json5Tree(this.path);
    this.treeOf(this.text);
  }

  node(path: readonly string[]): ReturnType<typeof nodeAt> {
    return nodeAt(this.treeOf(this.text), path);
  }

  get(...path: string[]): unknown {
    const node = this.node(path);
    return node && getNodeValue(node);
  }

  list(...path: string[]): unknown[] {
    return [this.get(...path) ?? []].flat();
  }

  turnOn(...path: string[]): void {
    if (this.get(...path) !== true) this.text = setJson(this.text, path, true, this.path, this.treeOf);
  }

  remove(path: readonly string[]): void {
    this.text = removeJson(this.text, path, { prune: false, treeOf: this.treeOf });
  }
}

function pluginFiles(context: SetupContext): FileEdit[] {
  const tools = OWN_TOOLS.map(({ name, description, input }) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, { io: "input" });
    return { name, description, parameters };
  });
  const failClosed = context.config.guards.on_failure === "block";
  const installation: Installation = { command: [context.node, context.entry], tools, failClosed };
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
  return [
    { path: fileOf(context, "plugin"), text: pieces.join(JSON.stringify(installation)) },
    { path: fileOf(context, "manifest"), text: json(manifest) },
    { path: fileOf(context, "package"), text: json({ ...about, openclaw: { extensions: [`./${FILES.plugin}`] } }) },
  ];
}

function enable(config: ConfigFile): FileEdit {
  config.turnOn(...ENTRY, "enabled");
  // Without it OpenClaw shows the plugin no prompt and no reply.
  config.turnOn(...ENTRY, "hooks", "allowConversationAccess");
  const allow = config.node(ALLOW);
  const excluded = allow?.type === "array" && allow.children?.length && !config.list(...ALLOW).includes(ID);
  return { path: config.path, text: excluded ? addItem(config.text, allow, ID) : config.text, mode: 0o600 };
}

/** The user's own choices that keep a part of Cortex from working. Setup leaves them as they are. */
function obstacles(config: ConfigFile): string[] {
  const limited = (config.get("tools", "profile") ?? "full") !== "full" || config.list("tools", "allow").length > 0;
  const granted = [...config.list("tools", "allow"), ...config.list("tools", "alsoAllow")].some((name) =>
    /^(cortex|\*$|group:plugins$)/.test(String(name)),
  );
  return [
    config.get("plugins", "enabled") === false && "plugins.enabled is false, so OpenClaw loads no plugin",
    config.list("plugins", "deny").includes(ID) && `plugins.deny lists "${ID}", so OpenClaw does not load it`,
    config.get(...ENTRY, "hooks", "allowPromptInjection") === false &&
      "allowPromptInjection is false, so memory is off",
    limited && !granted && `the tool policy hides Cortex's tools until tools.alsoAllow or tools.allow lists "${ID}"`,
  ].flatMap((message) => message || []);
}

function check(context: SetupContext): Finding[] {
  if (!isOurs(context)) return [];
  const area = "openclaw";
  const fix = 'Run "cortex setup openclaw", then restart OpenClaw.';
  try {
    const config = new ConfigFile(context);
    const warnings = obstacles(config);
    const stale = previewEdits([...pluginFiles(context), enable(config)]).filter(
      ({ action }) => action !== "unchanged",
    );
    const findings = [
      ...stale.map(
        ({ path }): Finding => ({ area, status: "fail", message: `${path} is not as setup leaves it`, fix }),
      ),
      ...warnings.map((message): Finding => ({ area, status: "warn", message, fix: `Change that in ${config.path}.` })),
    ];
    return findings.length > 0 ? findings : [{ area, status: "ok", message: "the plugin is in place and enabled" }];
  } catch (error) {
    return [{ area, status: "fail", message: messageOf(error), fix: `Correct that. ${fix}` }];
  }
}

export const openClawSetup: HostSetup = {
  name: "openclaw",
  detect: (context) =>
    existsSync(placesOf(context).state) ||
    (context.env.PATH ?? "").split(delimiter).some((bin) => existsSync(join(bin, "openclaw"))),

  install(context) {
    if (isForeign(context)) {
      throw new CortexError("config", `${placesOf(context).plugin} holds another plugin; rename or remove it`);
    }
    const config = new ConfigFile(context);
    // What was there before, so that `--remove` takes away only what setup made.
    const had = { file: config.exists, plugins: !!config.node(["plugins"]), entries: !!config.node(ENTRY.slice(0, 2)) };
    const record = fileOf(context, "record");
    return {
      edits: [...pluginFiles(context), { path: record, text: readUserFile(record) ?? json(had) }, enable(config)],
      notes: [
        ...obstacles(config).map((message) => `In ${config.path}, ${message}.`),
        "Restart OpenClaw to load Cortex.",
      ],
    };
  },

  remove(context) {
    if (!isOurs(context) && !existsSync(fileOf(context, "record"))) return { edits: [], notes: [] };
    const had = readJsonc(fileOf(context, "record")) ?? { file: true };
    const config = new ConfigFile(context);
    const allow = config.node(ALLOW);
    // An empty list would allow every plugin.
    if (allow && config.list(...ALLOW).length > 1) config.text = removeItem(config.text, allow, ID);
    config.remove(ENTRY);
    for (const path of [ENTRY.slice(0, 2), ["plugins"]]) {
      if (!had[path.at(-1) as string] && config.node(path)?.children?.length === 0) config.remove(path);
    }
    const spare = !config.exists || (!had.file && config.text.trim() === "{}");
    const files = Object.values(FILES).map((name) => ({ path: join(placesOf(context).plugin, name), text: null }));
    return { edits: [{ path: config.path, text: spare ? null : config.text }, ...files], notes: [] };
  },

  check,
};
