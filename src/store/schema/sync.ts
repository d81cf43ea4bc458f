import { bigint, table, text } from "./declare.js";

/** How far this machine has got with its team server. Never exported; without it, the next sync compares everything. */
export const SYNC_TABLES = {
  /** By the id that the server knows the scope by, which here may be an alias or hold nothing yet. */
  sync_scopes: table(
    {
      scope_id: text,
      /** The server's mark of the last change that was received. */
      pulled: text.orNull(),
      /** The newest mark that the server has given. A server that no longer has it has lost data. */
      newest: text.orNull(),
      /** The last local change that the server has answered for. */
      pushed: bigint,
      /** Up to this local change, even what was received is sent: the server may not have it. */
      resend_through: bigint,
      /** Whether the two cursors cover sources: `was` once that has been turned off again. */
      sources: text.as<"on" | "off" | "was">(),
      /** The token's right in the scope, when it was last asked. */
      access: text.orNull(),
      /** The id and the name of that token. */
      writer_id: text.orNull(),
      written_by: text.orNull(),
    },
    [{ on: ["scope_id"], unique: true, perTenant: true }],
  ),
  /** A change that the server refused, or that this machine could not take from it. It holds no stored text. */
  sync_refusals: table(
    {
      scope_id: text,
      /** The local change; null for one that came from the server. */
      change_id: bigint.orNull(),
      entity: text,
      uuid: text,
      revision_uuid: text.orNull(),
      reason: text,
    },
    [{ on: ["uuid"], perTenant: true }],
  ),
  /** On a team server: the purges and retirements that tokens have made, or that wait for an admin. It holds no text. */
  removals: table(
    {
      scope_id: text,
      entity: text,
      uuid: text,
      op: text.as<"purge" | "retire">(),
      /** Why it waits: it was one of a `burst`, or is older than a `restore` of the server. Null once it is done. */
      held: text.as<"burst" | "restore">().orNull(),
      writer_id: text,
      written_by: text,
      written_at: text,
    },
    [
      { on: ["writer_id", "written_at"], perTenant: true },
      { on: ["scope_id", "uuid"], perTenant: true, having: "held" },
    ],
  ),
  /** At most one row: the last run, as JSON. */
  sync_runs: table({ outcome: text }),
};
