import type { Authored } from "../../store/authors.js";
import { changed } from "../../store/changes.js";
import { insertLink, type LinkRow } from "../../store/links.js";
import type { MemoryRow } from "../../store/memories.js";
import { idsOf, rowsById } from "../../store/rows.js";
import type { Db } from "../../store/store.js";
import { authorColumns, authorOf } from "../authors.js";
import type { ScopeWrite } from "../ledger.js";
import { reproject } from "../projection.js";
import type { Kind } from "./kind.js";

/** A `supersedes` link hides its target from recall, so making or erasing one changes the index. */
const reindexTargets = (write: ScopeWrite, rows: readonly LinkRow[]): Promise<void> =>
  reproject(
    write,
    rows.flatMap((row) => (row.type === "supersedes" ? row.to_row : [])),
  );

/** The memories at either end of these links, by their ids. */
export async function endsOf(db: Db, links: readonly LinkRow[]): Promise<Map<number, MemoryRow>> {
  const ids = links.flatMap((link) => [link.from_row, link.to_row]);
  return new Map((await rowsById(db, "memories", ids)).map((row) => [row.id, row]));
}

/** Stores a link between two memories of the scope; `undefined` when it is already there. */
export async function storeLink(
  write: ScopeWrite,
  link: Omit<LinkRow, "id" | "scope_key" | keyof Authored> & Authored,
): Promise<LinkRow | undefined> {
  const row = await insertLink(write.db, { ...authorColumns(authorOf(write)), ...link, scope_key: write.scope.id });
  if (!row) return undefined;
  await write.log(changed("link", "put", [row]));
  await reindexTargets(write, [row]);
  return row;
}

/** A relation between two memories. A link is never edited. */
export const LINKS: Kind<LinkRow> = {
  name: "link",
  table: "links",
  holdsText: false,
  erased: reindexTargets,
  async withheld(db, rows) {
    const ends = await endsOf(db, rows);
    const atPersonal = rows.filter(
      ({ from_row, to_row }) => ends.get(from_row)?.personal || ends.get(to_row)?.personal,
    );
    return (rowId) => idsOf(atPersonal).includes(rowId);
  },
};
