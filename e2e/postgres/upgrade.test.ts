// Each release's postgres.sql is a `pg_dump --no-owner` of two tenants, and postgres.TENANT.jsonl is their export.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { propose } from "../../src/memory/candidates.js";
import { Ledger } from "../../src/memory/ledger.js";
import { saveMemory } from "../../src/memory/memories.js";
import { keywordProjection } from "../../src/recall/index/projection.js";
import { SEARCH_INDEX } from "../../src/recall/reindex.js";
import { REBUILDS } from "../../src/runtime/open-store.js";
import { ScopeCache } from "../../src/scope/cache.js";
import { USER_SCOPE } from "../../src/scope/id.js";
import { openPostgres } from "../../src/store/postgres/store.js";
import { FIXTURES, linesOf, VERSIONS } from "../../test/compatibility/fixtures.js";
import { exported, imported } from "../../test/support/export.js";
import { APP } from "../../test/support/sample-home.js";
import { asSuperuser, query } from "./cluster.js";
import { clusterForFile, tempDatabase, tempTeamServer } from "./support.js";

const cluster = clusterForFile();
const TENANTS = ["acme", "globex"];
const ledgerOn = (database, tenant) => new Ledger(database.storeOf(tenant), keywordProjection, new ScopeCache());

const SCHEMA = [
  `select table_name, column_name, udt_name, is_nullable, column_default, collation_name
   from information_schema.columns where table_schema = 'cortex'`,
  "select indexdef from pg_indexes where schemaname = 'cortex'",
  "select conrelid::regclass::text, pg_get_constraintdef(oid) from pg_constraint where conrelid > 16383",
  `select schemaname || tablename, policyname, permissive, qual, with_check, roles::text[] && '{public}' as open from pg_policies`,
  "select relname, relrowsecurity, relforcerowsecurity from pg_class where relkind = 'r' and oid > 16383",
];
const GRANTS =
  "select table_name, privilege_type from information_schema.table_privileges where grantee = 'cortex_tenant'";
const answers = (url, texts) =>
  Promise.all(texts.map((text) => query(asSuperuser(url), `${text} order by 1${text.includes(",") ? ", 2" : ""}`)));

