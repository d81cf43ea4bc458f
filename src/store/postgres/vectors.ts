import { sql } from "kysely";
import type { Db, Store } from "../store.js";

/**
 * Where pgvector is installed, or may be by this role, gives `search_vectors` a column that it can compare, and says
 * whether it is there. The column is generated from the stored bytes, so vectors have one write path on both stores.
 */
export async function prepareVectors(db: Db): Promise<boolean> {
  const hasColumn =
    "exists (select from pg_attribute where attrelid = 'search_vectors'::regclass and attname = 'embedding')";
  await sql
    .raw(`do $$ begin
      if ${hasColumn} then return; end if;
      if exists (select from pg_available_extensions where name = 'vector') then
        begin create extension if not exists vector;
        exception when insufficient_privilege then null; end;
      end if;
      if to_regtype('halfvec') is null then return; end if;
      create or replace function cortex_embedding(bytes bytea) returns halfvec immutable parallel safe
        return (select array_agg((get_byte(bytes, i) + 128) % 256 - 128 order by i)
                from generate_series(0, length(bytes) - 1) i)::halfvec;
      alter table search_vectors add column embedding halfvec generated always as (cortex_embedding(vector)) stored;
    end $$`)
    .execute(db);
  return (await sql.raw<{ found: boolean }>(`select ${hasColumn} as found`).execute(db)).rows[0]?.found === true;
}

/** Exact, over one scope. An approximate index would span all scopes, and could miss a small one altogether. */
export const nearestVectors: NonNullable<Store["nearestVectors"]> = async (db, scopeKey, model, query, limit) => {
  const { rows } = await sql<{ entry: number; distance: number }>`
    select entry_id as entry, embedding <=> ${JSON.stringify(Array.from(query))}::halfvec as distance
    from search_vectors where scope_key = ${scopeKey} and model = ${model} and length(vector) = ${query.length}
    order by distance, entry_id desc limit ${limit}`.execute(db);
  // A vector of zeros has no direction.
  return rows.flatMap(({ entry, distance }) => (Number.isNaN(distance) ? [] : { entry, similarity: 1 - distance }));
};
