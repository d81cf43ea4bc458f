import type { Generated } from "kysely";
import { type Ddl, ownedBy, required } from "../ddl.js";

// Times are ISO 8601 text in UTC, flags are 0 or 1 and lists are JSON text: the same on both back ends.
// `scope_key` is the `id` of a row of `scopes`.

export interface MemoryTables {
  scopes: {
    id: Generated<number>;
    scope_id: string;
    /** Set on an alias: the scope that took over its data. */
    merged_into: number | null;
    /** 0 after a purge of the whole scope, whose row stays for the change log. */
    known: number;
    /** Position of the newest source. */
    last_position: number;
    created_at: string;
  };
  /** Which scopes a folder has resolved to, by the folder's own `local:` id. */
  scope_folders: { id: Generated<number>; folder: string; scope_id: string };
  sources: {
    id: Generated<number>;
    uuid: string;
    scope_key: number;
    position: number;
    source_id: string;
    content: string;
    session_id: string | null;
    author: string | null;
    occurred_at: string;
  };
  cursors: { id: Generated<number>; scope_key: number; name: string; position: number };
  /** A session names its scope as text, because opening one writes nothing to the scope. */
  sessions: {
    id: Generated<number>;
    uuid: string;
    session_id: string;
    scope_id: string;
    directory: string;
    started_at: string;
    ended_at: string | null;
    summary: string | null;
  };
  user_prompts: {
    id: Generated<number>;
    uuid: string;
    source_row: number;
    session_id: string;
    content: string;
    created_at: string;
  };
  /** The head of each memory: a copy of the revision that `memory/heads.ts` elects. */
  memories: {
    id: Generated<number>;
    uuid: string;
    scope_key: number;
    revision: number;
    revision_uuid: string;
    title: string;
    content: string;
    type: string;
    personal: number;
    topic_key: string;
    confidence: number;
    origin: string;
    tags: string;
    citations: string;
    evidence: string;
    fingerprint: string;
    session_id: string;
    created_at: string;
    updated_at: string;
    retired_at: string | null;
    /** JSON: the UUIDs of the other revisions that nothing has followed. */
    rivals: string | null;
    /** 1 when a rival says something else, which is a conflict for a person to settle. */
    contested: Generated<number>;
  };
  /** Revision numbers are not unique: replicas that edit at once each give the same parent a child. */
  memory_revisions: {
    id: Generated<number>;
    uuid: string;
    memory_row: number;
    revision: number;
    parent_uuid: string | null;
    /** JSON: the UUIDs of the rivals that this revision follows besides its parent. */
    settles: string | null;
    reason: string;
    /** The memory's whole state, as JSON. */
    state: string;
    created_at: string;
  };
  links: {
    id: Generated<number>;
    uuid: string;
    scope_key: number;
    from_row: number;
    to_row: number;
    type: string;
    weight: number;
    confidence: number;
    origin: string | null;
    reasoning: string | null;
    created_at: string;
  };
  /** Says that a row changed, never what it holds, so a purge has nothing to erase here. */
  changes: {
    id: Generated<number>;
    scope_key: number;
    entity: "source" | "memory" | "link" | "handoff" | "candidate";
    uuid: string;
    /** A `purge` is also the row's tombstone, and is kept for ever. A memory that was made personal is withdrawn. */
    op: "put" | "purge" | "withdraw";
    /** The revision that was put, for the rows that have revisions. */
    revision_uuid: string | null;
    /** `received` came by sync, so it need not be sent back; `local` never leaves this database. */
    reach: "received" | "local" | null;
    /** Random. Tells this change from the one that has its id in a database restored from a backup. */
    stamp: number;
  };
}

