import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { ImportJob } from "../../../importers/importer.js";
import { scopeOf } from "../../../importers/transcripts/scope.js";
import { type FollowedFile, followedFiles, markFollowed, mirrorFile } from "../../../memory/followed-files.js";
import type { Ledger } from "../../../memory/ledger.js";
import { USER_SCOPE } from "../../../scope/id.js";
import { CortexError, messageOf } from "../../../system/errors.js";
import { fileStamp, readUserFile } from "../../../system/files.js";
import { projectOfNotes } from "./find.js";

/** What to bring in. */
export interface Notes {
  /** A host's notes on projects. */
  files: string[];
  /** The user's own instruction files, which go to their own scope. */
  instructions: string[];
  keeper: string;
  /** The keeper's folder of projects, when all of it is imported: later projects' notes are then followed too. */
  projects?: string;
}

/** Brings the file's memories up to date. */
export async function readFollowed(
  ledger: Ledger,
  { path, scope_id, keeper }: Omit<FollowedFile, "stamp">,
  again?: boolean,
): Promise<{ parts: number; saved: number }> {
  const file = { path, scope_id, keeper, stamp: fileStamp(path) };
  const text = readUserFile(path);
  // A deleted note is withdrawn. A folder that is gone was moved, or was a copy made for the import.
  if (text === undefined && !existsSync(dirname(path))) {
    await markFollowed(ledger, file);
    return { parts: 0, saved: 0 };
  }
  const { partsOf } = await import("./parts.js");
  const parts = partsOf(text ?? "", path, keeper ? "notes" : "instructions");
  return { parts: parts.length, saved: await mirrorFile(ledger, file, parts, again) };
}

/** Imports these files and follows them from now on. Returns how many files of each format it read. */
export async function importNotes(
  { files, instructions, keeper, projects }: Notes,
  { ledger, report, scope, includePurged }: Pick<ImportJob, "ledger" | "report" | "scope" | "includePurged">,
): Promise<Record<string, number>> {
  const followed = (await followedFiles(ledger)).filter(({ scope_id }) => scope_id !== "");
  const scopes = new Map(followed.flatMap((file) => (file.keeper ? [[dirname(file.path), file.scope_id]] : [])));
  async function scopeOfNote(path: string): Promise<string> {
    const known = scope ?? scopes.get(dirname(path));
    if (known) return known;
    const directory = await projectOfNotes(dirname(path));
    if (!directory) throw new CortexError("not_found", "its project's folder is gone; import it with --scope");
    const found = await scopeOf(ledger, { directory });
    scopes.set(dirname(path), found);
    return found;
  }

  const formats: Record<string, number> = {};
  for (const path of [...files, ...instructions]) {
    const isNote = files.includes(path);
    try {
      const scope_id = isNote ? await scopeOfNote(path) : (scope ?? USER_SCOPE);
      const { parts, saved } = await readFollowed(
        ledger,
        { path, scope_id, keeper: isNote ? keeper : "" },
        includePurged,
      );
      report.added(scope_id, saved);
      report.leftOut(parts - saved, 0);
      const format = isNote ? "auto-memory" : "instructions";
      formats[format] = (formats[format] ?? 0) + 1;
    } catch (error) {
      report.problem(path, messageOf(error));
    }
  }
  const folders = new Set(files.map((path) => dirname(path)));
  for (const file of followed)
    if (folders.has(dirname(file.path)) && fileStamp(file.path) === "absent") await readFollowed(ledger, file);
  if (projects && !scope) await markFollowed(ledger, { path: projects, scope_id: "", keeper, stamp: "" });
  return formats;
}
