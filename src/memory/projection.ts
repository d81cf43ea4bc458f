import { type MemoryRow, recallableAfter, recallableAmong } from "../store/memories.js";
import { type SourceRow, sourcesAfter } from "../store/sources.js";
import type { Db } from "../store/store.js";
import type { ScopeWrite } from "./ledger.js";

/** Something that recall can return: a source, or the head of a memory that is neither retired nor superseded. */
export type Recallable = { kind: "source"; row: SourceRow } | { kind: "memory"; row: MemoryRow };

export interface RecallableRef {
  kind: Recallable["kind"];
  rowId: number;
}

/** An index over a scope's items. Each call is inside the transaction that changes them; a throw rolls it back. */
export interface Projection {
  /** Sources arrive in log order. An edited memory is removed and added again. */
  add(db: Db, scopeKey: number, items: readonly Recallable[]): Promise<void>;
  /**
   * Ignores items that it does not hold. With `erase`, nothing derived from these items' text, or from that of any
   * item removed earlier, may remain in the database afterwards; that may cost time in proportion to the scope.
   */
  remove(db: Db, scopeKey: number, items: readonly RecallableRef[], options: { erase: boolean }): Promise<void>;
  /** Hands all that it holds for one scope to another, as if that one had been given the items now. */
  move(db: Db, fromKey: number, intoKey: number): Promise<void>;
  /** Erases everything that it holds for the scope. */
  clear(db: Db, scopeKey: number): Promise<void>;
}

/** Brings the index in line with whether these memories can be recalled now. */
export async function reproject({ db, scope, projection }: ScopeWrite, memoryRows: readonly number[]): Promise<void> {
  if (memoryRows.length === 0) return;
  const ids = [...new Set(memoryRows)];
  await projection.remove(db, scope.id, refsOf("memory", ids), { erase: false });
  const items = (await recallableAmong(db, ids)).map((row) => ({ kind: "memory", row }) as const);
  if (items.length > 0) await projection.add(db, scope.id, items);
}

export const refsOf = (kind: Recallable["kind"], ids: readonly number[]): RecallableRef[] =>
  ids.map((rowId) => ({ kind, rowId }));

const PAGE = 2000;

/** The scope's sources in log order, a page at a time. */
export async function* sourcePages(db: Db, scopeKey: number): AsyncGenerator<Recallable[]> {
  for (let after = 0; ; ) {
    const rows = await sourcesAfter(db, scopeKey, after, PAGE);
    if (rows.length === 0) return;
    yield rows.map((row) => ({ kind: "source", row }));
    after = (rows.at(-1) as SourceRow).position;
  }
}

/** The scope's recallable memories, a page at a time. */
export async function* memoryPages(db: Db, scopeKey: number): AsyncGenerator<Recallable[]> {
  for (let after = 0; ; ) {
    const rows = await recallableAfter(db, scopeKey, after, PAGE);
    if (rows.length === 0) return;
    yield rows.map((row) => ({ kind: "memory", row }));
    after = (rows.at(-1) as MemoryRow).id;
  }
}