export async function createMemoryTables(ddl: Ddl): Promise<void> {
  await ddl.table("scopes", (table) =>
    table
      .addColumn("scope_id", "text", required)
      .addColumn("merged_into", "bigint")
      .addColumn("known", "integer", required)
      .addColumn("last_position", "bigint", required)
      .addColumn("created_at", "text", required),
  );
  await ddl.index("scopes", ["scope_id"], { unique: true, perTenant: true });

  await ddl.table("scope_folders", (table) =>
    table.addColumn("folder", "text", required).addColumn("scope_id", "text", required),
  );
  await ddl.index("scope_folders", ["folder", "scope_id"], { unique: true, perTenant: true });
  await ddl.index("scope_folders", ["scope_id"], { perTenant: true });

  await ddl.table("sources", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("position", "bigint", required)
      .addColumn("source_id", "text", required)
      .addColumn("session_id", "text")
      .addColumn("author", "text")
      .addColumn("occurred_at", "text", required)
      .addColumn("content", "text", required),
  );
  await ddl.index("sources", ["uuid"], { unique: true, perTenant: true });
  await ddl.index("sources", ["scope_key", "source_id"], { unique: true });
  await ddl.index("sources", ["scope_key", "position"], { unique: true });
  await ddl.index("sources", ["scope_key", "session_id", "position"]);
  await ddl.index("sources", ["scope_key", "occurred_at"]);

  await ddl.table("cursors", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("name", "text", required)
      .addColumn("position", "bigint", required),
  );
  await ddl.index("cursors", ["scope_key", "name"], { unique: true });

  await ddl.table("sessions", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("session_id", "text", required)
      .addColumn("scope_id", "text", required)
      .addColumn("directory", "text", required)
      .addColumn("started_at", "text", required)
      .addColumn("ended_at", "text")
      .addColumn("summary", "text"),
  );
  await ddl.index("sessions", ["session_id", "scope_id"], { unique: true, perTenant: true });
  await ddl.index("sessions", ["scope_id", "started_at"], { perTenant: true });

  await ddl.table("user_prompts", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("source_row", "bigint", ownedBy("sources"))
      .addColumn("session_id", "text", required)
      .addColumn("content", "text", required)
      .addColumn("created_at", "text", required),
  );
  await ddl.index("user_prompts", ["source_row"]);

  await ddl.table("memories", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("revision", "integer", required)
      .addColumn("revision_uuid", "text", required)
      .addColumn("type", "text", required)
      .addColumn("personal", "integer", required)
      .addColumn("topic_key", "text", required)
      .addColumn("confidence", "double precision", required)
      .addColumn("origin", "text", required)
      .addColumn("fingerprint", "text", required)
      .addColumn("session_id", "text", required)
      .addColumn("created_at", "text", required)
      .addColumn("updated_at", "text", required)
      .addColumn("retired_at", "text")
      .addColumn("rivals", "text")
      .addColumn("contested", "integer", (column) => required(column).defaultTo(0))
      .addColumn("title", "text", required)
      .addColumn("tags", "text", required)
      .addColumn("citations", "text", required)
      .addColumn("evidence", "text", required)
      .addColumn("content", "text", required),
  );
  await ddl.index("memories", ["uuid"], { unique: true, perTenant: true });
  // With `retired_at`, counting a scope and skipping to a late page read no rows.
  await ddl.index("memories", ["scope_key", "created_at", "id", "retired_at"]);
  await ddl.index("memories", ["scope_key", "topic_key"]);
  await ddl.index("memories", ["scope_key", "fingerprint"]);
  await ddl.index("memories", ["scope_key", "type", "created_at"]);
  await ddl.index("memories", ["scope_key"], { only: ["contested", 1] });

  await ddl.table("memory_revisions", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("memory_row", "bigint", ownedBy("memories"))
      .addColumn("revision", "integer", required)
      .addColumn("parent_uuid", "text")
      .addColumn("settles", "text")
      .addColumn("reason", "text", required)
      .addColumn("created_at", "text", required)
      .addColumn("state", "text", required),
  );
  await ddl.index("memory_revisions", ["uuid"], { unique: true, perTenant: true });
  await ddl.index("memory_revisions", ["memory_row", "revision"]);

  await ddl.table("links", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("from_row", "bigint", ownedBy("memories"))
      .addColumn("to_row", "bigint", ownedBy("memories"))
      .addColumn("type", "text", required)
      .addColumn("weight", "double precision", required)
      .addColumn("confidence", "double precision", required)
      .addColumn("origin", "text")
      .addColumn("reasoning", "text")
      .addColumn("created_at", "text", required),
  );
  await ddl.index("links", ["uuid"], { unique: true, perTenant: true });
  await ddl.index("links", ["from_row", "to_row", "type"], { unique: true });
  await ddl.index("links", ["to_row"]);
  await ddl.index("links", ["scope_key"]);

  await ddl.table("changes", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("entity", "text", required)
      .addColumn("uuid", "text", required)
      .addColumn("op", "text", required)
      .addColumn("revision_uuid", "text")
      .addColumn("reach", "text")
      .addColumn("stamp", "bigint", required),
  );
  await ddl.index("changes", ["scope_key", "id"]);
  await ddl.index("changes", ["uuid"], { perTenant: true, only: ["op", "purge"] });
}
