// What plugins written for the Go program rely on.
import { expect, test } from "vitest";
import { tempRepo } from "../../../test/support/home.js";
import { tempServer } from "../../../test/support/server.js";

const session = { id: "a/b c%", project: "My Project", directory: "/work dir" };
const sessionPath = `/api/sessions/${encodeURIComponent(session.id)}`;

async function withSession() {
  const server = await tempServer();
  expect(await server.api("POST", "/api/sessions", session)).toMatchObject({ status: 201, body: session });
  const save = async (fields) =>
    (await server.api("POST", "/api/observations", { session_id: session.id, title: "t", ...fields })).body;
  return { ...server, save };
}

test("a session is created once, read back and ended once", async () => {
  const { api } = await withSession();
  expect((await api("POST", "/api/sessions", session)).status).toBe(409);
  expect((await api("POST", "/api/sessions", { id: "x", directory: "/" })).status).toBe(400);
  expect(await api("GET", sessionPath)).toMatchObject({ status: 200, body: session });
  expect(await api("GET", "/api/sessions/other")).toMatchObject({ status: 404, body: { code: "not_found" } });
  expect((await api("POST", `${sessionPath}/end`, "")).status).toBe(400);
  expect((await api("POST", `${sessionPath}/end`, {})).body).toEqual({ status: "ended" });
  expect((await api("POST", `${sessionPath}/end`, {})).status).toBe(409);
});

test("a prompt has exactly five keys, is stored in user_prompts and makes no observation", async () => {
  const { api, cortex } = await withSession();
  const prompt = { session_id: session.id, project: session.project, content: " keep spaces " };
  const { status, body } = await api("POST", "/api/prompts", { ...prompt, truncated: false });
  expect([status, body]).toEqual([201, { ...prompt, id: 1, created_at: expect.any(String) }]);
  expect(await cortex.ledger.store.read((db) => db.selectFrom("user_prompts").select("content").execute())).toEqual([
    { content: prompt.content },
  ]);
  expect((await api("GET", "/api/observations")).body).toEqual([]);

  expect((await api("POST", "/api/prompts", "{")).body.code).toBe("invalid_json");
  expect((await api("POST", "/api/prompts", { ...prompt, session_id: "other" })).status).toBe(404);
  for (const bad of [{ content: " " }, { project: "" }, { session_id: 5 }, { created_at: "yesterday" }]) {
    expect((await api("POST", "/api/prompts", { ...prompt, session_id: "other", ...bad })).status).toBe(400);
  }
});

test("an observation takes its defaults, is replaced whole and is soft-deleted", async () => {
  const { api, save } = await withSession();
  const saved = await save({ content: "first", type: " Decision", confidence: 0, source: "", tags: ["x"] });
  expect(saved).toMatchObject({
    id: 1,
    project: session.project,
    scope: "project",
    type: "decision",
    confidence: 1,
    source: "manual",
    topic_key: "",
  });
  const replaced = await api("PUT", "/api/observations/1", { title: "new", content: "second" });
  expect(replaced.body).toMatchObject({
    type: "manual",
    tags: [],
    session_id: session.id,
    created_at: saved.created_at,
  });
  expect((await api("GET", "/api/observations/1/revisions")).body).toMatchObject([
    { reason: "update", title: "t", content_preview: "first" },
  ]);
  expect(await api("PATCH", "/api/observations/1", { title: "late", expected_revision: 1 })).toMatchObject({
    status: 409,
    body: { current: { title: "new" } },
  });

  expect((await save({ content: "x", type: "nonsense" })).error).toContain("type");
  expect((await api("GET", "/api/observations/abc")).body.code).toBe("invalid_id");
  expect((await api("DELETE", "/api/observations/1")).body).toEqual({ status: "deleted" });
  for (const method of ["GET", "DELETE"]) expect((await api(method, "/api/observations/1")).status).toBe(404);
});

test("search finds memories only, takes any text, and `*` gives the latest", async () => {
  const { api, save } = await withSession();
  await save({ content: "the retry budget is three" });
  await save({ content: "my own retry habit", scope: "personal" });
  await api("POST", "/api/prompts", { session_id: session.id, project: session.project, content: "retry everything" });
  const ids = async (query) => (await api("GET", `/api/search?${query}`)).body.map(({ id }) => id);
  expect(await ids("q=*&project=My%20Project&limit=abc")).toEqual([2, 1]);
  expect(await ids("q=retrying&scope=project")).toEqual([1]);
  expect(await ids(`q=${encodeURIComponent('" OR (NEAR *')}`)).toEqual([]);
  expect((await api("GET", "/api/search")).body.error).toContain("'q' is required");
  const { headers } = await api("GET", "/api/search?q=retry&project=my%20project");
  expect([headers.get("x-cortex-scope-known"), headers.get("x-cortex-scope-similar")]).toEqual([
    "false",
    "My%20Project",
  ]);
});

test("edges are made, walked and removed", async () => {
  const { api, save } = await withSession();
  await save({ content: "one" });
  await save({ content: "two" });
  const link = (fields) =>
    api("POST", "/api/graph/edges", { from_obs_id: 2, to_obs_id: 1, relation_type: "supersedes", ...fields });
  expect(await link({ weight: 0 })).toMatchObject({ status: 201, body: { id: 1, weight: 1 } });
  const listed = (await api("GET", "/api/observations")).body;
  expect(listed.filter(({ superseded }) => superseded).map(({ id }) => id)).toEqual([1]);
  const statuses = [{}, { to_obs_id: 9 }, { to_obs_id: 2 }, { relation_type: "x" }].map(
    async (fields) => (await link(fields)).status,
  );
  expect(await Promise.all(statuses)).toEqual([409, 404, 400, 400]);
  expect((await api("GET", "/api/graph/1/related?depth=99")).body).toMatchObject([{ id: 2 }]);
  expect((await api("GET", "/api/graph/9/related")).body).toEqual([]);
  expect((await api("DELETE", "/api/graph/edges/1")).status).toBe(200);
  expect((await api("DELETE", "/api/graph/edges/1")).status).toBe(404);
});

test("a memory cites code of the folder that the caller names", async () => {
  const { save } = await withSession();
  const directory = tempRepo(undefined, { "a.ts": "const a = 1;\n" });
  expect((await save({ content: "about a", cite: ["a.ts:1-1"], directory })).citations).toMatchObject([
    { path: "a.ts", from: 1, to: 1 },
  ]);
  expect((await save({ content: "about a", cite: ["a.ts:1-1"] })).error).toContain("directory is required");
});
