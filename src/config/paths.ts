import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "../system/environment.js";

/** Where one Cortex home keeps its files. With `CORTEX_HOME` set, the four folders are that one. */
export interface Paths {
  /** The user's home directory, where the hosts keep their settings. */
  userHome: string;
  /** `XDG_CONFIG_HOME`, under which OpenCode keeps its settings. */
  xdgConfig: string;
  configDir: string;
  dataDir: string;
  stateDir: string;
  cacheDir: string;
  configFile: string;
  database: string;
  token: string;
  trust: string;
  log: string;
  /** Says where the running runtime listens and how to recognise it. */
  runtimeFile: string;
}

export function resolvePaths(env: Environment): Paths {
  // On Windows only some shells set HOME, and hosts keep their settings in the profile whatever it says.
  const userHome = (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
  const xdg = (variable: string, fallback: string): string => env[variable] || join(userHome, fallback);
  const folder = (base: string): string => (env.CORTEX_HOME ? resolve(env.CORTEX_HOME) : join(base, "cortex"));
  const xdgConfig = xdg("XDG_CONFIG_HOME", ".config");
  const configDir = folder(xdgConfig);
  const dataDir = folder(xdg("XDG_DATA_HOME", ".local/share"));
  const stateDir = folder(xdg("XDG_STATE_HOME", ".local/state"));
  return {
    userHome,
    xdgConfig,
    configDir,
    dataDir,
    stateDir,
    cacheDir: folder(xdg("XDG_CACHE_HOME", ".cache")),
    configFile: join(configDir, "config.jsonc"),
    database: join(dataDir, "cortex.db"),
    token: join(dataDir, "token"),
    trust: join(dataDir, "trust.json"),
    log: join(stateDir, "logs", "cortex.log"),
    runtimeFile: join(stateDir, "runtime"),
  };
}

/** Where the whole of a tool's output is kept when the model gets only its ends. */
export const outputsFolder = ({ stateDir }: Paths): string => join(stateDir, "outputs");
