import type { Generated } from "kysely";
import { type Ddl, ownedBy, required } from "../ddl.js";

/** The search indexes. Everything here is derived from sources and memories, and is never synced or exported. */
export interface SearchTables {
  /** One indexed version of an item. An edit makes a new entry, so what is derived from an entry never changes. */
  search_entries: { id: Generated<number>; scope_key: number; kind: "source" | "memory"; row_id: number };
  /** The inverted index of a run of a scope's entries. Only `removed` ever changes. */
  search_segments: {
    id: Generated<number>;
    scope_key: number;
    first_entry: number;
    last_entry: number;
    bytes: number;
    /** JSON: the entries that were removed after the segment was written. */
    removed: string;
    /** The first term of each block. */
    directory: Buffer;
    /** What ranking knows about each entry without reading it. */
    facts: Buffer;
  };
  search_blocks: { id: Generated<number>; segment_id: number; number: number; postings: Buffer };
  search_vectors: { id: Generated<number>; scope_key: number; model: string; entry_id: number; vector: Buffer };
}

export async function createSearchTables(ddl: Ddl): Promise<void> {
  await ddl.table("search_entries", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("kind", "text", required)
      .addColumn("row_id", "bigint", required),
  );
  await ddl.index("search_entries", ["scope_key", "id"]);
  await ddl.index("search_entries", ["row_id", "kind"], { unique: true });

  await ddl.table("search_segments", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("first_entry", "bigint", required)
      .addColumn("last_entry", "bigint", required)
      .addColumn("bytes", "integer", required)
      .addColumn("removed", "text", required)
      .addColumn("directory", ddl.bytes, required)
      .addColumn("facts", ddl.bytes, required),
  );
  await ddl.index("search_segments", ["scope_key", "first_entry"], { unique: true });

  await ddl.table("search_blocks", (table) =>
    table
      .addColumn("segment_id", "bigint", ownedBy("search_segments"))
      .addColumn("number", "integer", required)
      .addColumn("postings", ddl.bytes, required),
  );
  await ddl.index("search_blocks", ["segment_id", "number"], { unique: true });

  await ddl.table("search_vectors", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("model", "text", required)
      .addColumn("entry_id", "bigint", ownedBy("search_entries"))
      .addColumn("vector", ddl.bytes, required),
  );
  await ddl.index("search_vectors", ["scope_key", "model", "entry_id"], { unique: true });
  await ddl.index("search_vectors", ["entry_id"]);
}
