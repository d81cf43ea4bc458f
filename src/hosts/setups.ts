import { realpathSync } from "node:fs";
import { loadConfig } from "../config/load.js";
import { ENTRY } from "../config/package.js";
import { resolvePaths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import type { Environment } from "../system/environment.js";
import { claudeCodeSetup } from "./claude-code/setup.js";
import { codexSetup } from "./codex/setup.js";
import type { HostSetup, SetupContext } from "./host.js";
import { openClawSetup } from "./openclaw/setup.js";
import { openCodeSetup } from "./opencode/setup.js";

export const HOST_SETUPS: readonly HostSetup[] = [claudeCodeSetup, codexSetup, openCodeSetup, openClawSetup];

export function setupContext(env: Environment, config: Config = loadConfig(env).config, todos = true): SetupContext {
  return { env, paths: resolvePaths(env), config, node: process.execPath, entry: realpathSync(ENTRY), todos };
}
