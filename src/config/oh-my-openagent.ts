// Cortex honours two files of oh-my-openagent on every host. That plugin keeps them in OpenCode's folders.
import { join } from "node:path";
import type { Environment } from "../system/environment.js";
import type { Paths } from "./paths.js";

const userFolder = (env: Environment, paths: Paths): string =>
  env.OPENCODE_CONFIG_DIR || join(paths.xdgConfig, "opencode");

const configsIn = (folder: string): string[] =>
  ["jsonc", "json"].map((type) => join(folder, `oh-my-openagent.${type}`));

export const foreignUserConfigs = (env: Environment, paths: Paths): string[] => configsIn(userFolder(env, paths));

export const foreignProjectConfigs = (root: string): string[] => configsIn(join(root, ".opencode"));

export const foreignTokenFile = (env: Environment, paths: Paths): string =>
  join(userFolder(env, paths), "mcp-oauth.json");
