// Which models may stand in for one that fails, and which are resting.
import { join } from "node:path";
import { z } from "zod";
import type { Paths } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import { readJsonc, writePrivateFile } from "../../system/files.js";
import { resolveAgent } from "../agents/roles.js";

/** Weekly quotas are the longest that providers name. */
const MAX_COOLDOWN_MS = 7 * 24 * 60 * 60 * 1000;

/** The agent's own list, which may be empty to opt out; else the top-level one. */
export function fallbackChain(config: Config, agent: string | undefined): readonly string[] {
  return (agent === undefined ? undefined : resolveAgent(config, agent).fallback_models) ?? config.fallback_models;
}

export function hasFallbacks({ fallback_models, agents, categories }: Config): boolean {
  const presets = [{ fallback_models }, ...Object.values(agents), ...Object.values(categories)];
  return presets.some((preset) => preset.fallback_models?.length);
}

const cooldownFile = ({ stateDir }: Paths): string => join(stateDir, "model-cooldowns.json");

/** When each resting model is due back. A limit belongs to an account, so all sessions and hosts share this. */
export function cooldowns(paths: Paths): Map<string, number> {
  try {
    const stored = z.record(z.string(), z.number()).parse(readJsonc(cooldownFile(paths)) ?? {});
    return new Map(Object.entries(stored).filter(([, until]) => until > Date.now()));
  } catch {
    // A damaged file costs one more failed request, which writes it anew.
    return new Map();
  }
}

export const cooldownsWith = (paths: Paths, model: string, ms: number): Map<string, number> =>
  cooldowns(paths).set(model, Date.now() + Math.min(ms, MAX_COOLDOWN_MS));

export function coolDown(paths: Paths, model: string, ms: number): void {
  const resting = cooldownsWith(paths, model, ms);
  writePrivateFile(cooldownFile(paths), JSON.stringify(Object.fromEntries(resting)));
}

/** Such as "45 s" or "30 min". */
export function timeUntil(time: number): string {
  const seconds = Math.max(1, Math.round((time - Date.now()) / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
