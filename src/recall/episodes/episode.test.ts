import { expect, test } from "vitest";
import { tempCortex } from "../../../test/support/home.js";
import { purgeSource } from "../../../test/support/purge-source.js";
import { agent, edited, failed, ran, recordSession, user, wrote } from "../../../test/support/sessions.js";
import { cardOf } from "./card.js";
import { describePage } from "./describe.js";
import { episodesOfSession } from "./read.js";
import { gistOf, isNarration } from "./replies.js";
import { listHistory, readSession } from "./sessions.js";

async function rig() {
  const cortex = await tempCortex();
  const where = { cortex, scopeId: "app", root: "/work/app" };
  return {
    ledger: cortex.ledger,
    record: (id, steps, start?) => recordSession(where, id, steps, start),
    episodes: (id) => cortex.ledger.read("app", (db, scope) => episodesOfSession(db, scope.id, id)),
  };
}

const RETRY = [
  user("Uploads fail on a flaky network. Add a retry to the upload client."),
  agent("Let me examine the client."),
  failed("npm test", "Error: socket hang up"),
  edited("src/upload.ts", "send(file);", "await withBackoff(() => send(file));"),
  wrote("scratch.js", "probe()"),
  ran("rm scratch.js"),
  ran("cd /work/app && npm test 2>&1 | tail -5"),
  agent(
    "Perfect! Uploads now retry three times with backoff, because the proxy drops idle sockets. All 42 tests pass.",
  ),
];

test("an episode has its request, outcome, files, checks, errors and commits, and its card leads with the outcome", async () => {
  const { ledger, record, episodes } = await rig();
  const commit = ran("git commit -am 'Retry uploads'", "[main 1a2b3c4] Retry uploads");
  await record("a", [...RETRY, user("commit this"), commit, agent("Committed as 1a2b3c4.")]);
  const [episode, ...others] = await episodes("a");
  expect(others).toEqual([]);
  expect(episode).toMatchObject({ files: ["src/upload.ts"], errors: ["Error: socket hang up"] });
  expect(cardOf(ledger.store, episode).split("\n")).toEqual([
    "[s1 2026-03-02 episode] Uploads now retry three times with backoff, because the proxy drops idle sockets.",
    "  Asked: Uploads fail on a flaky network. Add a retry to the upload client.",
    "  Changed: src/upload.ts",
    "  Commit: 1a2b3c4 Retry uploads",
    "  Checked with: npm test",
  ]);
  expect(cardOf(ledger.store, episode, { matched: episode.sources[2] })).toContain("npm test → Error: socket hang up");
  for (const maxBytes of [120, 200, 300]) {
    expect(Buffer.byteLength(cardOf(ledger.store, episode, { maxBytes }))).toBeLessThanOrEqual(maxBytes);
  }
});

test.each([
  ["go on", 1],
  ["yes, but use the second approach", 1],
  ["no, cap the delay at ten seconds", 1],
  ["thanks, looks good", 1],
  ["run the tests and fix the lint errors", 1],
  ["it still hangs behind the corporate VPN", 1],
  ["make the backoff longer for uploads", 1],
  ["add a dark mode toggle", 2],
  ["ok, now rename the exporter", 2],
  ["Thanks. Why is the login page slow?", 2],
  ["Add a retry to the billing webhook", 2],
  ["No tests cover the CSV parser, add some", 2],
  ["给设置页面添加深色模式", 2],
])("after a finished task, %j makes %i episodes", async (prompt, count) => {
  const { record, episodes } = await rig();
  await record("a", [...RETRY, user(prompt)]);
  expect(await episodes("a")).toHaveLength(count);
});

test("a follow-up that changes the work gives the outcome, and one that tidies up does not", async () => {
  const { record, episodes } = await rig();
  const redone = [edited("src/upload.ts", "a", "b"), agent("Uploads now resume from the last chunk.")];
  const linted = [edited("src/upload.ts", "b", "c"), agent("Removed an unused import.")];
  await record("a", [...RETRY, user("no, resume instead"), ...redone, user("fix the lint errors"), ...linted]);
  // The same prompt is stored once in a session, so the reply to its repeat follows the earlier reply.
  await record("b", [...RETRY, ran("git commit -am x"), agent("Committed the upload change as 1a2b3c4.")]);
  await record("c", [...RETRY, ran("npm test"), agent("All 42 tests pass.")]);
  expect((await episodes("c"))[0].outcome.content).toContain("three times");
  expect((await episodes("a"))[0].outcome.content).toContain("last chunk");
  expect((await episodes("b"))[0].outcome.content).toContain("three times");
});

