// The built command, as an operator runs it: several processes on one database.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { apiAt } from "../../test/support/server.js";
import { asSuperuser, query } from "./cluster.js";
import { startReplica } from "./replica.js";
import { clusterForFile } from "./support.js";

const cluster = clusterForFile();
const note = { scope_id: "app", title: "Package manager", content: "We use pnpm" };
const PATIENT = { timeout: 60_000, interval: 50 };

async function deployment(count, url?) {
  const cli = tempCli();
  const env = { CORTEX_DATABASE_URL: url ?? (await cluster.createDatabase()) };
  const replicas = await Promise.all(Array.from({ length: count }, () => startReplica({ ...cli.env, ...env })));
  onTestFinished(async () => void (await Promise.all(replicas.map((replica) => replica.stop()))));
  const json = (line) => cli.json(line.split(" "), { env });
  const run = (line) => cli.run(line.split(" "), { env });
  const { token } = await json("token create --tenant acme --scopes * --role admin");
  const apis = replicas.map((replica) => apiAt(replica.url, token));
  return { url: env.CORTEX_DATABASE_URL, home: cli.home, env: cli.env, json, run, token, replicas, apis };
}

test("two replicas start together, and each race between them has one winner", async () => {
  const { apis } = await deployment(2);
  const race = async (request) => (await Promise.all(apis.map(request))).map(({ status }) => status).sort();
  for (let round = 0; round < 10; round++) {
    const scope_id = `app-${round}`;
    const save = (api, content, scope = scope_id) =>
      api("POST", "/api/observations", { ...note, scope_id: scope, content });
    // The scope is new as well.
    const source = (api, side) =>
      api("POST", "/api/sources", { scope_id, sources: [{ source_id: "s", content: `side ${side}` }] });
    expect(await race(source)).toEqual([200, 409]);

    const twins = await Promise.all(apis.map((api) => save(api, "the same words")));
    expect(twins.map(({ body }) => body.status).sort()).toEqual(["created", "duplicate"]);
    const { id } = twins[0].body;
    const edit = (api, side) =>
      api("PATCH", `/api/observations/${id}`, { content: `side ${side}`, expected_revision: 1 });
    expect(await race(edit)).toEqual([200, 409]);

    const ends = [id, (await save(apis[0], "other words")).body.id];
    const supersede = (api, side) =>
      api("POST", "/api/graph/edges", {
        from_obs_id: ends[side],
        to_obs_id: ends[1 - side],
        relation_type: "supersedes",
      });
    expect(await race(supersede)).toEqual([201, 409]);

    expect(await race((api) => api("POST", "/api/sessions", { scope_id, id: scope_id, directory: "/" }))).toEqual([
      201, 409,
    ]);
    expect(await race((api) => api("POST", `/api/sessions/${scope_id}/end`, {}))).toEqual([200, 409]);

    // The loser is told 409 if it waited for the winner, and else finds the scope merged already.
    const merges = await race((api, side) =>
      api("POST", "/api/scopes/merge", { from: scope_id, into: `${scope_id}/${side}` }),
    );
    expect(merges.filter((status) => status !== 409 && status !== 200)).toEqual([]);
    expect((await apis[1]("GET", `/api/stats?scope_id=${scope_id}`)).body).toMatchObject({ memories: 2, sources: 1 });
  }
});

test("tokens are made, listed and revoked at the command line, and stored as hashes", async () => {
  const { url, json, run, replicas } = await deployment(1);
  const made = await json("token create --tenant acme --scopes a/*,b --scopes c --role write --name ada --expires 30d");
  expect(made).toMatchObject({ tenant: "acme", scopes: ["a/*", "b", "c"], role: "write", name: "ada" });
  expect((Date.parse(made.expires_at) - Date.parse(made.created_at)) / 86_400_000).toBeCloseTo(30, 2);
  const api = apiAt(replicas[0].url, made.token);
  const { token: _secret, ...shown } = made;
  expect((await api("GET", "/api/me")).body).toEqual(shown);
  expect(await json("token list --tenant acme")).toEqual([expect.anything(), shown]);
  expect(execFileSync(cluster.program("pg_dump"), [url], { encoding: "utf8" })).not.toContain(made.token.slice(4));

  expect((await run(`token revoke ${made.id} --tenant globex`)).code).toBe(1);
  await json(`token revoke ${made.token}`);
  expect((await api("GET", "/api/me")).status).toBe(401);
  expect((await json("audit --tenant acme --limit 3")).map(({ action, token_id }) => [action, token_id])).toEqual([
    ["token revoke", null],
    ["GET /api/me", made.id],
    ["token create", null],
  ]);

  for (const wrong of ["--role owner", "--role read --expires soon", "--role read --expires 2001-01-01"]) {
    expect((await run(`token create --tenant acme --scopes * ${wrong}`)).code, wrong).toBe(2);
  }
  expect((await run("serve --no-auth")).code).toBe(2);
  expect((await tempCli().run(["token", "list"])).stderr).toContain("set CORTEX_DATABASE_URL");
});

