// Lets `cortex mcp list` see the servers that other processes have started: one small file for each.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../config/paths.js";
import { readJsonc, writePrivateFile } from "../system/files.js";
import { isAlive } from "../system/processes.js";

export interface RunningServer {
  id: string;
  /** Where it is declared; absent for a built-in. */
  file?: string;
  /** Absent for a remote server. */
  pid?: number;
}

const folderOf = (paths: Paths): string => join(paths.stateDir, "gateway", "running");

/** Writes the server's file, and returns a function that removes it. */
export function announce(paths: Paths, server: RunningServer): () => void {
  const file = join(folderOf(paths), `${process.pid}.${randomUUID()}.json`);
  writePrivateFile(file, JSON.stringify(server));
  return () => rmSync(file, { force: true });
}

/** Also removes the files that a killed process left behind. */
export function runningServers(paths: Paths): RunningServer[] {
  const folder = folderOf(paths);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.flatMap((name) => {
    if (!isAlive(Number.parseInt(name, 10))) rmSync(join(folder, name), { force: true });
    return (readJsonc(join(folder, name)) as RunningServer | undefined) ?? [];
  });
}
