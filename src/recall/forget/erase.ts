// Erasing every copy of a text.
import { erase } from "../../memory/erase.js";
import { locate, type Target } from "../../memory/ids.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { finderOf, type Kind } from "../../memory/kinds/kind.js";
import { MEMORIES } from "../../memory/kinds/memory.js";
import { SOURCES } from "../../memory/kinds/source.js";
import type { Ledger } from "../../memory/ledger.js";
import { purgeRow } from "../../memory/purge.js";
import { storeWaitingTurns } from "../../memory/waiting-turns.js";
import type { Copy, PurgedWithCopies } from "../../model/forget.js";
import { summariesIn } from "../../store/hiding.js";
import { idsOf, rowsById, type ScopedRow } from "../../store/rows.js";
import { aliasesOf, type ScopeRow } from "../../store/scopes.js";
import { updateSession } from "../../store/sessions.js";
import type { Db, Store } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { sentencesOf } from "../text/terms.js";
import { copiesOf, distinct, type Held, holding, toCopy } from "./copies.js";
import { literal, secretsIn, subjectIn } from "./subject.js";

/** Of a purged text, this many sentences are looked for elsewhere. A shorter one may be anybody's. */
const SENTENCES = { most: 5, shortest: 16, longest: 2000 };

/** A copy, with the kind that erases it. A summary is a column of its session, and has none. */
interface Erasable {
  copy: Copy;
  row: { id: number };
  kind?: Kind;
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
        copy: { handle: row.session_id, kind: "summary", time: row.started_at, text: oneLine(passage, 160) },
      });
  }
  return found;
}

/** Hidden and retired items are among them, and those of which only an earlier revision holds the text. */
export async function listCopies(ledger: Ledger, scopeIds: readonly string[], text: string): Promise<Copy[]> {
  await storeWaitingTurns(ledger);
  const read = (id: string) =>
    ledger.read(id, async (db, scope) => (scope ? erasableIn(ledger.store, db, scope, text) : []));
  return (await Promise.all(scopeIds.map(read))).flat().map(({ copy }) => copy);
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
        await erase<ScopedRow>(write, kind, rows);
      }
      for (const { kind, row } of chosen) if (!kind) await updateSession(db, row.id, { summary: null });
      erased.push(...chosen.map(({ copy }) => copy));
    });
  }
  if (erased.length > 0) await ledger.store.scrub();
  return erased;
}

/** Purges a source or a memory, and names the items that still hold one of its sentences or secrets. */
export async function purgeNamingCopies(
  ledger: Ledger,
  what: "source" | "memory",
  target: Target,
): Promise<PurgedWithCopies> {
  const kind: Kind = what === "source" ? SOURCES : MEMORIES;
  const { row } = await ledger.store.read((db) => locate(ledger, db, what, target, finderOf<ScopedRow>(kind)));
  const { content } = row as ScopedRow & { content: string };
  const purged = await purgeRow(kind, ledger, target);
  const sentences = sentencesOf(content).map((sentence) => sentence.trim().replace(/[.!?。！？]+$/, ""));
  const telling = sentences.filter(({ length }) => length >= SENTENCES.shortest || sentences.length === 1);
  // "Remember that X" is kept as a memory that says X.
  const parts = [
    ...sentences.flatMap(secretsIn),
    ...telling.map((each) => each.replace(/^\/?remember(?: that|:)? /i, "")),
  ];
  const found: Held[] = [];
  for (const part of [...new Set(parts)]
    .filter((each) => each && each.length <= SENTENCES.longest)
    .slice(0, SENTENCES.most))
    found.push(...(await ledger.store.read((db) => holding(db, row.scope_key, literal(part), true))));
  const copies = distinct(found).map((held) => toCopy(ledger.store, held).handle);
  return copies.length > 0 ? { ...purged, also_in: copies } : purged;
}
