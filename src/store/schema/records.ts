import { AUTHOR_COLUMNS } from "./authors.js";
import { bigint, integer, ownedBy, table, text } from "./declare.js";

/** Handoffs and candidates have one shape: a head that moves by compare-and-swap over immutable revisions. */
export const RECORD_TABLES = {
  records: table(
    {
      uuid: text,
      scope_key: ownedBy("scopes"),
      /** `handoff`, `checkpoint`, `experience`, `skill` or `rule`. A checkpoint never leaves this machine. */
      kind: text,
      /** A handoff's line, or what makes two candidates the same. */
      name: text,
      /** Set when hooks made it from a session, whose purge then takes it too. */
      session_id: text,
      /** These four and `updated_at` are a copy of the elected revision. */
      revision: integer,
      revision_uuid: text,
      status: text,
      created_at: text,
      updated_at: text,
      /** As for a source. It is no part of any revision. */
      hidden_at: text.orNull(),
      /** These two, and a revision's `settles`, are as for memories. */
      rivals: text.orNull(),
      contested: integer.default(0),
      ...AUTHOR_COLUMNS,
      state: text,
    },
    [
      { on: ["uuid"], unique: true, perTenant: true },
      { on: ["scope_key", "kind", "status", "updated_at"] },
      { on: ["scope_key", "name"] },
      { on: ["scope_key"], only: ["contested", 1] },
    ],
  ),
  record_revisions: table(
    {
      uuid: text,
      record_row: ownedBy("records"),
      revision: integer,
      parent_uuid: text.orNull(),
      settles: text.orNull(),
      status: text,
      created_at: text,
      ...AUTHOR_COLUMNS,
      /** JSON. */
      state: text,
    },
    [{ on: ["uuid"], unique: true, perTenant: true }, { on: ["record_row", "revision"] }],
  ),
  /** One call to the extraction model, on the sources after `from_position` up to `to_position`. */
  extraction_calls: table(
    {
      scope_key: ownedBy("scopes"),
      from_position: bigint,
      to_position: bigint,
      tokens: integer,
      outcome: text.as<"started" | "stored" | "unreachable" | "failed" | "set_aside">(),
      created_at: text,
    },
    [{ on: ["scope_key", "from_position"] }, { on: ["created_at"], perTenant: true }],
  ),
};
