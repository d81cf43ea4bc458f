import type { Generated } from "kysely";
import { type Ddl, ownedBy, required } from "../ddl.js";

/** Handoffs and candidates have one shape: a head that moves by compare-and-swap over immutable revisions. */
export interface RecordTables {
  records: {
    id: Generated<number>;
    uuid: string;
    scope_key: number;
    /** `handoff`, `checkpoint`, `experience`, `skill` or `rule`. A checkpoint never leaves this machine. */
    kind: string;
    /** A handoff's line, or what makes two candidates the same. */
    name: string;
    /** Set when hooks made it from a session, whose purge then takes it too. */
    session_id: string;
    /** These four and `updated_at` are a copy of the elected revision. */
    revision: number;
    revision_uuid: string;
    status: string;
    state: string;
    created_at: string;
    updated_at: string;
    /** These two, and a revision's `settles`, are as for memories. */
    rivals: string | null;
    contested: Generated<number>;
  };
  record_revisions: {
    id: Generated<number>;
    uuid: string;
    record_row: number;
    revision: number;
    parent_uuid: string | null;
    settles: string | null;
    status: string;
    /** JSON. */
    state: string;
    created_at: string;
  };
  /** One call to the extraction model, on the sources after `from_position` up to `to_position`. */
  extraction_calls: {
    id: Generated<number>;
    scope_key: number;
    from_position: number;
    to_position: number;
    tokens: number;
    outcome: "started" | "stored" | "unreachable" | "failed" | "set_aside";
    created_at: string;
  };
}

export async function createRecordTables(ddl: Ddl): Promise<void> {
  await ddl.table("records", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("kind", "text", required)
      .addColumn("name", "text", required)
      .addColumn("session_id", "text", required)
      .addColumn("revision", "integer", required)
      .addColumn("revision_uuid", "text", required)
      .addColumn("status", "text", required)
      .addColumn("created_at", "text", required)
      .addColumn("updated_at", "text", required)
      .addColumn("rivals", "text")
      .addColumn("contested", "integer", (column) => required(column).defaultTo(0))
      .addColumn("state", "text", required),
  );
  await ddl.index("records", ["uuid"], { unique: true, perTenant: true });
  await ddl.index("records", ["scope_key", "kind", "status", "updated_at"]);
  await ddl.index("records", ["scope_key", "name"]);
  await ddl.index("records", ["scope_key"], { only: ["contested", 1] });

  await ddl.table("record_revisions", (table) =>
    table
      .addColumn("uuid", "text", required)
      .addColumn("record_row", "bigint", ownedBy("records"))
      .addColumn("revision", "integer", required)
      .addColumn("parent_uuid", "text")
      .addColumn("settles", "text")
      .addColumn("status", "text", required)
      .addColumn("created_at", "text", required)
      .addColumn("state", "text", required),
  );
  await ddl.index("record_revisions", ["uuid"], { unique: true, perTenant: true });
  await ddl.index("record_revisions", ["record_row", "revision"]);

  await ddl.table("extraction_calls", (table) =>
    table
      .addColumn("scope_key", "bigint", ownedBy("scopes"))
      .addColumn("from_position", "bigint", required)
      .addColumn("to_position", "bigint", required)
      .addColumn("tokens", "integer", required)
      .addColumn("outcome", "text", required)
      .addColumn("created_at", "text", required),
  );
  await ddl.index("extraction_calls", ["scope_key", "from_position"]);
  await ddl.index("extraction_calls", ["created_at"], { perTenant: true });
}
