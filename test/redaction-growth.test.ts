// Text that is within its limit as it is sent, and past it once it is redacted.
import { describe, expect, test } from "vitest";
import { candidateStateSchema, syncedCandidateStateSchema } from "../src/model/candidate.js";
import { redact } from "../src/text/redact.js";
import { tempServer } from "./support/server.js";

const growing = (limit) => "://:a@b".repeat(Math.floor(limit / 7));

const PROPOSALS = {
  experience: {
    situation: growing(8192),
    action: growing(8192),
    outcome: growing(8192),
    lesson: growing(8192),
    error: growing(1024),
  },
  skill: { name: "deploy", description: growing(1024), instructions: growing(32_768) },
  rule: { command: growing(512), reason: growing(1024) },
};

test("the sample does grow", () => expect(redact(growing(200)).length).toBeGreaterThan(400));

describe.each(Object.keys(PROPOSALS))("a %s", (kind) => {
  test.each(["approve", "reject", "edit"])("can be proposed, and a reviewer can %s it", async (action) => {
    const { api } = await tempServer();
    const sent = { scope_id: "s", kind, ...PROPOSALS[kind], evidence: [growing(2048)] };
    const { status, body: stored } = await api("POST", "/api/candidates", sent);
    expect(status).toBe(201);
    const fields = Object.fromEntries(Object.keys(PROPOSALS[kind]).map((name) => [name, stored[name]]));
    const review = { action, fields, note: growing(2048), expected_revision: 1 };
    const reviewed = await api("POST", `/api/candidates/${stored.id}/review`, review);
    expect(reviewed).toMatchObject({ status: 200, body: fields });
    expect(syncedCandidateStateSchema.parse(reviewed.body)).toEqual(candidateStateSchema.parse(reviewed.body));
  });
});

test("what a reviewer types is still held to the limit", async () => {
  const { api } = await tempServer();
  await api("POST", "/api/candidates", { scope_id: "s", kind: "rule", ...PROPOSALS.rule });
  const edit = { action: "edit", expected_revision: 1, fields: { reason: "x".repeat(1025) } };
  expect((await api("POST", "/api/candidates/1/review", edit)).status).toBe(413);
});

test("a handoff can be written and answered", async () => {
  const { api } = await tempServer();
  const text = growing(8192);
  const fields = { objective: text, progress: [text], blockers: [text], next_step: text, omissions: [text] };
  expect((await api("POST", "/api/handoffs", { scope_id: "s", ...fields })).status).toBe(201);
  expect((await api("POST", "/api/handoffs/1/respond", { action: "close", note: text })).status).toBe(200);
});

test("a memory that was read can be put back, retired and restored", async () => {
  const { api } = await tempServer();
  const sent = { scope_id: "s", title: growing(200), content: growing(65_536), tags: [growing(128)] };
  const { body: stored } = await api("POST", "/api/observations", sent);
  const put = await api("PUT", "/api/observations/1", { ...stored, type: "fact" });
  expect(put).toMatchObject({ status: 200, body: { type: "fact", title: stored.title, tags: stored.tags } });
  await api("DELETE", "/api/observations/1");
  expect((await api("POST", "/api/observations/1/restore")).status).toBe(200);
});
