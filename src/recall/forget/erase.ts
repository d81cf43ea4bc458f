// Erasing every copy of a text.

import { owesWipe } from "../../memory/erase.js";
import type { Target } from "../../memory/ids.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { finderOf, type Kind } from "../../memory/kinds/kind.js";
import { MEMORIES } from "../../memory/kinds/memory.js";
import { SOURCES } from "../../memory/kinds/source.js";
import type { Ledger } from "../../memory/ledger.js";
import { purgeRow } from "../../memory/purge.js";
import { rememberPurged, summaryDigest } from "../../memory/purged-texts.js";
import { remove, verdictOn } from "../../memory/team/purge.js";
import { standingOf } from "../../memory/team/standing.js";
import { storeWaitingTurns } from "../../memory/waiting-turns.js";
import { wipe } from "../../memory/wipe.js";
import type { Copy, PurgedWithCopies } from "../../model/forget.js";
import { summariesIn } from "../../store/hiding.js";
import { idsOf, rowsById, type ScopedRow } from "../../store/rows.js";
import { aliasesOf, type ScopeRow } from "../../store/scopes.js";
import { updateSession } from "../../store/sessions.js";
import type { Db, Store } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { alsoHolding } from "./also-in.js";
import { copiesOf, type Held, toCopy } from "./copies.js";
import { subjectIn } from "./subject.js";

/** A copy, with the kind that erases it. A summary is a column of its session, and has none. */
interface Erasable {
  copy: Copy;
  row: { id: number };
  kind?: Kind;
  summary?: string | null;
}

function kindOf({ table }: Held, { kind }: Copy): Kind {
  return table === "sources" ? SOURCES : table === "memories" ? MEMORIES : kind === "handoff" ? HANDOFFS : CANDIDATES;
}

async function erasableIn(store: Store, db: Db, scope: ScopeRow, text: string): Promise<Erasable[]> {
  const subject = subjectIn(text);
  const found: Erasable[] = (await copiesOf(db, scope.id, subject, true)).map((held) => {
    const copy = toCopy(store, held);
    return { copy, row: held.row, kind: kindOf(held, copy) };
  });
  for (const row of await summariesIn(db, [scope.scope_id, ...(await aliasesOf(db, scope.id))])) {
    const passage = subject.find(row.summary ?? "");
    if (passage)
      found.push({
        row,
        summary: row.summary,
        copy: { handle: row.session_id, kind: "summary", time: row.started_at, text: oneLine(passage, 160) },
      });
  }
  return found;
}

/** Hidden and retired items are among them, and those of which only an earlier revision holds the text. */
export async function listCopies(ledger: Ledger, scopeIds: readonly string[], text: string): Promise<Copy[]> {
  await storeWaitingTurns(ledger);
  const read = (id: string) =>
    ledger.read(id, async (db, scope) => {
      if (!scope) return [];
      const caller = { db, scope, access: ledger.access, writer: ledger.writer };
      const standing = await standingOf(caller);
      const found = await erasableIn(ledger.store, db, scope, text);
      for (const { copy, kind, row } of found)
        if (kind && (await verdictOn(caller, standing, kind, row as ScopedRow)).op === "keep") copy.locked = true;
      return found.map(({ copy }) => copy);
    });
  return (await Promise.all(scopeIds.map(read))).flat();
}

/** Erases the copies of `text` that have one of the `handles` which the person was shown, and never a rule. */
export async function eraseCopies(
  ledger: Ledger,
  scopeIds: readonly string[],
  text: string,
  handles: readonly string[],
): Promise<Copy[]> {
  const shown = new Set(handles);
  const erased: Copy[] = [];
  for (const scopeId of scopeIds) {
    if (!(await ledger.read(scopeId, async (_db, scope) => scope))) continue;
    await ledger.write(scopeId, async (write) => {
      const { db, store, scope } = write;
      const chosen = (await erasableIn(store, db, scope, text)).filter(
        ({ copy }) => copy.kind !== "rule" && shown.has(copy.handle),
      );
      for (const kind of [MEMORIES, HANDOFFS, CANDIDATES, SOURCES] as Kind[]) {
        // Erasing one row can take another with it.
        const rows = await rowsById(
          db,
          kind.table,
          idsOf(chosen.flatMap((each) => (each.kind === kind ? each.row : []))),
        );
        await remove<ScopedRow>(write, kind, rows);
        const left = new Set(idsOf(await rowsById(db, kind.table, idsOf(rows))));
        for (const each of chosen) if (each.kind === kind && left.has(each.row.id)) each.copy.spared = true;
      }
      for (const { row, summary } of chosen) {
        if (!summary) continue;
        await updateSession(db, row.id, { summary: null });
        await rememberPurged(write, [summaryDigest(summary)]);
        await owesWipe(write);
      }
      erased.push(...chosen.map(({ copy }) => copy));
    });
  }
  if (erased.length > 0) await wipe(ledger);
  return erased;
}

/** Purges a source or a memory. Names the items that still hold one of its sentences or secrets. */
export async function purgeNamingCopies(
  ledger: Ledger,
  what: "source" | "memory",
  target: Target,
): Promise<PurgedWithCopies> {
  const kind: Kind = what === "source" ? SOURCES : MEMORIES;
  // A row that is gone may be that of a purge which has yet to be finished.
  const row = await ledger.store.read((db) => finderOf<ScopedRow>(kind)(db, target.id));
  const purged = await purgeRow(kind, ledger, target);
  if (!row) return purged;
  const { content } = row as ScopedRow & { content: string };
  const found = await ledger.store.read((db) => alsoHolding(db, row.scope_key, content));
  const copies = found.map((held) => toCopy(ledger.store, held).handle);
  return copies.length > 0 ? { ...purged, also_in: copies } : purged;
}
