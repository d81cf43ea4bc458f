// What was not captured of a session, so that a later import of the host's transcript leaves it out too.
// Each note is an empty file, because a plugin must be able to leave one without the runtime or the database.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "./paths.js";

export const CAPTURED = ["prompts", "replies", "actions"] as const;
export type Captured = (typeof CAPTURED)[number];

const folderOf = (paths: Paths): string => join(paths.stateDir, "withheld");
const noteOf = (paths: Paths, sessionId: string, kind: Captured | "all"): string =>
  join(folderOf(paths), `${sessionId.replace(/[^\w-]/g, "_").slice(0, 200)}.${kind}`);

export function noteWithheld(paths: Paths, sessionId: string, kind: Captured | "all"): void {
  const note = noteOf(paths, sessionId, kind);
  if (existsSync(note)) return;
  mkdirSync(folderOf(paths), { recursive: true, mode: 0o700 });
  writeFileSync(note, "", { mode: 0o600 });
}

export const wasWithheld = (paths: Paths, sessionId: string, kind: Captured): boolean =>
  existsSync(noteOf(paths, sessionId, kind)) || existsSync(noteOf(paths, sessionId, "all"));
