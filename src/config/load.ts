import { join } from "node:path";
import { z } from "zod";
import type { Environment } from "../system/environment.js";
import { CortexError, messageOf } from "../system/errors.js";
import { isRecord, parseJsonc, readJsonc, readUserFile } from "../system/files.js";
import { describeIssues, unknownName } from "../system/validate.js";
import { foreignProjectConfigs, foreignUserConfigs } from "./oh-my-openagent.js";
import { type Paths, resolvePaths } from "./paths.js";
import { bare, type Config, configSchema, SETTINGS, type Setting } from "./schema.js";
import { isHarmless, isUserOnly } from "./setting.js";
import { isTrusted } from "./trust.js";

export interface LoadedConfig {
  config: Config;
  /** Keys that were ignored, and why. They never stop Cortex. */
  warnings: string[];
  /** Hooks that an untrusted project asks to disable. The pipeline grants this for all but guards. */
  untrustedDisabledHooks: string[];
}

/** Dotted key → value as written. */
type Layer = Map<string, unknown>;

const BY_KEY = new Map(SETTINGS.map((setting) => [setting.key, setting]));
const BOOLEAN = z.stringbool();

export const projectConfigFile = (root: string): string => join(root, ".cortex", "config.jsonc");

/** Every file that `loadConfig` may read, for callers that cache its result. */
export function configFiles(env: Environment, paths: Paths, root: string): string[] {
  const project = [projectConfigFile(root), ...foreignProjectConfigs(root)];
  return [paths.configFile, paths.trust, ...foreignUserConfigs(env, paths), ...project];
}

function checked(setting: Setting, value: unknown, origin: string): unknown {
  const result = setting.schema.safeParse(value);
  if (result.success) return value;
  throw new CortexError("config", `${origin}: ${setting.key}: ${describeIssues(result.error)}`);
}

/** `"7438"` and `"false"` in a file mean what they mean in a variable. */
function unquoted(setting: Setting, value: unknown): unknown {
  if (typeof value !== "string" || value.trim() === "") return value;
  const type = bare(setting.schema);
  return type instanceof z.ZodNumber || type instanceof z.ZodBoolean ? fromText(setting, value) : value;
}

function fileLayer(tree: Record<string, unknown>, file: string, warnings: string[], prefix = ""): Layer {
  const layer: Layer = new Map();
  for (const [name, value] of Object.entries(tree)) {
    const key = prefix + name;
    const setting = BY_KEY.get(key);
    const isSection = SETTINGS.some((candidate) => candidate.key.startsWith(`${key}.`));
    if (setting) layer.set(key, checked(setting, unquoted(setting, value), file));
    else if (isRecord(value) && (isSection || prefix === "")) {
      for (const entry of fileLayer(value, file, warnings, `${key}.`)) layer.set(...entry);
    } else if (isSection) throw new CortexError("config", `${file}: ${key} must be an object`);
    else if (key !== "$schema") warnings.push(`${file}: ${unknownName("key", key, [...BY_KEY.keys()])}`);
  }
  return layer;
}

function fromText({ schema, variable }: Setting, text: string): unknown {
  const type = bare(schema);
  if (type instanceof z.ZodNumber) return Number(text);
  if (type instanceof z.ZodBoolean) return BOOLEAN.safeParse(text).data ?? text;
  if (type instanceof z.ZodArray) return text.split(",").flatMap((item) => item.trim() || []);
  if (type instanceof z.ZodRecord) return parseJsonc(text, variable);
  return text.trim();
}

function environmentLayer(env: Environment): Layer {
  const layer: Layer = new Map();
  for (const setting of SETTINGS) {
    const text = env[setting.variable];
    // A blank scope is kept so that the resolver refuses it; any other blank variable counts as unset.
    if (text === undefined || (text.trim() === "" && setting.key !== "scope_id")) continue;
    layer.set(setting.key, checked(setting, fromText(setting, text), setting.variable));
  }
  return layer;
}

