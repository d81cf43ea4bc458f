import { bigint, bytes, integer, ownedBy, table, text } from "./declare.js";

/** The search indexes. Everything here is derived from sources and memories, and is never synced or exported. */
export const SEARCH_TABLES = {
  /** One indexed version of an item. An edit makes a new entry, so what is derived from an entry never changes. */
  search_entries: table({ scope_key: ownedBy("scopes"), kind: text.as<"source" | "memory">(), row_id: bigint }, [
    { on: ["scope_key", "id"] },
    { on: ["row_id", "kind"], unique: true },
  ]),
  /** The inverted index of a run of a scope's entries. Only `removed` ever changes. */
  search_segments: table(
    {
      scope_key: ownedBy("scopes"),
      first_entry: bigint,
      last_entry: bigint,
      bytes: integer,
      /** JSON: the entries that were removed after the segment was written. */
      removed: text,
      /** The first term of each block. */
      directory: bytes,
      /** What ranking knows about each entry without reading it. */
      facts: bytes,
    },
    [{ on: ["scope_key", "first_entry"], unique: true }],
  ),
  search_blocks: table({ segment_id: ownedBy("search_segments"), number: integer, postings: bytes }, [
    { on: ["segment_id", "number"], unique: true },
  ]),
  search_vectors: table(
    { scope_key: ownedBy("scopes"), model: text, entry_id: ownedBy("search_entries"), vector: bytes },
    [{ on: ["scope_key", "model", "entry_id"], unique: true }, { on: ["entry_id"] }],
  ),
};
