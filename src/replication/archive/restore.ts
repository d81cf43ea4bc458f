// Stores lines of an export. It only ever adds: what a home already has stays as it is.

import type { ImportJob } from "../../importers/importer.js";
import type { ScopeWrite } from "../../memory/ledger.js";
import { storeLink, supersedes } from "../../memory/links.js";
import { replicateMemories, replicateRecords } from "../../memory/replicate.js";
import { storeSources } from "../../memory/sources.js";
import { insertAlias, livingAmong, logThrough, promptsOf, restorePurgeMark, withdrawnIn } from "../../store/archive.js";
import { tombstonesOf } from "../../store/changes.js";
import { renamedSourceId } from "../../store/merge.js";
import { ensureScope } from "../../store/scopes.js";
import { insertPrompt, insertSession } from "../../store/sessions.js";
import { cursorPosition, type NewSourceRow, setCursorPosition, sourcesBySourceId } from "../../store/sources.js";
import { rowsByUuid } from "../../store/sync-rows.js";
import type { Line } from "./format.js";

/** A line with where it was read. */
export type Placed<Type = string> = Line<Type> & { place: string };

/** Stores lines of one type, and returns how many were new. It reports those that it cannot store, through `refuse`. */
type Restore<Type> = (
  write: ScopeWrite,
  lines: Placed<Type>[],
  refuse: (line: Placed, message: string) => void,
) => Promise<number>;

const sources: Restore<"source"> = async (write, lines) => {
  const { db, scope } = write;
  const sameUuid = await rowsByUuid(
    db,
    "sources",
    lines.map(({ uuid }) => uuid),
  );
  const sameId = await sourcesBySourceId(
    db,
    scope.id,
    lines.map(({ source_id }) => source_id),
  );
  const byUuid = new Map<string, NewSourceRow>(sameUuid.map((row) => [row.uuid, row]));
  const byId = new Map<string, NewSourceRow>(sameId.map((row) => [row.source_id, row]));
  const fresh: NewSourceRow[] = [];
  for (const { uuid, source_id, session_id, author, occurred_at, content } of lines) {
    if (byUuid.has(uuid)) continue;
    const twin = byId.get(source_id);
    const row = {
      uuid,
      source_id: twin ? renamedSourceId(source_id, uuid) : source_id,
      session_id,
      author,
      occurred_at,
      content,
    };
    byUuid.set(uuid, twin?.content === content ? twin : row);
    if (twin?.content === content) continue;
    byId.set(row.source_id, row);
    fresh.push(row);
  }
  const rows = new Map(
    [...sameUuid, ...sameId, ...(await storeSources(write, fresh))].map((row) => [row.uuid, row.id]),
  );

  const prompts = lines.flatMap(({ uuid, prompts = [] }) =>
    prompts.map((prompt) => ({ ...prompt, source_row: rows.get(byUuid.get(uuid)?.uuid ?? uuid) as number })),
  );
  const present = new Set(
    (
      await promptsOf(
        db,
        prompts.map((prompt) => prompt.source_row),
      )
    ).map(({ uuid }) => uuid),
  );
  for (const prompt of prompts) {
    if (!present.has(prompt.uuid)) present.add((await insertPrompt(db, prompt)).uuid);
  }
  return fresh.length;
};

function revisionOf({ revision }: Line<"memory" | "handoff" | "candidate">) {
  const { uuid, number, parent_uuid, settles, created_at, state } = revision;
  const settled = settles.length > 0 ? JSON.stringify(settles) : null;
  return { uuid, revision: number, parent_uuid, settles: settled, created_at, state: JSON.stringify(state) };
}

/** Leaves out the revisions of rows that another scope holds here. */
async function ownRevisions<Each extends Placed<"memory" | "handoff" | "candidate">>(
  { db, scope }: ScopeWrite,
  table: "memories" | "records",
  lines: Each[],
  refuse: (line: Placed, message: string) => void,
): Promise<Each[]> {
  const rows = await rowsByUuid(
    db,
    table,
    lines.map(({ uuid }) => uuid),
  );
  const elsewhere = new Set(rows.flatMap((row) => (row.scope_key === scope.id ? [] : row.uuid)));
  for (const line of lines) if (elsewhere.has(line.uuid)) refuse(line, `another scope holds this ${line.type} here`);
  return lines.filter(({ uuid }) => !elsewhere.has(uuid));
}

const memories: Restore<"memory"> = async (write, lines, refuse) => {
  const revisions = (await ownRevisions(write, "memories", lines, refuse)).map((line) => {
    const { uuid, session_id, created_at } = line;
    return { ...revisionOf(line), reason: line.revision.reason, of: { uuid, session_id, created_at } };
  });
  return (await replicateMemories(write, revisions)).added;
};

