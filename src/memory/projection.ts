import type { MemoryRow } from "../store/memories.js";
import type { SourceRow } from "../store/sources.js";
import type { Db } from "../store/store.js";

/** Something that recall can return: a source, or the head of a memory that is neither retired nor superseded. */
export type Item = { kind: "source"; row: SourceRow } | { kind: "memory"; row: MemoryRow };

export interface ItemRef {
  kind: Item["kind"];
  rowId: number;
}

/** An index over a scope's items. Each call is inside the transaction that changes them; a throw rolls it back. */
export interface Projection {
  /** Sources arrive in log order. An edited memory is removed and added again. */
  add(db: Db, scopeKey: number, items: readonly Item[]): Promise<void>;
  /**
   * Ignores items that it does not hold. With `erase`, nothing derived from these items' text, or from that of any
   * item removed earlier, may remain in the database afterwards; that may cost time in proportion to the scope.
   */
  remove(db: Db, scopeKey: number, items: readonly ItemRef[], options: { erase: boolean }): Promise<void>;
  /** Erases everything that it holds for the scope. */
  clear(db: Db, scopeKey: number): Promise<void>;
}
