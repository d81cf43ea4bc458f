// Cortex's tables live in a schema of their own. Hosted services open `public` to roles that anyone can act as.
import { sql } from "kysely";
import { CortexError, codeOf } from "../../system/errors.js";
import { FORMAT_VERSION } from "../schema/migrate.js";
import type { Db } from "../store.js";

const OWN_SCHEMA = "cortex";
export const TENANT_ROLE = "cortex_tenant";

/** Cortex's tables in a schema, known by their policy or their name, so that another program's are never touched. */
const tablesIn = (schema: string): string => `
  select oid from pg_class where relnamespace = ${schema} and relkind = 'r'
    and (relname in ('cortex_format', 'cortex_steps', 'rate_buckets')
      or oid in (select polrelid from pg_policy where polname = 'tenant')
        and oid in (select attrelid from pg_attribute where attname = 'tenant')
        and pg_get_expr((select polqual from pg_policy where polrelid = pg_class.oid and polname = 'tenant'), oid)
          like '%cortex.tenant%')`;

const CURRENT = "(select oid from pg_namespace where nspname = current_schema())";

/** Takes back what default privileges gave to other roles. `acl` selects an object's `owner` and its `list`. */
const revokeFromOthers = (object: string, acl: string): string => `
  for other in select distinct case grantee when 0 then 'public' else grantee::regrole::text end
      from (${acl}) as object (owner, list), aclexplode(list)
      where grantee != owner and grantee is distinct from to_regrole('${TENANT_ROLE}') loop
    execute format('revoke all on %s from %s cascade', ${object}, other);
  end loop;`;

/** Format 1 finds the view, reads a newer format in it and refuses to start. It would otherwise begin again, empty. */
const MOVE_FROM_PUBLIC = `do $$ declare name regclass; other text; begin
  for name in ${tablesIn("'public'::regnamespace")} loop
    execute format('alter table %s set schema ${OWN_SCHEMA}', name);
  end loop;
  if to_regprocedure('public.cortex_embedding(bytea)') is not null then
    alter function public.cortex_embedding set schema ${OWN_SCHEMA};
  end if;
  create view public.cortex_format as select ${FORMAT_VERSION} as version;
  execute format('alter view public.cortex_format owner to %s',
    (select relowner::regrole from pg_class where oid = '${OWN_SCHEMA}.cortex_format'::regclass));
  ${revokeFromOthers("'public.cortex_format'", "select relowner, relacl from pg_class where oid = 'public.cortex_format'::regclass")}
end $$`;

async function createOwnSchema(db: Db, owner: string): Promise<void> {
  await sql`create schema ${sql.id(OWN_SCHEMA)} authorization ${sql.id(owner)}`.execute(db).catch((error) => {
    if (codeOf(error) !== "42501") throw error;
    const remedy = `create schema ${OWN_SCHEMA} authorization "${owner}"`;
    throw new CortexError("config", `this role may not create a schema; have the database's owner run: ${remedy}`);
  });
  const acl = `select nspowner, nspacl from pg_namespace where nspname = '${OWN_SCHEMA}'`;
  await sql
    .raw(`do $$ declare other text; begin ${revokeFromOthers(`'schema ${OWN_SCHEMA}'`, acl)} end $$`)
    .execute(db);
}

/**
 * Gives the schema that holds the tables, or will. That is `cortex`, unless the URL's `search_path` names another or
 * the tables are already in one other than `public`.
 */
export async function settleSchema(db: Db): Promise<string> {
  const { rows } = await sql<{ stored: string | null; named: string | null; owner: string; exists: boolean }>`
    select nspname as stored, pg_get_userbyid(coalesce(relowner, to_regrole(quote_ident(current_user)))) as owner,
      (select current_schema() from pg_settings where name = 'search_path' and source = 'client') as named,
      to_regnamespace(${OWN_SCHEMA}) is not null as exists
    from (select) as one left join (pg_class join pg_namespace on pg_namespace.oid = relnamespace)
      on relname = 'cortex_format' and relkind = 'r' and pg_table_is_visible(pg_class.oid)`.execute(db);
  const { stored, named, owner, exists } = rows[0] as (typeof rows)[number];
  const chosen = stored ?? named ?? "public";
  if (chosen !== "public") return chosen;
  if (!exists) await createOwnSchema(db, owner);
  if (stored) await sql.raw(MOVE_FROM_PUBLIC).execute(db);
  return OWN_SCHEMA;
}

/**
 * Has each policy name the table's owner and the tenant role, and no other, so row security refuses everyone else
 * whatever they were granted. Where a policy was open or named other roles, the grants to others go too.
 */
export async function closeToOthers(db: Db): Promise<void> {
  await sql
    .raw(`do $$ declare name regclass; roles oid[]; other text; was_open boolean; begin
      for name, roles in
        select polrelid, wanted from pg_policy join pg_class on pg_class.oid = polrelid,
          lateral (select array(select relowner union select grantee from aclexplode(relacl)
            where grantee = to_regrole('${TENANT_ROLE}'))) as own (wanted)
        where polname = 'tenant' and relnamespace = ${CURRENT} and polrelid in (${tablesIn(CURRENT)})
          and not (polroles @> wanted and polroles <@ wanted)
      loop
        execute format('alter policy tenant on %s to %s', name, array_to_string(roles::regrole[], ', '));
        was_open := true;
      end loop;
      if was_open is null then return; end if;
      for name in ${tablesIn(CURRENT)} union
        select objid from pg_depend where classid = 'pg_class'::regclass and deptype = 'i'
          and refobjid in (${tablesIn(CURRENT)}) and objid in (select seqrelid from pg_sequence)
      loop
        ${revokeFromOthers("name", "select relowner, relacl from pg_class where oid = name")}
      end loop;
    end $$`)
    .execute(db);
}
