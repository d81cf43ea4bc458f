import type { Generated } from "kysely";
import { type Ddl, required } from "../ddl.js";

/** How far this machine has got with its team server. Never exported; without it, the next sync compares everything. */
export interface SyncTables {
  /** By the id that the server knows the scope by, which here may be an alias or hold nothing yet. */
  sync_scopes: {
    id: Generated<number>;
    scope_id: string;
    /** The server's mark of the last change that was received. */
    pulled: string | null;
    /** The newest mark that the server has given. A server that no longer has it has lost data. */
    witness: string | null;
    /** The last local change that the server has answered for. */
    pushed: number;
    /** Up to this local change, even what was received is sent: the server may not have it. */
    resend_through: number;
    /** Whether the two cursors cover sources: `was` once that has been turned off again. */
    sources: "on" | "off" | "was";
    /** The token's right in the scope, when it was last asked. */
    access: string | null;
  };
  /** A change that the server refused, or that this machine could not take from it. It holds no stored text. */
  sync_refusals: {
    id: Generated<number>;
    scope_id: string;
    /** The local change; null for one that came from the server. */
    change_id: number | null;
    entity: string;
    uuid: string;
    revision_uuid: string | null;
    reason: string;
  };
  /** At most one row: the last run, as JSON. */
  sync_runs: { id: Generated<number>; outcome: string };
}

export async function createSyncTables(ddl: Ddl): Promise<void> {
  await ddl.table("sync_scopes", (table) =>
    table
      .addColumn("scope_id", "text", required)
      .addColumn("pulled", "text")
      .addColumn("witness", "text")
      .addColumn("pushed", "bigint", required)
      .addColumn("resend_through", "bigint", required)
      .addColumn("sources", "text", required)
      .addColumn("access", "text"),
  );
  await ddl.index("sync_scopes", ["scope_id"], { unique: true, perTenant: true });

  await ddl.table("sync_refusals", (table) =>
    table
      .addColumn("scope_id", "text", required)
      .addColumn("change_id", "bigint")
      .addColumn("entity", "text", required)
      .addColumn("uuid", "text", required)
      .addColumn("revision_uuid", "text")
      .addColumn("reason", "text", required),
  );
  await ddl.index("sync_refusals", ["uuid"], { perTenant: true });

  await ddl.table("sync_runs", (table) => table.addColumn("outcome", "text", required));
}
