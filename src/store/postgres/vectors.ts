import { sql } from "kysely";
import type { Db, Store } from "../store.js";

/** Hosted services refuse an extension in many ways. Any of them only means that there is no pgvector. */
export async function installVectors(db: Db): Promise<void> {
  await sql`do $$ begin
    if exists (select from pg_available_extensions where name = 'vector' and installed_version is null) then
      create extension vector;
    end if;
  exception when others then null; end $$`.execute(db);
}

/**
 * Where pgvector is installed, in any schema that `role` can use, gives `search_vectors` a column that it can compare,
 * and returns that schema. The column is generated from the stored bytes, so vectors have one write path on both stores.
 */
export async function prepareVectors(db: Db, role: string): Promise<string | undefined> {
  const { rows } = await sql<{ schema: string; own: boolean; ready: boolean }>`
    select nspname as schema, has_schema_privilege(extnamespace, 'usage with grant option') as own,
      exists (select from pg_attribute where attrelid = 'search_vectors'::regclass and attname = 'embedding') as ready
    from pg_extension join pg_namespace on pg_namespace.oid = extnamespace
    where extname = 'vector' and has_schema_privilege(extnamespace, 'usage')
      and exists (select from pg_type where typname = 'halfvec' and typnamespace = extnamespace)`.execute(db);
  if (!rows[0]) return undefined;
  const { schema, own, ready } = rows[0];
  const halfvec = sql.id(schema, "halfvec");
  if (!ready) {
    await sql`create or replace function cortex_embedding(bytes bytea) returns ${halfvec} immutable parallel safe
        return (select array_agg((get_byte(bytes, i) + 128) % 256 - 128 order by i)
                from generate_series(0, length(bytes) - 1) i)::${halfvec};
      grant execute on function cortex_embedding to public;
      alter table search_vectors add column embedding ${halfvec} generated always as (cortex_embedding(vector)) stored`.execute(
      db,
    );
  }
  if (role === "none") return schema;
  const usable = await sql`select where has_schema_privilege(${role}, ${schema}, 'usage')`.execute(db);
  if (usable.rows.length > 0) return schema;
  if (!own) return undefined;
  await sql`grant usage on schema ${sql.id(schema)} to ${sql.id(role)}`.execute(db);
  return schema;
}

/** Exact, over one scope. An approximate index would span all scopes, and could miss a small one altogether. */
export const nearestVectorsIn =
  (schema: string): NonNullable<Store["nearestVectors"]> =>
  async (db, scopeKey, model, query, limit) => {
    const wanted = sql`${JSON.stringify(Array.from(query))}::${sql.id(schema, "halfvec")}`;
    const { rows } = await sql<{ entry: number; distance: number }>`
    select entry_id as entry, embedding operator(${sql.id(schema)}.<=>) ${wanted} as distance
    from search_vectors where scope_key = ${scopeKey} and model = ${model} and length(vector) = ${query.length}
    order by distance, entry_id desc limit ${limit}`.execute(db);
    // A vector of zeros has no direction.
    return rows.flatMap(({ entry, distance }) => (Number.isNaN(distance) ? [] : { entry, similarity: 1 - distance }));
  };
