import { realpathSync } from "node:fs";
import { loadConfig } from "../../config/load.js";
import { ENTRY } from "../../config/package.js";
import { type Paths, resolvePaths } from "../../config/paths.js";
import type { Config } from "../../config/schema.js";
import type { Environment } from "../../system/environment.js";

export interface SetupContext {
  env: Environment;
  paths: Paths;
  config: Config;
  /** Real paths of Node and of the file that it runs as `cortex`. */
  node: string;
  entry: string;
  platform: NodeJS.Platform;
  /** `false` with `--no-todos`: the host's todo tools stay as they are. */
  todos: boolean;
}

export function setupContext(env: Environment, config: Config = loadConfig(env).config, todos = true): SetupContext {
  const { execPath: node, platform } = process;
  return { env, paths: resolvePaths(env), config, node, entry: realpathSync(ENTRY), platform, todos };
}