const records: Restore<"handoff" | "candidate"> = async (write, lines, refuse) => {
  const revisions = (await ownRevisions(write, "records", lines, refuse)).map((line) => {
    const { uuid, kind, name, session_id, created_at } = line;
    return { ...revisionOf(line), status: line.revision.status, of: { uuid, kind, name, session_id, created_at } };
  });
  return (await replicateRecords(write, revisions)).added;
};

const links: Restore<"link"> = async (write, lines, refuse) => {
  const ends = await rowsByUuid(
    write.db,
    "memories",
    lines.flatMap(({ from, to }) => [from, to]),
  );
  const rows = new Map(ends.flatMap((row) => (row.scope_key === write.scope.id ? [[row.uuid, row.id]] : [])));
  const living = await livingAmong(write.db, lines);
  let added = 0;
  for (const line of lines.filter(({ uuid }) => !living.has(uuid))) {
    const { uuid, relation: type, weight, confidence, origin, reasoning, created_at } = line;
    const [from_row, to_row] = [rows.get(line.from), rows.get(line.to)];
    if (from_row === undefined || to_row === undefined) refuse(line, "one of its two memories is missing");
    else if (from_row === to_row || (type === "supersedes" && (await supersedes(write.db, to_row, from_row)))) {
      refuse(line, "it would lead from a memory back to itself");
    } else if (
      await storeLink(write, { uuid, from_row, to_row, type, weight, confidence, origin, reasoning, created_at })
    )
      added++;
  }
  return added;
};

/** Only where the log starts as the exported one did, or the cursor would skip sources that nothing has read. */
async function restoreCursor({ db, scope }: ScopeWrite, { name, uuid, sources }: Line<"cursor">): Promise<void> {
  const [last] = await rowsByUuid(db, "sources", [uuid]);
  if (last?.scope_key !== scope.id || (await cursorPosition(db, scope.id, name)) >= last.position) return;
  if ((await logThrough(db, scope.id, last.position))?.sources === sources) {
    await setCursorPosition(db, scope.id, name, last.position);
  }
}

/** They stay local: a file must not be able to purge a team's rows. */
async function restoreTombstones({ db, log }: ScopeWrite, lines: Line<"tombstone">[]): Promise<void> {
  const known = await livingAmong(db, lines);
  for (const { uuid } of await tombstonesOf(
    db,
    lines.map((line) => line.uuid),
  ))
    known.add(uuid);
  const fresh = lines.filter(({ uuid }) => !known.has(uuid));
  await log(fresh.map(({ entity, uuid }) => ({ entity, uuid, op: "purge", reach: "local" })));
}

const ROWS = { source: sources, memory: memories, link: links, handoff: records, candidate: records };

async function restoreRows(write: ScopeWrite, lines: Placed<keyof typeof ROWS>[], job: ImportJob): Promise<void> {
  const { report } = job;
  const namedBy = (line: Line<keyof typeof ROWS>): string[] =>
    line.type === "link" ? [line.uuid, line.from, line.to] : [line.uuid];
  const { type } = lines[0] as Placed<keyof typeof ROWS>;
  const gone = [
    ...(job.includePurged ? [] : await tombstonesOf(write.db, lines.flatMap(namedBy))),
    // Under its old UUID, a memory that has been made personal would be shared again.
    ...(type === "memory" || type === "link" ? await withdrawnIn(write.db, write.scope.id) : []),
  ];
  const living = await livingAmong(write.db, gone);
  const purged = new Set(gone.flatMap(({ uuid }) => (living.has(uuid) ? [] : uuid)));
  const wanted = lines.filter((line) => !namedBy(line).some((uuid) => purged.has(uuid)));
  let refused = 0;
  const added = await (ROWS[type] as Restore<string>)(write, wanted, ({ place }, message) => {
    refused++;
    report.problem(place, message);
  });
  if (type === "source" || type === "memory") report.added(write.scope.scope_id, added);
  else report.imported += added;
  report.leftOutAsPurged(lines.length - wanted.length);
  report.skipped += wanted.length - added - refused;
}

/** A session does not make its scope known, so it is not written through the scope. */
function restoreSessions(lines: Line<"session">[], scopeId: string, { ledger, report }: ImportJob): Promise<void> {
  return ledger.store.write(async (db) => {
    const scope_id = (await ledger.find(db, scopeId, "admin"))?.scope_id ?? scopeId;
    for (const { uuid, session_id, directory, started_at, ended_at, summary } of lines) {
      const row = await insertSession(db, { uuid, session_id, scope_id, directory, started_at, ended_at, summary });
      report[row ? "imported" : "skipped"]++;
    }
  });
}

function restoreScope({ scope_id, created_at, aliases }: Line<"scope">, { ledger }: ImportJob): Promise<void> {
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
  if (first.type === "session") return restoreSessions(lines as Line<"session">[], first.scope_id, job);
  const restore = async (write: ScopeWrite): Promise<void> => {
    if (first.type in ROWS) return restoreRows(write, lines as Placed<keyof typeof ROWS>[], job);
    if (first.type === "tombstone") return restoreTombstones(write, lines as Line<"tombstone">[]);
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