describe.for(VERSIONS.flatMap((version) => ["superuser", "owner"].map((as) => [version, as])))(
  "what %s wrote, opened as the %s",
  ([version, as]) => {
    const isFormat1 = version === "0.1.0";
    const fixture = (name) => readFileSync(join(FIXTURES, version, name), "utf8");

    async function empty() {
      const url = await cluster.createDatabase({ as });
      await query(asSuperuser(url), "create extension vector");
      return url;
    }

    async function restored() {
      const url = await empty();
      await query(
        asSuperuser(url),
        "do $$ begin create role cortex_tenant; exception when duplicate_object then end $$",
      );
      // An owner can load rows only before row security is forced, which a dump does too early for that.
      const forcing = /^ALTER TABLE ONLY \S+ FORCE ROW LEVEL SECURITY;$/gm;
      const dump = fixture("postgres.sql");
      await query(url, dump.replace(forcing, "") + dump.match(forcing).join(""));
      return url;
    }

    test("replicas start together, and each tenant has all its rows and no others", async () => {
      const url = await restored();
      const [first, second] = await Promise.all([1, 2].map(() => tempDatabase(url, { rebuilds: REBUILDS })));
      for (const tenant of TENANTS) {
        const expected = linesOf(fixture(`postgres.${tenant}.jsonl`)).map(({ name, ...line }) =>
          // A candidate's name is derived from its text, and may be derived anew.
          line.type === "candidate" || name === undefined ? line : { name, ...line },
        );
        expect(linesOf(await exported({ ledger: ledgerOn(first, tenant) }))).toMatchObject(expected);
        const region = { title: "Region", content: "We deploy to Oslo", topic_key: "deploy/region" };
        expect((await saveMemory(ledgerOn(second, tenant), APP, region)).revision).toBe(2);
      }
      expect(await first.storeOf("other").read((db) => db.selectFrom("memories").selectAll().execute())).toEqual([]);
      const tenantsOf = async (table) =>
        (await query(url, `select tenant from ${table} order by 1`)).map((row) => row.tenant);
      expect([await tenantsOf("tokens"), await tenantsOf("audit_log")]).toEqual([TENANTS, TENANTS]);
    });

    test.runIf(isFormat1)("a rule that was approved with an edit is known by its new text", async () => {
      const ledger = ledgerOn(await tempDatabase(await restored(), { rebuilds: REBUILDS }), "globex");
      const statusOf = async (command) => (await propose(ledger, APP, { kind: "rule", command, reason: "No" })).status;
      expect([await statusOf("git push"), await statusOf("git push --force*")]).toEqual(["pending", "approved"]);
    });

    test("tables, indexes, row security and grants are those of a new database", async () => {
      const [old, fresh] = [await restored(), await empty()];
      for (const url of [old, fresh]) await tempDatabase(url);
      const aspects = as === "superuser" ? [...SCHEMA, GRANTS] : SCHEMA;
      expect(await answers(old, aspects)).toEqual(await answers(fresh, aspects));
    });

    test("a rebuild sees one tenant at a time, and the server answers from the new index", async () => {
      const url = await restored();
      const seen = [];
      async function run(db) {
        seen.push(
          (await db.selectFrom("memories").select("content").where("title", "=", "Region").execute()).map(
            (row) => row.content,
          ),
        );
        await SEARCH_INDEX.run(db);
      }
      await tempDatabase(url, { rebuilds: [{ name: "test", run }] });
      expect(seen.sort()).toEqual([["We deploy to Frankfurt"], ["We deploy to Lisbon"]]);
      const { api } = await (await tempTeamServer(url)).member({ tenant: "globex" });
      const { body } = await api("POST", "/api/recall", { scope_id: APP, query: "deploying" });
      expect(body.hits.map((hit) => hit.content)).toEqual(["We deploy to Lisbon"]);
    });

    test("a step that fails changes nothing", async () => {
      const url = await restored();
      const before = await answers(url, [...SCHEMA, "select version from cortex_format"]);
      const rebuilds = [{ name: "test", run: () => Promise.reject(new Error("a fault")) }];
      await expect(openPostgres(url, { rebuilds })).rejects.toThrow(/a fault/);
      expect(await answers(url, [...SCHEMA, "select version from cortex_format"])).toEqual(before);
    });

    test.runIf(isFormat1)("a replica of that version can write until the migration, and not after it", async () => {
      const url = await restored();
      const write = () =>
        query(
          url,
          `begin; ${as === "superuser" ? "set local role cortex_tenant;" : ""} set local cortex.tenant = 'acme';
           insert into changes (scope_key, entity, uuid, op, stamp) select min(id), 'source', 'u', 'put', 1 from scopes`,
        );
      await write();
      await tempDatabase(url);
      await expect(write()).rejects.toThrow(/only an upgraded Cortex may write/);
      // It looks here at its start, and refuses what is newer than its own.
      expect(await query(url, "select version from public.cortex_format")).toEqual([{ version: 2 }]);
    });

    test.runIf(isFormat1)(
      "its tables leave `public`, with the grants that other roles had there, and another program's stay",
      async () => {
        const url = await restored();
        const visitor = `visitor_${as}`;
        await query(asSuperuser(url), `create role ${visitor}`);
        await query(
          url,
          `create table orders (tenant text); create policy tenant on orders using (true);
        grant all on all tables in schema public to ${visitor}; grant all on all sequences in schema public to ${visitor}`,
        );
        const { storeOf } = await tempDatabase(url);
        expect(storeOf("acme").nearestVectors).toBeDefined();
        expect(await query(url, "select tablename from pg_tables where schemaname = 'public'")).toEqual([
          { tablename: "orders" },
        ]);
        const granted = `select distinct relname from pg_class, aclexplode(relacl) where grantee = '${visitor}'::regrole`;
        expect(await query(url, granted)).toEqual([{ relname: "orders" }]);
      },
    );

    test("its export is imported whole, but for what is personal", async () => {
      const cortex = { ledger: ledgerOn(await tempDatabase(await empty()), "acme") };
      const lines = linesOf(fixture("export.jsonl"));
      const personal = lines.filter(
        (line) => line.kind === "checkpoint" || line.revision?.state.personal || line.scope_id === USER_SCOPE,
      );
      const { skipped, problems } = await imported(cortex, fixture("export.jsonl"));
      // The line of the global scope itself is no row, so it is not counted.
      expect([skipped, personal.length]).toEqual(isFormat1 ? [2, 2] : [4, 5]);
      expect(JSON.stringify(problems)).toContain("it is personal");
      expect(linesOf(await exported(cortex))).toMatchObject(lines.filter((line) => !personal.includes(line)));
    });
  },
);
