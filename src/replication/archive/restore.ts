// Stores lines of an export. It only ever adds: what a home already has stays as it is.

import type { ImportJob } from "../../importers/importer.js";
import { Intake } from "../../memory/entries/intake.js";
import { renewPurged } from "../../memory/entries/renew.js";
import {
  keepingHidden,
  purgedEntries,
  restoreCursor,
  restoreMark,
  restorePrompts,
  restoreScope,
  restoreSessions,
} from "../../memory/entries/restore.js";
import { applyEntries } from "../../memory/entries/stream.js";
import type { ScopeWrite } from "../../memory/ledger.js";
import type { ArchiveLine, EntryLine, Line } from "./format.js";

/** A line with where it was read and, if it is copied to another scope, the UUID that it had. */
export type Placed<Each = Line> = Each & { place: string; origin?: string };

async function restoreEntries(write: ScopeWrite, lines: Placed<EntryLine>[], job: ImportJob): Promise<void> {
  const { report } = job;
  const purged = job.includePurged ? new Set() : await purgedEntries(write, lines);
  const wanted = lines.filter(({ entry }) => !purged.has(entry.uuid));
  const places = new Map(wanted.map(({ entry, place }) => [entry, place]));
  const intake = new Intake(write, [...places.keys()], "import", job.includePurged);
  await keepingHidden(write, wanted, () => applyEntries(intake));
  await restorePrompts(write, wanted);
  const { applied, leftOut, refused } = intake;
  const type = lines[0]?.entry.type;
  // The report counts rows, and a tombstone is none.
  if (type === "tombstone") return;
  for (const { entry, reason } of refused) report.problem(places.get(entry) as string, reason);
  if (type === "source" || type === "memory") report.added(write.scope.scope_id, applied);
  else report.imported += applied;
  report.leftOut(lines.length - applied - refused.length, leftOut + lines.length - wanted.length);
}

/** Stores lines that have one type and one scope, in one transaction. */
export async function restoreBatch(lines: [Placed, ...Placed[]], job: ImportJob): Promise<void> {
  const [first] = lines;
  if (first.type === "scope") return restoreScope(job.ledger, first);
  if (first.type === "session") {
    const added = await restoreSessions(job, first.scope_id, lines as ArchiveLine<"session">[]);
    job.report.imported += added;
    job.report.skipped += lines.length - added;
    return;
  }
  const restore = async (write: ScopeWrite): Promise<void> => {
    if (first.type === "entry") {
      const given = lines as Placed<EntryLine>[];
      const entries = given.map(({ entry }) => entry);
      const renewed = job.includePurged ? await renewPurged(write, entries) : entries;
      return restoreEntries(
        write,
        given.map((line, index) => ({ ...line, entry: renewed[index] ?? line.entry })),
        job,
      );
    }
    for (const line of lines) {
      if (line.type === "cursor") await restoreCursor(write, line);
      if (line.type === "purge_mark") await restoreMark(write, line);
    }
  };
  // A file may hold approved rules and aliases, which only an administrator could have made.
  return job.ledger.write(first.scope_id, restore, "admin");
}
