import type { Author } from "../../model/author.js";
import { setAuthor } from "../../store/authors.js";
import type { Db } from "../../store/store.js";
import { authorColumns } from "../authors.js";
import { KINDS } from "../kinds/registry.js";
import type { Entry } from "./schema.js";

/** Gives what these entries name, which is stored already, the author that the server recorded. */
export async function setAuthors(db: Db, authors: ReadonlyMap<Entry, Author | undefined>): Promise<void> {
  const groups = new Map<string, Entry[]>();
  for (const [entry, author] of authors) {
    const key = JSON.stringify([entry.type, author]);
    if (!groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  for (const entries of groups.values()) {
    const first = entries[0] as Entry;
    const kind = KINDS.find(({ name }) => name === first.type);
    const items = entries.map((entry) => ({
      uuid: entry.uuid,
      revision_uuid: "revision" in entry ? entry.revision.uuid : undefined,
    }));
    if (kind) await setAuthor(db, kind.table, items, authorColumns(authors.get(first)));
  }
}
