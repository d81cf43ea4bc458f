// How each server's last run went, for `cortex mcp list` and doctor in other processes: one small file for each.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "../config/paths.js";
import { sha256 } from "../scope/id.js";
import { attempt, CortexError, messageOf } from "../system/errors.js";
import { readJsonc, writePrivateFile } from "../system/files.js";
import type { Server } from "./catalog.js";

export interface LastStart {
  at: string;
  /** Without secrets. Absent if it started and has not crashed. */
  failure?: string;
}

const fileOf = (paths: Paths, { name, file }: Server): string =>
  join(paths.stateDir, "gateway", "starts", `${sha256(JSON.stringify([name, file])).slice(0, 32)}.json`);
const entryOf = ({ definition }: Server): string => sha256(JSON.stringify(definition ?? null));

/** Without an `error`, notes that it started. A disk that takes no note is no reason to fail the call. */
export function noteStart(paths: Paths, server: Server, error?: unknown): void {
  const reason = error instanceof CortexError ? error.details.reason : undefined;
  const failure = error === undefined ? undefined : (reason ?? messageOf(error));
  const note = { entry: entryOf(server), at: new Date().toISOString(), failure };
  attempt(() => writePrivateFile(fileOf(paths, server), JSON.stringify(note)));
}

/** Nothing once the entry has been edited, since that may have been the cure. */
export function lastStart(paths: Paths, server: Server): LastStart | undefined {
  const note = attempt(() => readJsonc(fileOf(paths, server)));
  return note?.entry === entryOf(server) ? (note as unknown as LastStart) : undefined;
}

export function forgetStart(paths: Paths, server: Server): void {
  rmSync(fileOf(paths, server), { force: true });
}