/** Starts a save that waits inside the database for its scope's lock, until `release`. */
async function stalledSave(url, api) {
  await api("POST", "/api/observations", note);
  const holder = new pg.Client(url).on("error", () => undefined);
  await holder.connect();
  await holder.query("begin; select from cortex.scopes for update");
  const reply = api("POST", "/api/observations", { ...note, content: "Saved late" });
  const waiting = "select from pg_stat_activity where wait_event_type = 'Lock'";
  await vi.waitFor(async () => expect(await query(url, waiting)).toHaveLength(1), PATIENT);
  return { reply, release: () => holder.end() };
}

test("without its database the server answers 503, and then recovers by itself", async () => {
  const { url, apis, replicas } = await deployment(1);
  const [api] = apis;
  const { reply, release } = await stalledSave(url, api);
  await cluster.crash();
  try {
    for (const { status, body, headers } of [
      await reply,
      await api("GET", "/api/scopes"),
      await api("GET", "/ready"),
    ]) {
      expect([status, body.code, headers.get("retry-after")]).toEqual([503, "unavailable", "1"]);
    }
    expect((await api("GET", "/live")).status).toBe(200);
    expect(await (await fetch(`${replicas[0].url}/metrics`)).text()).toContain("cortex_database_up 0");
  } finally {
    await release();
    await cluster.start();
  }
  expect((await api("GET", "/ready")).status).toBe(200);
  expect((await api("GET", "/api/observations?scope_id=app")).body).toMatchObject([{ content: note.content }]);
  expect((await api("POST", "/api/observations", { ...note, content: "Back again" })).status).toBe(201);
  expect(replicas[0].log.join("\n")).toContain("ECONNREFUSED");
});

test("on SIGTERM it takes no new request, finishes the one under way, and exits with 0", async () => {
  const { url, apis, replicas } = await deployment(1);
  const { reply, release } = await stalledSave(url, apis[0]);
  const exit = replicas[0].stop();
  await vi.waitFor(() => expect(fetch(`${replicas[0].url}/ready`)).rejects.toThrow(), PATIENT);
  await release();
  expect((await reply).status).toBe(201);
  expect(await exit).toBe(0);
  expect(replicas[0].log.map((line) => JSON.parse(line).message).slice(-2)).toEqual(["request", "stopped"]);
});

test.for(["superuser", "owner"] as const)("a backup restored by the %s serves the same tokens and data", async (as) => {
  const empty = async () => {
    const created = await cluster.createDatabase({ as });
    await query(asSuperuser(created), "create extension vector");
    return created;
  };
  const { url, home, token, apis } = await deployment(1, await empty());
  const { id } = (await apis[0]("POST", "/api/observations", note)).body;
  const file = join(home, "cortex.dump");
  execFileSync(cluster.program("pg_dump"), ["--format=custom", `--file=${file}`, asSuperuser(url)]);
  const restored = await empty();
  execFileSync(cluster.program("pg_restore"), [
    "--no-owner",
    "--no-acl",
    "--no-comments",
    "--single-transaction",
    `--dbname=${restored}`,
    file,
  ]);

  const api = apiAt((await deployment(1, restored)).replicas[0].url, token);
  expect((await api("POST", "/api/recall", { scope_id: "app", query: "pnpm" })).body.hits).toMatchObject([{ id }]);
  expect((await api("POST", "/api/observations", { ...note, content: "After the restore" })).status).toBe(201);
});
