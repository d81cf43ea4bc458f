// Setup for Claude Code and Codex: a folder of Cortex's own files, a few of the host's settings, and a receipt of both.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { PACKAGE_ROOT } from "../../config/package.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { parseJsonc, readJsonc } from "../../system/files.js";
import type { Finding } from "../../system/finding.js";
import type { FileEdit, HostSetup, SetupContext, SetupPlan } from "../host.js";
import { changeSchema, type Setting, SettingsDraft, type SettingsFormat } from "../setup/draft.js";
import { previewEdits } from "../setup/file-edits.js";
import { removeJson, setJson } from "../setup/json-edit.js";

/** To install more, add to `files` or `settings`: removal, upgrades and doctor follow from them. */
export interface ClassicHost {
  name: string;
  /** The host's own folder. Every other path here is relative to it. */
  home(context: SetupContext): string;
  /** Cortex's folder, which gets the scripts and the receipt. */
  folder: string;
  /** The host's settings files. */
  formats: Record<string, SettingsFormat>;
  /** Whole files that are Cortex's, by path. */
  files(context: SetupContext): Record<string, string>;
  settings(context: SetupContext, draft: SettingsDraft): Setting[];
  /** Turns on the host's todo tools. */
  todos: Setting;
  notes: string[];
  /** What else keeps the hooks from running. */
  check(context: SetupContext, draft: SettingsDraft): Finding[];
}

export const json: SettingsFormat = {
  parse: (text, file) => parseJsonc(text.replace(/^\uFEFF/, ""), file),
  set: setJson,
  remove: (text, path) => removeJson(text, path, { prune: false }),
};

export const jsonFile = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

const SCRIPTS = join(PACKAGE_ROOT, "plugins", "claude-code", "scripts");
const RECEIPT = "cortex-setup.json";

const receiptSchema = z.object({ files: z.array(z.string()), changes: z.array(changeSchema), todos: z.boolean() });
type Receipt = z.infer<typeof receiptSchema>;

function readReceipt(path: string): Receipt | undefined {
  const value = readJsonc(path);
  const receipt = value && receiptSchema.safeParse(value);
  if (receipt?.error) throw new CortexError("config", `${path} is damaged; delete its folder and run setup again`);
  return receipt?.data;
}

function ownFiles(host: ClassicHost, context: SetupContext): Record<string, string> {
  const scripts = readdirSync(SCRIPTS).map((name) => [
    `${host.folder}/scripts/${name}`,
    readFileSync(join(SCRIPTS, name), "utf8"),
  ]);
  const packageRoot = resolve(context.entry, "../../..");
  const installation = `host=${host.name}\nnode=${shellWord(context.node)}\npackage=${shellWord(packageRoot)}\n`;
  return {
    ...Object.fromEntries(scripts),
    [`${host.folder}/scripts/installation`]: installation,
    ...host.files(context),
  };
}

function open(host: ClassicHost, context: SetupContext) {
  const home = host.home(context);
  const receiptPath = join(home, host.folder, RECEIPT);
  return { home, receiptPath, receipt: readReceipt(receiptPath), draft: new SettingsDraft(home, host.formats) };
}

function install(host: ClassicHost, context: SetupContext): SetupPlan {
  const { home, receiptPath, receipt, draft } = open(host, context);
  const files = ownFiles(host, context);
  const theirs = Object.keys(files).find((path) => !receipt?.files.includes(path) && existsSync(join(home, path)));
  if (theirs)
    throw new CortexError(
      "conflict",
      `${join(home, theirs)} was not written by this setup; move it away and try again`,
    );

  const changes = [...(receipt?.changes ?? [])];
  for (const setting of [...host.settings(context, draft), ...(context.todos ? [host.todos] : [])]) {
    const change = draft.apply(setting);
    // The first setup saw the user's own value.
    const known = changes.some(
      ({ file, path, item }) => String([file, path, item]) === String([change.file, change.path, change.item]),
    );
    if (!known) changes.push(change);
  }

  const edits: FileEdit[] = [
    ...Object.entries(files).map(([path, text]) => ({
      path: join(home, path),
      text,
      mode: path.endsWith(".sh") ? 0o755 : undefined,
    })),
    ...(receipt?.files ?? [])
      .filter((path) => !(path in files))
      .map((path) => ({ path: join(home, path), text: null })),
    { path: receiptPath, text: jsonFile({ files: Object.keys(files), changes, todos: context.todos }), mode: 0o600 },
    ...draft.edits(),
  ];
  const notes = [...host.notes];
  if (context.todos) {
    notes.push(
      `Todo tools are turned on (${host.todos.path.join(".")} in ${host.todos.file}), so that Cortex can see unfinished work. --no-todos declines this, and --remove restores the setting.`,
    );
  }
  if (context.env.CORTEX_HOME) notes.push("CORTEX_HOME is set: start the host with the same value.");
  return { edits, notes };
}

function remove(host: ClassicHost, context: SetupContext): SetupPlan {
  const { home, receiptPath, receipt, draft } = open(host, context);
  if (!receipt) return { edits: [], notes: [] };
  for (const change of receipt.changes.toReversed()) draft.undo(change);
  const files = [...receipt.files.map((path) => join(home, path)), receiptPath];
  return { edits: [...draft.edits(), ...files.map((path) => ({ path, text: null }))], notes: [] };
}

function check(host: ClassicHost, context: SetupContext): Finding[] {
  const area = host.name;
  const fix = `run "cortex setup ${host.name}"`;
  try {
    const { home, receipt, draft } = open(host, context);
    if (!receipt) return [];
    const plan = install(host, { ...context, todos: false });
    const stale = previewEdits(plan.edits).find(
      ({ path, action }) => action !== "unchanged" && !path.endsWith(RECEIPT),
    );
    const findings: Finding[] = [
      stale
        ? {
            area,
            status: stale.action === "create" ? "fail" : "warn",
            message: `${stale.path} is ${stale.action === "create" ? "missing" : "not as this Cortex would write it"}`,
            fix,
          }
        : { area, status: "ok", message: `hooks and MCP server are installed in ${home}` },
    ];
    if (draft.has(host.todos)) findings.push({ area, status: "ok", message: "todo tools are on" });
    else if (!receipt.todos)
      findings.push({ area, status: "ok", message: "todo tools are off, as asked with --no-todos" });
    else
      findings.push({ area, status: "warn", message: "todo tools are off, so unfinished work is not continued", fix });
    return [...findings, ...host.check(context, draft)];
  } catch (error) {
    return [{ area, status: "fail", message: messageOf(error), fix: `correct that file, then ${fix}` }];
  }
}

export function classicSetup(host: ClassicHost): HostSetup {
  return {
    name: host.name,
    detect: (context) => existsSync(host.home(context)),
    install: (context) => install(host, context),
    remove: (context) => remove(host, context),
    check: (context) => check(host, context),
  };
}
