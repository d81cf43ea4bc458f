import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir, tempRepo, writeFiles } from "../../../test/support/home.js";
import { jsonl, said, tempImports } from "../../../test/support/imports.js";
import { purgeSource } from "../../../test/support/purge-source.js";
import { mergeScopes } from "../../memory/merge.js";
import { purgeScope, purgeSession } from "../../memory/purge.js";
import { listScopes, noteProject } from "../../memory/scopes.js";
import { getSession } from "../../memory/sessions.js";
import { appendSources, turnSource } from "../../memory/sources.js";

const REMOTE = "git@example.com:team/shop.git";
const SHOP = "git:example.com/team/shop";
const transcript = (...lines) => join(writeFiles(tempDir(), { "a.jsonl": jsonl(...lines) }), "a.jsonl");
const talk = (more = {}) => [said("user", "Which port?", more), said("assistant", "6543.", more)];

describe("a session's scope", () => {
  const scopesOf = async (path, imports?) => [...(await (imports ?? (await tempImports())).run(path)).scopes.keys()];
  const rollout = (cwd) =>
    transcript(
      { type: "session_meta", payload: { id: "t", cwd, git: { repository_url: "https://u:pw@example.com/team/old" } } },
      { type: "event_msg", payload: { type: "user_message", message: "Hello" } },
    );

  test("is that of its folder, else of the recorded remote", async () => {
    const repo = tempRepo(REMOTE);
    expect(await scopesOf(rollout(repo))).toEqual([SHOP]);
    for (const cwd of [tempDir(), join(repo, "gone"), "C:\\shop"]) {
      expect(await scopesOf(rollout(cwd))).toEqual(["git:example.com/team/old"]);
    }
  });

  test("of a folder that is gone is the one it last had, or that of the repository above it", async () => {
    const [imports, repo] = [await tempImports(), tempRepo(REMOTE)];
    expect(await scopesOf(transcript(...talk({ cwd: join(repo, "gone") })))).toEqual([SHOP]);
    await noteProject(imports.ledger, imports.cortex.projects.open(repo));
    rmSync(repo, { recursive: true });
    expect(await scopesOf(transcript(...talk({ cwd: repo })), imports)).toEqual([SHOP]);
  });

  test("with a relative cwd comes from another line or from the project folder's name, never from here", async () => {
    const repo = tempRepo(REMOTE);
    expect(await scopesOf(transcript(...talk({ cwd: "." }), said("user", "More", { cwd: repo })))).toEqual([SHOP]);
    const named = writeFiles(tempDir(), { [`${repo.replace(/\W/g, "-")}/a.jsonl`]: jsonl(...talk({ cwd: "src" })) });
    expect(await scopesOf(named)).toEqual([SHOP]);
    const imports = await tempImports();
    const [lost] = await scopesOf(transcript(...talk({ cwd: "." })), imports);
    expect(lost).toMatch(/^local:/);
    expect(lost).not.toBe(imports.cortex.projects.open(".").scope.scope_id);
  });

  test("is the one where a plugin captured it, but not one where only its prompts are", async () => {
    const path = transcript(...talk({ cwd: tempRepo(REMOTE) }), said("assistant", "Anything else?"));
    const captured = async (author, text) => {
      const imports = await tempImports();
      await appendSources(imports.ledger, "by-hand", [turnSource({ session_id: "s1", author, text })]);
      return Object.fromEntries((await imports.run(path)).scopes);
    };
    expect(await captured("assistant", "6543.")).toEqual({ "by-hand": 2 });
    expect(await captured("user", "Which port?")).toEqual({ [SHOP]: 3 });
  });
});

test("a transcript that has grown adds its new turns, and a half-written line once it is whole", async () => {
  const { run, ledger } = await tempImports();
  const path = transcript(...talk());
  const later = jsonl(said("user", "And Redis?", { timestamp: "2025-03-02T00:00:00Z" }));
  appendFileSync(path, later.slice(0, 30));
  expect(await run(path)).toMatchObject({ imported: 2, unreadable: 1 });
  appendFileSync(path, later.slice(30));
  expect(await run(path)).toMatchObject({ imported: 1, skipped: 2, unreadable: 0 });
  const times = { started_at: "2025-03-01T10:00:00.000Z", ended_at: "2025-03-02T00:00:00.000Z" };
  expect(await getSession(ledger, "s1")).toMatchObject(times);
});

test("an interrupted import keeps its work, and two at once finish it without a copy", async () => {
  const { run, sources } = await tempImports();
  const path = transcript(...Array.from({ length: 900 }, (_, index) => said("assistant", `Reply ${index}`)));
  const progress = (fraction) => expect(fraction, "interrupted").toBeLessThan(0.6);
  await expect(run(path, { scope: "s", progress })).rejects.toThrow("interrupted");
  const kept = (await sources("s")).length;
  expect(kept).toBeGreaterThan(0);
  const [one, other] = await Promise.all([run(path, { scope: "s" }), run(path, { scope: "s" })]);
  expect(one.imported + other.imported).toBe(900 - kept);
  expect(await sources("s")).toHaveLength(900);
});

test("a text over the limit is kept whole in several sources, the first as a plugin stores it", async () => {
  const { run, sources } = await tempImports();
  const text = `${"é".repeat(131_000)}<private>${"hidden ".repeat(900)}</private>${"😀x".repeat(70_000)}the end`;
  await run(transcript(said("user", text)), { scope: "s" });
  const stored = await sources("s");
  expect(stored[0].source_id).toBe(turnSource({ session_id: "s1", author: "user", text }).source_id);
  const [ends, ...middle] = stored.map((source) => source.content);
  expect(ends.replace("\n[…]\n", middle.join(""))).toBe(text.replace(/<private>.*<\/private>/, "[REDACTED]"));
});

describe("what the user purged", () => {
  test.each([
    ["a source", (ledger, [first]) => purgeSource(ledger, first), 1],
    ["a session", (ledger) => purgeSession(ledger, "s", "s1"), 2],
    ["a scope", (ledger) => purgeScope(ledger, "s"), 2],
  ])("%s stays out unless asked for, and later turns come in", async (_what, purge, purged) => {
    const { run, sources, ledger } = await tempImports();
    const path = transcript(...talk());
    await run(path, { scope: "s" });
    await purge(ledger, await sources("s"));
    const before = await listScopes(ledger);
    expect(await run(path, { scope: "s" })).toMatchObject({ imported: 0, purged });
    expect(await listScopes(ledger)).toEqual(before);
    appendFileSync(path, jsonl(said("user", "Later", { timestamp: "2999-01-01T00:00:00Z" })));
    expect(await run(path, { scope: "s" })).toMatchObject({ imported: 1 });
    expect(await run(path, { scope: "s", includePurged: true })).toMatchObject({ imported: purged });
  });

  test("a session that a plugin captured stays out of every scope, with the turns that it never captured", async () => {
    const { run, ledger } = await tempImports();
    await appendSources(ledger, "old", [turnSource({ session_id: "s1", author: "user", text: "Which port?" })]);
    await purgeSession(ledger, "old", "s1");
    await mergeScopes(ledger, "old", "new");
    expect(await run(transcript(...talk()))).toMatchObject({ imported: 0, purged: 2 });
  });
});
