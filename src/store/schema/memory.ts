import { AUTHOR_COLUMNS } from "./authors.js";
import { bigint, integer, ownedBy, real, table, text } from "./declare.js";

export const MEMORY_TABLES = {
  scopes: table(
    {
      scope_id: text,
      /** Set on an alias: the scope that took over its data. */
      merged_into: bigint.orNull(),
      /** 0 after a purge of the whole scope, whose row stays for the change log. */
      known: integer,
      /** Position of the newest source. */
      last_position: bigint,
      created_at: text,
    },
    [{ on: ["scope_id"], unique: true, perTenant: true }],
  ),
  /** Which scopes a folder has resolved to, by the folder's own `local:` id. */
  scope_folders: table({ folder: text, scope_id: text }, [
    { on: ["folder", "scope_id"], unique: true, perTenant: true },
    { on: ["scope_id"], perTenant: true },
  ]),
  /** Pairs that look alike and that a person has called different projects, once in each direction. */
  distinct_scopes: table({ scope_id: text, other: text }, [
    { on: ["scope_id", "other"], unique: true, perTenant: true },
  ]),
  sources: table(
    {
      uuid: text,
      scope_key: ownedBy("scopes"),
      position: bigint,
      source_id: text,
      session_id: text.orNull(),
      author: text.orNull(),
      occurred_at: text,
      /** The git branch and commit that were checked out at that time, where known. */
      branch: text.orNull(),
      commit_id: text.orNull(),
      /** When "forget" hid it, on this machine only. Rows that were hidden together have the same time. */
      hidden_at: text.orNull(),
      ...AUTHOR_COLUMNS,
      /** JSON: the command or edit that this source records. Null for conversation. */
      action: text.orNull(),
      content: text,
    },
    [
      { on: ["uuid"], unique: true, perTenant: true },
      { on: ["scope_key", "source_id"], unique: true },
      { on: ["scope_key", "position"], unique: true },
      { on: ["scope_key", "session_id", "position"] },
      { on: ["scope_key", "occurred_at"] },
      // Counts a scope's actions without reading a row.
      { on: ["scope_key"], having: "action" },
      { on: ["scope_key", "hidden_at"], having: "hidden_at" },
    ],
  ),
  cursors: table({ scope_key: ownedBy("scopes"), name: text, position: bigint }, [
    { on: ["scope_key", "name"], unique: true },
  ]),
  /** A session names its scope as text, because opening one writes nothing to the scope. */
  sessions: table(
    {
      uuid: text,
      session_id: text,
      scope_id: text,
      directory: text,
      /** The name of the agent program, where known. */
      host: text.orNull(),
      started_at: text,
      ended_at: text.orNull(),
      summary: text.orNull(),
    },
    [
      { on: ["session_id", "scope_id"], unique: true, perTenant: true },
      { on: ["scope_id", "started_at"], perTenant: true },
    ],
  ),
  user_prompts: table(
    {
      uuid: text,
      source_row: ownedBy("sources"),
      session_id: text,
      content: text,
      created_at: text,
    },
    [{ on: ["source_row"] }],
  ),
  /** The head of each memory: a copy of the revision that `memory/heads.ts` elects. */
  memories: table(
    {
      uuid: text,
      scope_key: ownedBy("scopes"),
      revision: integer,
      revision_uuid: text,
      type: text,
      personal: integer,
      topic_key: text,
      confidence: real,
      origin: text,
      fingerprint: text,
      session_id: text,
      created_at: text,
      updated_at: text,
      retired_at: text.orNull(),
      /** As for a source. It is no part of any revision. */
      hidden_at: text.orNull(),
      /** JSON: the UUIDs of the other revisions that nothing has followed. */
      rivals: text.orNull(),
      /** 1 when a rival says something else, which is a conflict for a person to settle. */
      contested: integer.default(0),
      ...AUTHOR_COLUMNS,
      title: text,
      tags: text,
      citations: text,
      evidence: text,
      content: text,
    },
    [
      { on: ["uuid"], unique: true, perTenant: true },
      // With `retired_at`, counting a scope and skipping to a late page read no rows.
      { on: ["scope_key", "created_at", "id", "retired_at"] },
      { on: ["scope_key", "topic_key"] },
      { on: ["scope_key", "fingerprint"] },
      { on: ["scope_key", "type", "created_at"] },
      { on: ["scope_key"], only: ["contested", 1] },
    ],
  ),
  /** Revision numbers are not unique: replicas that edit at once each give the same parent a child. */
  memory_revisions: table(
    {
      uuid: text,
      memory_row: ownedBy("memories"),
      revision: integer,
      parent_uuid: text.orNull(),
      /** JSON: the UUIDs of the rivals that this revision follows besides its parent. */
      settles: text.orNull(),
      reason: text,
      created_at: text,
      ...AUTHOR_COLUMNS,
      /** The memory's whole state, as JSON. */
      state: text,
    },
    [{ on: ["uuid"], unique: true, perTenant: true }, { on: ["memory_row", "revision"] }],
  ),
  links: table(
    {
      uuid: text,
      scope_key: ownedBy("scopes"),
      from_row: ownedBy("memories"),
      to_row: ownedBy("memories"),
      type: text,
      weight: real,
      confidence: real,
      origin: text.orNull(),
      reasoning: text.orNull(),
      ...AUTHOR_COLUMNS,
      created_at: text,
    },
    [
      { on: ["uuid"], unique: true, perTenant: true },
      { on: ["from_row", "to_row", "type"], unique: true },
      { on: ["to_row"] },
      { on: ["scope_key"] },
    ],
  ),
  /** Says that a row changed, never what it holds, so a purge has nothing to erase here. */
  changes: table(
    {
      scope_key: ownedBy("scopes"),
      /** The name of a kind in `memory/kinds/`. */
      entity: text,
      uuid: text,
      /** A `purge` is also the row's tombstone, and is kept for ever. A memory that was made personal is withdrawn. */
      op: text.as<"put" | "purge" | "withdraw">(),
      /** The revision that was put, for the rows that have revisions. In a withdrawal, the memory's new UUID. */
      revision_uuid: text.orNull(),
      /** `received` came by sync, so it need not be sent back; `local` never leaves this database. */
      reach: text.as<"received" | "local">().orNull(),
      /** Random. Tells this change from the one that has its id in a database restored from a backup. */
      stamp: bigint,
    },
    [
      { on: ["scope_key", "id"] },
      { on: ["uuid"], perTenant: true, only: ["op", "purge"] },
      { on: ["scope_key", "revision_uuid"], only: ["op", "withdraw"] },
    ],
  ),
  /** The folders of this machine in which each scope has been used. Never synced or exported. */
  checkouts: table(
    {
      scope_id: text,
      root: text,
      /** 1 when the scope was named outright, which can be done in any folder. */
      explicit: integer,
    },
    [{ on: ["scope_id", "root"], unique: true, perTenant: true }],
  ),
  /** A session of `scope_id`, a plain folder's, worked in the repository whose scope is `visited`. */
  visits: table({ visited: text, scope_id: text, session_id: text, path: text }, [
    { on: ["visited", "scope_id", "session_id"], unique: true, perTenant: true },
  ]),
  /** The files that an import has read to their end, so that the next one can pass over those that have not changed. */
  imported_files: table(
    {
      /** A hash of the file's path and of the scope that it was sent to. */
      file: text,
      /** Changes with the file, and with anything else that would change the result of reading it. */
      stamp: text,
      /** Null for a file of no known format. */
      format: text.orNull(),
      /** How many rows it had. Null when reading it again would have more to report than that they are all there. */
      row_count: integer.orNull(),
      /** The numbers of the lines that were not JSON, separated by spaces. `row_count` leaves them out. */
      broken_lines: text.orNull(),
    },
    [{ on: ["file"], unique: true, perTenant: true }],
  ),
  /** The files of this machine that memories mirror. Never synced or exported. */
  followed_files: table(
    {
      path: text,
      scope_id: text,
      keeper: text,
      stamp: text,
      /** JSON: a hash of each part's text, by the topic key of its memory. */
      parts: text,
    },
    [{ on: ["path"], unique: true, perTenant: true }],
  ),
  /** An index of `memories.citations`: one row for each file that a memory's head cites. */
  cited_paths: table({ scope_key: ownedBy("scopes"), memory_row: ownedBy("memories"), path: text }, [
    { on: ["memory_row"] },
    { on: ["scope_key", "path", "id"] },
    { on: ["scope_key", "id"] },
  ]),
  /**
   * When a source, a session or a whole scope was last purged, so that an import does not bring it back from a
   * host's files.
   */
  purge_marks: table(
    {
      scope_key: ownedBy("scopes"),
      /** A hash of the session's id, or of a key from `memory/purged-texts.ts`; empty for the whole scope. */
      session: text,
      purged_at: text,
    },
    [
      { on: ["scope_key", "session"], unique: true },
      { on: ["session"], perTenant: true },
    ],
  ),
  /** Short hashes, by which an import knows a purged text under any name. Never synced or exported. */
  purged_texts: table({ scope_key: ownedBy("scopes"), digest: text }, [
    { on: ["digest", "scope_key"], unique: true, perTenant: true },
  ]),
  /** At most one row: retention has deleted sources from before this time, so an import leaves those out. */
  pruned: table({ older_than: text }),
  /** What purges have yet to do on this machine. `rewrite` makes the next wipe rewrite the whole file. */
  wipes: table({
    step: text.as<"copies" | "pages" | "rewrite" | "report">(),
    /** For a `report`: what was purged, and the counts as JSON. */
    target: text.orNull(),
    result: text.orNull(),
  }),
};
