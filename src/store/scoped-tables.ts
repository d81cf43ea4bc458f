import { type RawBuilder, sql } from "kysely";
import { newStamp } from "./changes.js";
import type { Db } from "./store.js";

/**
 * Each table whose rows have a `scope_key` and a `uuid`, with rows before those that refer to them.
 * Purging or merging a scope covers every table that is listed here.
 */
export const SCOPED_TABLES = { source: "sources", memory: "memories", link: "links", record: "records" } as const;

export type ScopedTable = (typeof SCOPED_TABLES)[keyof typeof SCOPED_TABLES];

export async function holdsNothing(db: Db, scopeKey: number): Promise<boolean> {
  for (const table of Object.values(SCOPED_TABLES)) {
    if (await db.selectFrom(table).select("id").where("scope_key", "=", scopeKey).limit(1).executeTakeFirst())
      return false;
  }
  return true;
}

const NULL = sql`cast(null as text)`;

/** How a row, called `item`, appears in the change log. */
const LOGGED: Record<
  ScopedTable,
  { entity: RawBuilder<unknown>; local?: RawBuilder<unknown>; join?: RawBuilder<unknown> }
> = {
  sources: { entity: sql`'source'` },
  memories: {
    entity: sql`'memory'`,
    local: sql`item.personal = 1`,
    join: sql`join memory_revisions as revision on revision.memory_row = item.id`,
  },
  links: { entity: sql`'link'` },
  records: {
    entity: sql`case when item.kind = 'handoff' then 'handoff' else 'candidate' end`,
    local: sql`item.kind = 'checkpoint'`,
    join: sql`join record_revisions as revision on revision.record_row = item.id`,
  },
};

const INSERT = sql`insert into changes (scope_key, stamp, entity, uuid, op, revision_uuid, reach)`;

async function logEveryRow(db: Db, rowsOf: number, logOf: number, op: "put" | "purge", spreads = true): Promise<void> {
  for (const table of Object.values(SCOPED_TABLES)) {
    const { entity, join } = LOGGED[table];
    const local = spreads ? LOGGED[table].local : sql`1 = 1`;
    const revisions = op === "put" ? join : undefined;
    await sql`${INSERT}
      select ${sql.lit(logOf)}, ${sql.lit(newStamp())}, ${entity}, item.uuid, ${sql.lit(op)},
        ${revisions ? sql`revision.uuid` : NULL}, ${local ? sql`case when ${local} then 'local' end` : NULL}
      from ${sql.id(table)} as item ${revisions ?? sql``}
      where item.scope_key = ${rowsOf} order by ${revisions ? sql`revision.id` : sql`item.id`}`.execute(db);
  }
}

/** Call before the rows are deleted. */
export const logScopePurge = (db: Db, scopeKey: number, spreads: boolean): Promise<void> =>
  logEveryRow(db, scopeKey, scopeKey, "purge", spreads);

/** Call before the rows move. The other scope's log gets them all, and what was purged or withdrawn. */
export async function logMove(db: Db, fromKey: number, intoKey: number): Promise<void> {
  // A tombstone of a row that lives on was never that row's own.
  const gone = Object.values(SCOPED_TABLES).map(
    (table) => sql`not exists (select 1 from ${sql.id(table)} as item where item.uuid = past.uuid)`,
  );
  await sql`${INSERT}
    select ${sql.lit(intoKey)}, ${sql.lit(newStamp())}, entity, uuid, op, revision_uuid, nullif(reach, 'received')
    from changes as past where scope_key = ${fromKey}
      and (op = 'withdraw' or (op = 'purge' and ${sql.join(gone, sql` and `)})) order by id`.execute(db);
  await logEveryRow(db, fromKey, intoKey, "put");
}
