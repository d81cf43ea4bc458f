// Stores lines of an export. It only ever adds: what a home already has stays as it is.

import type { ImportJob } from "../../importers/importer.js";
import type { ScopeWrite } from "../../memory/ledger.js";
import { insertAlias, logThrough, promptsOf, restorePurgeMark } from "../../store/archive.js";
import { idsOf, rowsByUuid, uuidsOf } from "../../store/rows.js";
import { ensureScope } from "../../store/scopes.js";
import { insertPrompt, insertSession } from "../../store/sessions.js";
import { cursorPosition, setCursorPosition, sourcesBySourceId } from "../../store/sources.js";
import { byUuid, Intake } from "../entries/intake.js";
import { applyEntries } from "../entries/stream.js";
import type { ArchiveLine, EntryLine, Line } from "./format.js";

/** A line with where it was read. */
export type Placed<Each = Line> = Each & { place: string };

/** A source that was already here under another UUID gets the prompts too. */
async function restorePrompts({ db, scope }: ScopeWrite, lines: readonly EntryLine[]): Promise<void> {
  const prompted = lines.flatMap(({ entry, prompts }) => (prompts && "source_id" in entry ? { entry, prompts } : []));
  const sameUuid = byUuid(
    await rowsByUuid(
      db,
      "sources",
      prompted.map(({ entry }) => entry.uuid),
    ),
  );
  const others = prompted.flatMap(({ entry }) => (sameUuid.has(entry.uuid) ? [] : entry.source_id));
  const sameId = await sourcesBySourceId(db, scope.id, others);
  const present = new Set(uuidsOf(await promptsOf(db, idsOf([...sameUuid.values(), ...sameId]))));
  for (const { entry, prompts } of prompted) {
    const source =
      sameUuid.get(entry.uuid) ??
      sameId.find((row) => row.source_id === entry.source_id && row.content === entry.content);
    for (const prompt of prompts) {
      if (source && !present.has(prompt.uuid))
        present.add((await insertPrompt(db, { ...prompt, source_row: source.id })).uuid);
    }
  }
}

async function restoreEntries(write: ScopeWrite, lines: Placed<EntryLine>[], job: ImportJob): Promise<void> {
  const { report } = job;
  const places = new Map(lines.map(({ entry, place }) => [entry, place]));
  const intake = new Intake(write, [...places.keys()], "import", job.includePurged);
  await applyEntries(intake);
  await restorePrompts(write, lines);
  const { applied, leftOut, refused } = intake;
  const type = lines[0]?.entry.type;
  // The report counts rows, and a tombstone is none.
  if (type === "tombstone") return;
  for (const { entry, reason } of refused) report.problem(places.get(entry) as string, reason);
  if (type === "source" || type === "memory") report.added(write.scope.scope_id, applied);
  else report.imported += applied;
  report.leftOutAsPurged(leftOut);
  report.skipped += lines.length - applied - leftOut - refused.length;
}

/** Moves the cursor only if the same sources lead up to it here. Otherwise it would skip some that nothing has read. */
async function restoreCursor({ db, scope }: ScopeWrite, { name, uuid, sources }: ArchiveLine<"cursor">): Promise<void> {
  const [last] = await rowsByUuid(db, "sources", [uuid]);
  if (last?.scope_key !== scope.id || (await cursorPosition(db, scope.id, name)) >= last.position) return;
  if ((await logThrough(db, scope.id, last.position))?.sources === sources) {
    await setCursorPosition(db, scope.id, name, last.position);
  }
}

/** A session does not make its scope known, so it is not written through the scope. */
function restoreSessions(
  lines: ArchiveLine<"session">[],
  scopeId: string,
  { ledger, report }: ImportJob,
): Promise<void> {
  return ledger.store.write(async (db) => {
    const scope_id = (await ledger.find(db, scopeId, "admin"))?.scope_id ?? scopeId;
    for (const { uuid, session_id, directory, started_at, ended_at, summary } of lines) {
      const row = await insertSession(db, { uuid, session_id, scope_id, directory, started_at, ended_at, summary });
      report[row ? "imported" : "skipped"]++;
    }
  });
}

function restoreScope({ scope_id, created_at, aliases }: ArchiveLine<"scope">, { ledger }: ImportJob): Promise<void> {
  return ledger.store.write(async (db) => {
    await ensureScope(db, scope_id, created_at);
    const { scope } = await ledger.enter(db, scope_id, "admin");
    for (const alias of aliases) await insertAlias(db, alias, scope.id);
  });
}

/** Stores lines that have one type and one scope, in one transaction. */
export function restoreBatch(lines: [Placed, ...Placed[]], job: ImportJob): Promise<void> {
  const [first] = lines;
  if (first.type === "scope") return restoreScope(first, job);
  if (first.type === "session") return restoreSessions(lines as ArchiveLine<"session">[], first.scope_id, job);
  const restore = async (write: ScopeWrite): Promise<void> => {
    if (first.type === "entry") return restoreEntries(write, lines as Placed<EntryLine>[], job);
    for (const line of lines) {
      if (line.type === "cursor") await restoreCursor(write, line);
      if (line.type === "purge_mark") {
        await restorePurgeMark(write.db, {
          scope_key: write.scope.id,
          session: line.session,
          purged_at: line.purged_at,
        });
      }
    }
  };
  // A file may hold approved rules and aliases, which only an administrator could have made.
  return job.ledger.write(first.scope_id, restore, "admin");
}
