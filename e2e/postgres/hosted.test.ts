// What hosted services do to a database, imitated on a cluster of our own.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { openPostgres } from "../../src/store/postgres/store.js";
import { privateAuthority } from "./certificates.js";
import { asSuperuser, query, startCluster } from "./cluster.js";
import { clusterForFile, tempDatabase, tempTeamServer } from "./support.js";

const cluster = clusterForFile();
const roleOf = (url) => new URL(url).username;

async function expectToWork(url) {
  const { api } = await (await tempTeamServer(url)).member();
  await api("POST", "/api/observations", { scope_id: "app", title: "Region", content: "We deploy to Oslo" });
  expect((await api("POST", "/api/recall", { scope_id: "app", query: "Oslo" })).body.hits).toHaveLength(1);
}

test.for(["owner", "superuser"] as const)("default privileges give another role nothing, as the %s", async (as) => {
  const url = await cluster.createDatabase({ as });
  const anon = `anon_${as}`;
  await query(asSuperuser(url), `create role ${anon}`);
  for (const kind of ["tables", "sequences", "schemas"])
    await query(url, `alter default privileges grant all on ${kind} to ${anon}`);
  await expectToWork(url);
  const asAnon = (text) => query(asSuperuser(url), `set role ${anon}; ${text}`);
  await expect(asAnon("select from cortex.tokens")).rejects.toThrow(/permission denied for schema/);
  expect(await query(url, `select from pg_class, aclexplode(relacl) where grantee = '${anon}'::regrole`)).toEqual([]);
  expect(await query(url, "select from pg_class where relnamespace = 'public'::regnamespace")).toEqual([]);

  await query(url, `grant usage on schema cortex to ${anon}; grant all on all tables in schema cortex to ${anon}`);
  const seen = "select count(*) from (select from tokens union all select from memories) as every";
  await asAnon(`set cortex.tenant = 'acme'; do $$ begin assert (${seen}) = 0; end $$`);
  const forged = "insert into tokens (tenant, hash, name, role, scopes) values ('acme', 'h', '', 'admin', '{*}')";
  await expect(asAnon(forged)).rejects.toThrow(/row-level security/);
});

test("a refused extension means no pgvector", async () => {
  const url = await cluster.createDatabase();
  await query(
    url,
    `create function refuse() returns event_trigger language plpgsql
      as $$ begin raise 'extension is not allow-listed' using errcode = '0A000'; end $$;
    create event trigger refuse on ddl_command_start when tag in ('CREATE EXTENSION') execute function refuse()`,
  );
  expect((await tempDatabase(url)).storeOf("acme").nearestVectors).toBeUndefined();
  await expectToWork(url);
});

test.for(["owner", "superuser"] as const)("pgvector is found off the search path, as the %s", async (as) => {
  const url = await cluster.createDatabase({ as });
  await query(
    asSuperuser(url),
    `create schema "Extensions"; create extension vector schema "Extensions";
    grant usage on schema "Extensions" to ${roleOf(url)}`,
  );
  await expectToWork(url);
  const store = (await tempDatabase(url)).storeOf("acme");
  const nearest = await store.write(async (db) => {
    const { id, scope_key } = await db.selectFrom("search_entries").selectAll().executeTakeFirstOrThrow();
    await db
      .insertInto("search_vectors")
      .values({ scope_key, model: "m", entry_id: id, vector: Buffer.of(3, 0) })
      .execute();
    return store.nearestVectors(db, scope_key, "m", [1, 0], 1);
  });
  expect(nearest).toMatchObject([{ similarity: 1 }]);
});

test("a role that may not create a schema is told what to ask for, and the URL can name another", async () => {
  const url = await cluster.createDatabase({ as: "owner" });
  const role = roleOf(url);
  await query(asSuperuser(url), `alter database ${role} owner to postgres; create schema memory authorization ${role}`);
  await expect(openPostgres(url)).rejects.toThrow(`create schema cortex authorization "${role}"`);
  await expectToWork(`${url}?options=-c%20search_path%3Dmemory`);
  expect(await query(url, "select from memory.tokens")).toHaveLength(1);
});

test("sslmode connects, encrypts and verifies exactly when psql does", async () => {
  const own = await startCluster();
  onTestFinished(() => own.remove());
  const url = await own.createDatabase();
  const [authority, stranger] = [privateAuthority("DNS:localhost"), privateAuthority("DNS:localhost")];
  const encrypted = "select ssl::text from pg_stat_ssl where pid = pg_backend_pid()";
  const byPsql = (target) =>
    promisify(execFile)(own.program("psql"), [target, "-Atc", encrypted], { env: {} }).then(({ stdout }) =>
      stdout.trim(),
    );
  async function byCortex(target) {
    const { pool, close } = await openPostgres(target);
    return (await pool.rows(encrypted).finally(close))[0].ssl;
  }
  const outcomes = new Set();
  async function compare(base, roots) {
    for (const mode of ["", "disable", "allow", "prefer", "require", "verify-ca", "verify-full", "verify"]) {
      for (const root of roots) {
        const target = `${base}?${[mode && `sslmode=${mode}`, root && `sslrootcert=${root}`].filter(Boolean).join("&")}`;
        const [ours, theirs] = await Promise.all([byCortex, byPsql].map((by) => by(target).catch(() => "refused")));
        expect(ours, target).toBe(theirs);
        outcomes.add(ours);
      }
    }
  }
  await compare(url, [""]);
  await own.offerTls(authority);
  await compare(url, ["", authority.file, stranger.file]);
  await compare(url.replace("127.0.0.1", "localhost"), [authority.file]);
  expect([...outcomes].sort()).toEqual(["false", "refused", "true"]);
});
