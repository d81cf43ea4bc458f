import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";

/** Where a program keeps its past on this machine. */
export interface History {
  program: string;
  paths: string[];
}

/** The hosts come first, so that their repositories are known when the other tools' projects are matched. */
export function findHistory(env: Environment): History[] {
  const { userHome } = resolvePaths(env);
  const below = (given: string | undefined, folder: string, ...names: string[]): string[] =>
    names.map((name) => resolve(given || join(userHome, folder), name)).filter(existsSync);
  const places = {
    "Claude Code": below(env.CLAUDE_CONFIG_DIR, ".claude", "projects"),
    Codex: below(env.CODEX_HOME, ".codex", "sessions", "archived_sessions"),
    OpenCode: below(env.XDG_DATA_HOME, ".local/share", "opencode/opencode.db", "opencode/storage/session"),
    Engram: below(env.ENGRAM_DATA_DIR, ".engram", "engram.db"),
    "the Go Cortex": below(undefined, ".cortex", "cortex.db"),
    "claude-mem": below(env.CLAUDE_MEM_DATA_DIR, ".claude-mem", "claude-mem.db"),
  };
  return Object.entries(places).flatMap(([program, paths]) => (paths.length > 0 ? { program, paths } : []));
}
