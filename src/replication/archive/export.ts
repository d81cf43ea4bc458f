import { scopeLines, scopesToExport, type Written } from "../../memory/entries/export.js";
import type { Db, Ledger } from "../../memory/ledger.js";
import { requireKnownScope } from "../../memory/scopes.js";
import { END, HEADER } from "./format.js";

/** The whole export. It names no local id and no time of its own, so equal data gives equal lines. */
export async function* exportLines(ledger: Ledger, db: Db, scopeId?: string): AsyncGenerator<Written> {
  // An empty file for a mistyped scope would pass for a backup.
  if (scopeId !== undefined) await requireKnownScope(ledger, db, scopeId, "read");
  yield HEADER;
  for (const scope of await scopesToExport(ledger, db, scopeId)) yield* scopeLines(db, scope);
  yield END;
}

export async function* exportText(ledger: Ledger, db: Db, scopeId?: string): AsyncGenerator<string> {
  for await (const line of exportLines(ledger, db, scopeId)) yield `${JSON.stringify(line)}\n`;
}