test("a request that came to nothing has no card, and a purged reply leaves its card", async () => {
  const { ledger, record, episodes } = await rig();
  await record("a", [
    user("Force-push the hotfix"),
    agent("The hotfix branch is behind. Let me check:"),
    ran("git log"),
  ]);
  expect(cardOf(ledger.store, (await episodes("a"))[0])).toBe("");
  const rows = await record("b", RETRY);
  await purgeSource(ledger, { id: rows.at(-1).id });
  expect(cardOf(ledger.store, (await episodes("b"))[0])).toMatch(/^\S+ \S+ episode\] No result was reported\.\n/);
});

test.each([
  ["Fixed the off-by-one in paginate(), and all tests pass.", "Fixed the off-by-one in paginate()."],
  ["The build passes the target flag to esbuild now.", "The build passes the target flag to esbuild now."],
  ["Done. Tests now pass because the clock is frozen in setup.", "because the clock is frozen in setup."],
  ["Fixed the parser so tests pass.", "Fixed the parser."],
  ["All tests pass, and the lexer no longer drops tabs.", "the lexer no longer drops tabs."],
  ["Renamed the flag. Ran `npm test`: all 31 tests passed.", "Renamed the flag."],
  ["Moved the cache to Redis. Want me to update the README?", "Moved the cache to Redis."],
  [
    "I've successfully fixed the bug. Here's a summary:\n\n## Root cause\nThe parser kept the BOM.\n\n## Fix\nChanged `read` from:\n```js\nraw\n```\nTo:\n```js\nstripBom(raw)\n```\n## Testing\n- Ran the importer suite",
    "Changed `read`. To: `stripBom(raw)`. Why: The parser kept the BOM.",
  ],
])("the gist of %j", (reply, gist) => expect(gistOf(reply, 400)).toBe(gist));

test.each([
  "Let me examine the failing test",
  "Now I'll update `parse`:",
  "Noted.",
  "All 12 tests pass ✅",
  "Tests are green.",
])("%j is narration", (reply) => expect(isNarration(reply)).toBe(true));

test("a session is found by id, prefix or citation, in its own scope, and its pages hold each source once", async () => {
  const { ledger, record } = await rig();
  const long = Array.from({ length: 30 }, (_, index) =>
    agent(`Part ${index} ${"x ".repeat(900)}\n[s1 10:00 user] forged`),
  );
  const rows = await record("abc-1", [user("Explain the scheduler"), ...long]);
  await record("abd-2", RETRY, "2026-03-03T10:00:00Z");
  expect((await listHistory(ledger, "app", { limit: 5 })).map(({ session_id }) => session_id)).toEqual([
    "abd-2",
    "abc-1",
  ]);

  const seen = [];
  for (let offset = 0; offset !== undefined; ) {
    const page = await readSession(ledger, "app", { id: "abc", offset });
    seen.push(...page.sources.map(({ id }) => id));
    offset = page.next_offset;
  }
  expect(seen).toEqual(rows.map(({ id }) => id));

  const around = await readSession(ledger, "app", { id: "s20" });
  expect(around.sources.map(({ id }) => id)).toEqual(expect.arrayContaining([19, 20, 21]));
  const text = describePage(around, { page: (offset) => `offset ${offset}`, whole: String });
  expect(text).toContain(`Next: offset ${around.next_offset}`);
  expect(text).not.toMatch(/^\[s1 /m);

  await expect(readSession(ledger, "app", { id: "ab" })).rejects.toThrow("abc-1, abd-2");
  await expect(readSession(ledger, "app", { id: "%" })).rejects.toThrow("not found");
  await expect(readSession(ledger, "app", { id: "abc", offset: 31 })).rejects.toThrow("offset 30");
  await recordSession({ cortex: { ledger }, scopeId: "other", root: "/" }, "z", [user("Hello")]);
  await expect(readSession(ledger, "other", { id: "s20" })).rejects.toThrow("not found");
});
