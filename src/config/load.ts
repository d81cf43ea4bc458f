import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { readUserFile } from "../system/files.js";
import { enclosingTree } from "../system/worktree.js";
import { combine, environmentLayer, fileLayer, type Layer, type Problems, turnsCaptureOff } from "./layer.js";
import { foreignProjectConfigs, foreignUserConfigs, readForeignConfig } from "./oh-my-openagent.js";
import { type Paths, resolvePaths } from "./paths.js";
import { type Config, configSchema, SETTINGS } from "./schema.js";
import { isHarmless, isUserOnly } from "./setting.js";
import { isTrusted } from "./trust.js";

export interface LoadedConfig {
  config: Config;
  /** Keys that were ignored, and why. They never stop Cortex. */
  warnings: string[];
  /** Hooks that an untrusted project asks to disable. The pipeline grants this for all but guards. */
  untrustedDisabledHooks: string[];
}

export const projectConfigFile = (root: string): string => join(root, ".cortex", "config.jsonc");

/** Every file that `loadConfig` may read, for callers that cache its result. */
export function configFiles(env: Environment, paths: Paths, root: string): string[] {
  const project = [projectConfigFile(root), ...foreignProjectConfigs(root)];
  return [paths.configFile, paths.trust, ...foreignUserConfigs(env, paths), ...project];
}

function projectLayers(paths: Paths, root: string, problems: Problems): { layers: Layer[]; untrustedOff: string[] } {
  const { warnings } = problems;
  const layers: Layer[] = [];
  const untrustedOff: string[] = [];
  // A file that git does not track is missing from a new worktree.
  const owner = existsSync(projectConfigFile(root)) ? root : (enclosingTree(root) ?? root);
  const file = projectConfigFile(owner);
  if (file !== paths.configFile) {
    const { layer, text } = fileLayer(file, problems);
    for (const { key, schema } of SETTINGS) {
      if (isUserOnly(schema) && layer.delete(key)) warnings.push(`${file}: ${key} is ignored: a project cannot set it`);
    }
    if (text !== undefined && !isTrusted(paths, owner, file, text)) {
      for (const { key, schema } of SETTINGS) {
        if (!layer.has(key) || isHarmless(schema) || turnsCaptureOff(key, layer.get(key))) continue;
        if (key === "disabled_hooks") untrustedOff.push(...(layer.get(key) as string[]));
        else warnings.push(`${file}: ${key} is ignored until you run "cortex trust"`);
        layer.delete(key);
      }
    }
    layers.push(layer);
  }
  const foreign = readForeignConfig(foreignProjectConfigs(root), warnings);
  if (foreign) layers.push(new Map([["disabled_mcps", foreign.disabled_mcps]]));
  if (foreign && isTrusted(paths, root, foreign.file, readUserFile(foreign.file) ?? "")) {
    layers.push(new Map([["disabled_hooks", foreign.disabled_hooks]]));
  } else if (foreign) untrustedOff.push(...foreign.disabled_hooks);
  return { layers, untrustedOff };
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

function read(env: Environment, root: string | undefined): LoadedConfig & Problems {
  const paths = resolvePaths(env);
  const problems: Problems = { warnings: [], faults: [] };
  const user = fileLayer(paths.configFile, problems).layer;
  const { disabled_hooks = [], disabled_mcps = [] } =
    readForeignConfig(foreignUserConfigs(env, paths), problems.warnings) ?? {};
  const foreign: Layer = new Map(Object.entries({ disabled_hooks, disabled_mcps }));
  const project = root === undefined ? undefined : projectLayers(paths, root, problems);

  const merged: Layer = new Map();
  for (const layer of [foreign, user, ...(project?.layers ?? [])]) {
    for (const [key, value] of layer) merged.set(key, combine(key, merged.get(key), value));
  }
  for (const entry of environmentLayer(env, problems)) merged.set(...entry);
  return { config: configSchema.parse(nest(merged)), ...problems, untrustedDisabledHooks: project?.untrustedOff ?? [] };
}

/**
 * Defaults < user config < project config (when `root` is given) < environment.
 * Throws a `config` error for a file that cannot be parsed or a value of the wrong type.
 */
export function loadConfig(env: Environment, root?: string): LoadedConfig {
  const { faults, ...loaded } = read(env, root);
  if (faults.length > 0) throw new CortexError("config", faults.join("; "));
  return loaded;
}

/** The same for whatever serves a host, whose guards must outlast a typing error: a fault is only a warning. */
export function loadUsableConfig(env: Environment, root?: string): LoadedConfig {
  const { faults, warnings, ...loaded } = read(env, root);
  return { ...loaded, warnings: [...faults, ...warnings] };
}
