import { sql } from "kysely";
import type { Db } from "../store.js";
import { type Backend, FORMAT_VERSION } from "./migrate.js";

/**
 * An older Cortex that had the file open during the migration would go on writing rows in its own format. Every
 * write of stored data adds to `changes`, so a trigger there names a function that only this format's code defines.
 * The older one then fails with "no such function", followed by this name, and saves nothing.
 */
export const WRITER_FUNCTION = `Cortex was upgraded to format ${FORMAT_VERSION}. Restart this program`;

export const DROP_WRITER_CHECK = "DROP TRIGGER IF EXISTS current_writer";
export const CREATE_WRITER_CHECK = `CREATE TRIGGER current_writer BEFORE INSERT ON changes
  WHEN false BEGIN SELECT "${WRITER_FUNCTION}"(); END`;

/** The rows that a team server has, or has been offered. */
const SYNCED = `select uuid from changes join scopes on scopes.id = scope_key left join sync_scopes using (scope_id)
  where reach = 'received' or changes.id <= pushed`;
const AS_PERSONAL = "state = json_set(state, '$.personal', json('true'))";

/** Format 1 shared what it derived. Whatever of that has not been sent yet becomes personal, with all its revisions. */
const KEEP_DERIVED_LOCAL = {
  "derived candidates": `update records set ${AS_PERSONAL}
    where kind = 'experience' and session_id != '' and uuid not in (${SYNCED})`,
  "revisions of derived candidates": `update record_revisions set ${AS_PERSONAL}
    where record_row in (select id from records where state ->> 'personal')`,
  "derived memories": `update memories set personal = 1 where uuid not in (${SYNCED})
    and (origin = 'auto' or type in ('passive', 'tool_use')
      or topic_key in (select 'experience/' || uuid from records where state ->> 'personal'))`,
  "revisions of derived memories": `update memory_revisions set ${AS_PERSONAL} where memory_row in (
    select head.id from memories head join memory_revisions newest on newest.uuid = head.revision_uuid
    where head.personal and not newest.state ->> 'personal')`,
};

/**
 * Format 1 had no owners. This machine gets the handoffs that it wrote last. The owner goes in the head alone, since the
 * team may have the revision; the next one takes it over.
 */
const CLAIM_HANDOFFS = {
  "machine of handoffs": `insert into machine (uuid) select lower(hex(randomblob(16)))
    where not exists (select 1 from machine) and exists (select 1 from records where kind = 'handoff')`,
  "owner of handoffs": `update records set state = json_set(state, '$.owner', (select uuid from machine))
    where kind = 'handoff' and state ->> 'owner' is null
      and revision_uuid not in (select revision_uuid from changes where reach = 'received' and revision_uuid is not null)`,
};

export const sqliteBackend = (db: Db): Backend => ({
  bytesType: "blob",
  ownDdl: { ...KEEP_DERIVED_LOCAL, ...CLAIM_HANDOFFS },
  async columns() {
    const query = sql<{ table: string; column: string }>`
      select t.name as "table", c.name as "column" from sqlite_schema t, pragma_table_info(t.name) c`;
    return (await query.execute(db)).rows;
  },
  createTable: (name, define) =>
    define(db.schema.createTable(name).addColumn("id", "integer", (id) => id.primaryKey().autoIncrement())).execute(),
  indexColumns: ({ on }) => on,
  forEachTenant: async (work) => void (await work()),
});
