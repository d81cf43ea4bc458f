import { expect, test } from "vitest";
import { tempCortex } from "../../../test/support/home.js";
import { APP, fillHome } from "../../../test/support/sample-home.js";
import { tempServer } from "../../../test/support/server.js";
import { createSession } from "../../memory/sessions.js";
import { listSources } from "../../memory/sources.js";
import { exportEnvelope, takeEnvelope } from "../../replication/archive/envelope.js";

const counts = ({ body }) => [body.sessions_imported, body.observations_imported, body.prompts_imported];
const gist = ({ sessions, observations, prompts }) => [
  sessions,
  observations.map(({ project, title, content, type, scope, created_at }) => [
    project,
    title,
    content,
    type,
    scope,
    created_at,
  ]),
  prompts.map(({ id: _id, ...prompt }) => prompt),
];

test("the envelope carries sessions, active memories and prompts to another home, once", async () => {
  const [from, into] = [await tempServer(), await tempServer()];
  const empty = { version: "0.1.0", exported_at: expect.any(String), sessions: [], observations: [], prompts: [] };
  expect((await from.api("GET", "/api/export")).body).toEqual(empty);
  await fillHome(from.cortex.ledger);
  const { body: envelope } = await from.api("GET", "/api/export");
  expect(envelope.observations.map(({ title }) => title)).not.toContain("Cache");
  expect(envelope.prompts).toEqual([
    { id: 1, content: "Where do we deploy?", project: APP, session_id: "monday", created_at: expect.any(String) },
  ]);

  expect(counts(await into.api("POST", "/api/import", envelope))).toEqual([2, envelope.observations.length, 1]);
  expect(gist((await into.api("GET", "/api/export")).body)).toEqual(gist(envelope));
  for (const { api } of [into, from]) expect(counts(await api("POST", "/api/import", envelope))).toEqual([0, 0, 0]);
  const { body: one } = await from.api("GET", "/api/export?project=Other+project");
  expect(one).toMatchObject({ sessions: [], observations: [{ title: "Linter" }] });
});

test("an export of more than ten megabytes is taken", async () => {
  const [from, into] = [await tempServer(), await tempServer()];
  const summary = "鳥".repeat(20_000);
  for (let n = 0; n < 180; n++) await createSession(from.cortex.ledger, APP, { id: `s${n}`, directory: "/x", summary });
  const { body: envelope } = await from.api("GET", "/api/export");
  expect(Buffer.byteLength(JSON.stringify(envelope))).toBeGreaterThan(10 * 1024 * 1024);
  expect(counts(await into.api("POST", "/api/import", envelope))).toEqual([180, 0, 0]);
  expect(gist((await into.api("GET", "/api/export")).body)).toEqual(gist(envelope));
});

test("an over-long prompt keeps both ends, and an import of it loses nothing", async () => {
  const [from, into] = [await tempServer(), await tempServer()];
  await createSession(from.cortex.ledger, APP, { id: "s", directory: "/x" });
  const content = `Look: ${Array.from({ length: 90_000 }, (_, n) => `Zeile ä ${n}`).join("\n")} Why does it fail?`;
  expect((await from.api("POST", "/api/prompts", { scope_id: APP, session_id: "s", content })).status).toBe(201);
  const [source] = await listSources(from.cortex.ledger, APP, { limit: 9 });
  expect(source.content).toMatch(/^Look: .*\n\[…\]\n.* Why does it fail\?$/s);
  await into.api("POST", "/api/import", (await from.api("GET", "/api/export")).body);
  const imported = await listSources(into.cortex.ledger, APP, { limit: 9 });
  expect(imported.at(-1).source_id).toBe(source.source_id);
  expect(imported.map((each) => each.content).join()).toContain("Zeile ä 20000\n");
});

test("what is no envelope is refused, and a bad row is named", async () => {
  const { api } = await tempServer();
  for (const body of ["{", [], {}, { observations: 7 }])
    expect((await api("POST", "/api/import", body)).status).toBe(400);
  const observations = [7, { title: "Good", content: "Row", project: "app" }];
  const { body } = await api("POST", "/api/import", { sessions: null, observations });
  expect(body).toMatchObject({ observations_imported: 1, skipped: 1, problems: [{ place: "observations[0]" }] });
});

test("one project outside the grant stops the whole import, and an export is never cut", async () => {
  const { ledger } = await tempCortex();
  const member = ledger.as(ledger.store, (scopeId) => scopeId === "mine");
  const document = { observations: ["mine", "theirs"].map((project) => ({ title: "A", content: "B", project })) };
  await expect(takeEnvelope(member, document)).rejects.toThrow("no write access");
  expect((await exportEnvelope(ledger)).observations).toEqual([]);
  await takeEnvelope(ledger, document);
  expect((await exportEnvelope(member)).observations).toMatchObject([{ project: "mine" }]);
  await expect(exportEnvelope(ledger, undefined, 500)).rejects.toThrow("too much for one reply");
});
