// Applies today's redaction to what was stored under an earlier one. Rows change in place, without a new revision,
// since a revision would keep the secret in the history.

import type { Ledger } from "../memory/ledger.js";
import { fingerprintOf } from "../memory/memory.js";
import { knownScopes } from "../store/scopes.js";
import { TEXT_COLUMNS, type TextRow, type TextTable, textRowsAfter, updateTexts } from "../store/stored-texts.js";
import { noteWipeDue } from "../store/wipes.js";
import { MASK, redact, secretsIn } from "../text/redact.js";
import { isPasswordLike } from "../text/secrets/values.js";
import { rebuild } from "./reindex.js";

export type Mask = (text: string) => string;

export interface StoredRow {
  table: TextTable;
  id: number;
}

/** Fields of JSON by which rows refer to each other or to files. */
const REFERENCE = /(?:^|_)(?:id|uuid|hash|path)s?$|^(?:evidence|cwd)$/;
const MAX_VALUES = 1000;

function maskJson(value: unknown, mask: Mask): unknown {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskJson(item, mask));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, REFERENCE.test(key) ? item : maskJson(item, mask)]),
  );
}

/** The columns that `mask` changes, with their new values. */
function changesOf(table: TextTable, row: TextRow, mask: Mask): Record<string, string> | undefined {
  const changes = Object.entries(TEXT_COLUMNS[table]).flatMap(([column, format]) => {
    const stored = row[column];
    if (typeof stored !== "string") return [];
    const value = format === "json" ? JSON.parse(stored) : stored;
    const [before, after] = [value, maskJson(value, mask)].map((each) =>
      format === "json" ? JSON.stringify(each) : each,
    );
    return before === after ? [] : [[column, after]];
  });
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** The rows that `mask` would change. It stops once `isEnough` says so, which is asked after each page. */
export async function rowsToMask({ store }: Ledger, mask: Mask, isEnough = (): boolean => false): Promise<StoredRow[]> {
  const found: StoredRow[] = [];
  for (const table of Object.keys(TEXT_COLUMNS) as TextTable[]) {
    for (let after = 0; !isEnough(); ) {
      const page = await store.read((db) => textRowsAfter(db, table, after));
      if (page.length === 0) break;
      for (const row of page) if (changesOf(table, row, mask)) found.push({ table, id: row.id });
      after = (page.at(-1) as TextRow).id;
    }
  }
  return found;
}

/** Redaction that also masks each stored secret where it was repeated with nothing to give it away. */
export async function maskWithRepeats(ledger: Ledger): Promise<Mask> {
  const values = new Set<string>();
  await rowsToMask(ledger, (text) => {
    for (const value of secretsIn(text)) if (values.size < MAX_VALUES && isPasswordLike(value)) values.add(value);
    return text;
  });
  if (values.size === 0) return redact;
  const longestFirst = [...values].sort((a, b) => b.length - a.length);
  const any = new RegExp(longestFirst.map((value) => value.replace(/\W/g, "\\$&")).join("|"), "g");
  return (text) => redact(redact(text).replace(any, MASK));
}

/** Masks the rows and rebuilds their scopes' indexes in one transaction, then wipes what the old text left on disk. */
export async function maskRows(ledger: Ledger, rows: readonly StoredRow[], mask: Mask): Promise<void> {
  await ledger.store.write(async (db) => {
    const indexed = new Set<number | undefined>();
    for (const { table, id } of rows) {
      // Read again, since another process may have changed or purged it.
      const [row] = await textRowsAfter(db, table, id - 1, 1);
      const changes = row?.id === id && changesOf(table, row, mask);
      if (!row || !changes) continue;
      if (table === "memories") changes.fingerprint = fingerprintOf({ ...row, ...changes } as never);
      await updateTexts(db, table, id, changes);
      if (table === "memories" || table === "sources") indexed.add(row.scope_key);
    }
    for (const scope of await knownScopes(db)) {
      if (indexed.has(scope.id))
        await rebuild(db, scope.id, (await ledger.enter(db, scope.scope_id, "admin")).projection);
    }
    await noteWipeDue(db);
  });
  await ledger.store.scrub();
}