/** Someone else's file: only its `disabled_hooks` counts, and a fault in it is no more than a warning. */
function foreignDisabledHooks(files: string[], warnings: string[]): { file: string; names: string[] } | undefined {
  for (const file of files) {
    try {
      const tree = readJsonc(file);
      if (tree) return { file, names: z.array(z.string()).default([]).parse(tree.disabled_hooks) };
    } catch (error) {
      warnings.push(`ignored ${file}: ${error instanceof z.ZodError ? describeIssues(error) : messageOf(error)}`);
    }
  }
  return undefined;
}

function projectLayers(paths: Paths, root: string, warnings: string[]): { layers: Layer[]; untrustedOff: string[] } {
  const layers: Layer[] = [];
  const untrustedOff: string[] = [];
  const file = projectConfigFile(root);
  const text = file === paths.configFile ? undefined : readUserFile(file);
  if (text !== undefined) {
    const layer = fileLayer(parseJsonc(text, file), file, warnings);
    for (const { key, schema } of SETTINGS) {
      if (isUserOnly(schema) && layer.delete(key)) warnings.push(`${file}: ${key} is ignored: a project cannot set it`);
    }
    if (!isTrusted(paths, root, file, text)) {
      for (const { key, schema } of SETTINGS) {
        if (!layer.has(key) || isHarmless(schema)) continue;
        if (key === "disabled_hooks") untrustedOff.push(...(layer.get(key) as string[]));
        else warnings.push(`${file}: ${key} is ignored until you run "cortex trust"`);
        layer.delete(key);
      }
    }
    layers.push(layer);
  }
  const foreign = foreignDisabledHooks(foreignProjectConfigs(root), warnings);
  if (foreign && isTrusted(paths, root, foreign.file, readUserFile(foreign.file) ?? "")) {
    layers.push(new Map([["disabled_hooks", foreign.names]]));
  } else if (foreign) untrustedOff.push(...foreign.names);
  return { layers, untrustedOff };
}

/** Among files, `disabled_*` lists add up and tables keyed by name merge; any other later value wins. */
function combine(key: string, earlier: unknown, later: unknown): unknown {
  if (key.startsWith("disabled_") && Array.isArray(earlier)) return [...new Set([...earlier, ...(later as [])])];
  return isRecord(earlier) && isRecord(later) ? { ...earlier, ...later } : later;
}

function nest(layer: Layer): Record<string, unknown> {
  const tree: Record<string, unknown> = {};
  for (const [key, value] of layer) {
    const names = key.split(".");
    let section = tree;
    for (const name of names.slice(0, -1)) {
      section[name] ??= {};
      section = section[name] as Record<string, unknown>;
    }
    section[names.at(-1) as string] = value;
  }
  return tree;
}

/**
 * Defaults < user config < project config (when `root` is given) < environment.
 * Throws a `config` error for a file that cannot be parsed or a value of the wrong type.
 */
export function loadConfig(env: Environment, root?: string): LoadedConfig {
  const paths = resolvePaths(env);
  const warnings: string[] = [];
  const user = fileLayer(readJsonc(paths.configFile) ?? {}, paths.configFile, warnings);
  const foreign: Layer = new Map([
    ["disabled_hooks", foreignDisabledHooks(foreignUserConfigs(env, paths), warnings)?.names ?? []],
  ]);
  const project = root === undefined ? undefined : projectLayers(paths, root, warnings);

  const merged: Layer = new Map();
  for (const layer of [foreign, user, ...(project?.layers ?? [])]) {
    for (const [key, value] of layer) merged.set(key, combine(key, merged.get(key), value));
  }
  for (const entry of environmentLayer(env)) merged.set(...entry);
  return { config: configSchema.parse(nest(merged)), warnings, untrustedDisabledHooks: project?.untrustedOff ?? [] };
}
