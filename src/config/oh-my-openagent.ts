// Cortex honours two files of oh-my-openagent on every host. That plugin keeps them in OpenCode's folders.
import { join } from "node:path";
import { z } from "zod";
import type { Environment } from "../system/environment.js";
import { messageOf } from "../system/errors.js";
import { readJsonc } from "../system/files.js";
import { describeIssues } from "../system/validate.js";
import type { Paths } from "./paths.js";

const userFolder = (env: Environment, paths: Paths): string =>
  env.OPENCODE_CONFIG_DIR || join(paths.xdgConfig, "opencode");

/** The plugin also goes by its older name. The first of these files that exists counts. */
const configsIn = (folder: string): string[] =>
  ["oh-my-openagent", "oh-my-opencode"].flatMap((name) =>
    ["jsonc", "json"].map((type) => join(folder, `${name}.${type}`)),
  );

const names = z.array(z.string()).default([]);
const takenSchema = z.object({ disabled_hooks: names, disabled_mcps: names });

export interface ForeignConfig extends z.output<typeof takenSchema> {
  file: string;
  /** Its other keys. */
  notTaken: string[];
}

/** Someone else's file, so a fault in it is no more than a warning. */
export function readForeignConfig(files: string[], warnings: string[]): ForeignConfig | undefined {
  for (const file of files) {
    try {
      const tree = readJsonc(file);
      if (!tree) continue;
      const notTaken = Object.keys(tree).filter((key) => key !== "$schema" && !Object.hasOwn(takenSchema.shape, key));
      return { file, notTaken, ...takenSchema.parse(tree) };
    } catch (error) {
      warnings.push(`ignored ${file}: ${error instanceof z.ZodError ? describeIssues(error) : messageOf(error)}`);
    }
  }
  return undefined;
}

export const foreignUserConfigs = (env: Environment, paths: Paths): string[] => configsIn(userFolder(env, paths));

export const foreignProjectConfigs = (root: string): string[] => configsIn(join(root, ".opencode"));

export const foreignTokenFile = (env: Environment, paths: Paths): string =>
  join(userFolder(env, paths), "mcp-oauth.json");
