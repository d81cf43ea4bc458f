import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempDir, tempRepo, writeFiles } from "../../test/support/home.js";
import { databaseOf, jsonl, said, tempImports } from "../../test/support/imports.js";
import { mergeOffers } from "../importers/merges.js";
import { appendSources, listSources, turnSource } from "../memory/sources.js";
import { visitorsOf } from "../memory/visits.js";
import { findHistory } from "../runtime/importers.js";
import { lineFingerprint } from "../text/fingerprint.js";

const SHOP = "git:example.com/team/shop";
const all = async ({ ledger }, scope = "s") =>
  (await listSources(ledger, scope, { limit: 100, actions: true })).reverse();

async function imported(files) {
  const home = await tempImports();
  await home.run(typeof files === "string" ? files : writeFiles(tempDir(), files), { scope: "s" });
  return all(home);
}
const textsOf = async (files) => (await imported(files)).map(({ content }) => content);

const called = (id, name, input, result, more = {}) => [
  said("assistant", [{ type: "tool_use", id, name, input }]),
  said("user", [{ type: "tool_result", tool_use_id: id, ...result }], more),
];
const failure = called("t1", "Bash", { command: "pytest" }, { is_error: true, content: "Exit code 1\nKeyError: vat" });
const session = jsonl(said("user", "Fix the total"), ...failure, said("assistant", "Fixed."));
const item = (payload) => ({ type: "response_item", payload });
const header = (more) => ({ type: "session_meta", payload: { id: "thread", cwd: "/example/shop", ...more } });

test("Claude Code: an edit within a line gives the whole line, and what holds it", async () => {
  const toolUseResult = {
    originalFile: "class Cart:\n    def total(self):\n        a = 1\n        return a + 1\n",
    structuredPatch: [{ oldStart: 3, lines: ["         a = 1", "-        return a + 1", "+        return a + 2"] }],
  };
  const input = { file_path: "/example/shop/cart.py", old_string: "+ 1", new_string: "+ 2" };
  const refused = called("t2", "Bash", { command: "rm -r src" }, { is_error: true, content: "The user refused." });
  const lines = called("t1", "Edit", input, { content: "Updated" }, { toolUseResult, gitBranch: "vat" });
  expect(await imported({ "a.jsonl": jsonl(...lines, ...refused) })).toMatchObject([
    {
      branch: "vat",
      action: { path: "cart.py", symbols: ["Cart", "total"], added: [lineFingerprint("return a + 2")] },
    },
  ]);
});

test("Codex: older rollouts, a command that is polled, and a change of branch", async () => {
  const call = (call_id, name, args, output) => [
    item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) }),
    item({ type: "function_call_output", call_id, output }),
  ];
  const json = (output, exit_code) => JSON.stringify({ output, metadata: { exit_code } });
  const rollout = jsonl(
    header({ git: { branch: "main", commit_hash: "0a1b2c3" } }),
    ...call("1", "shell", { command: ["bash", "-lc", "make"] }, json("a.c:1:1: error: no", 2)),
    ...call("2", "shell_command", { command: "git switch vat" }, "Exit code: 0\nOutput:\nSwitched to branch 'vat'"),
    ...call("3", "shell", { command: ["apply_patch", "*** Delete File: a.c"] }, json("Success.", 0)),
    ...call("4", "exec_command", { cmd: "tox" }, "Process running with session ID 7\nOutput:\nKeyError: a\n"),
    ...call("5", "write_stdin", { session_id: 7 }, "Process exited with code 1\nOutput:\n"),
    ...call("6", "exec_command", { cmd: "rm -r /" }, "rejected by user"),
  );
  expect(await imported({ "a.jsonl": rollout })).toMatchObject([
    { content: "$ make\nexit 2\na.c:1:1: error: no", branch: "main", commit_id: "0a1b2c3" },
    { content: "$ git switch vat", branch: "vat" },
    { content: "deleted a.c", branch: "vat" },
    { content: "$ tox\nexit 1\nKeyError: a" },
  ]);
});

test("importing again adds the actions to a session that has only its turns, in that session's scope", async () => {
  const home = await tempImports();
  const turns = [
    ["user", "Fix the total"],
    ["assistant", "Fixed."],
  ];
  await appendSources(
    home.ledger,
    "s",
    turns.map(([author, text]) => turnSource({ session_id: "s1", author, text })),
  );
  const folder = writeFiles(tempDir(), { "a.jsonl": session });
  expect(await home.run(folder, { keeps: (kind) => kind !== "actions" })).toMatchObject({ imported: 0 });
  expect(await home.run(folder)).toMatchObject({ imported: 1, skipped: 2 });
  expect((await all(home)).at(-1).action).toMatchObject({ command: "pytest", errors: ["KeyError: vat"] });
});

test("only a file that has changed is read again", async () => {
  const { run } = await tempImports();
  const folder = writeFiles(tempDir(), {
    "a.jsonl": session,
    "b.jsonl": jsonl(said("user", "Other", { sessionId: "s2" }), "{broken"),
  });
  await run(folder);
  expect(await run(folder, { onlyChanged: true })).toMatchObject({ imported: 0, unchanged: 2, problems: [] });
  // A file that the user names again has its problems named again.
  expect(await run(folder)).toMatchObject({
    skipped: 5,
    unchanged: 2,
    unreadable: 1,
    problems: [{ place: expect.stringMatching(/\.jsonl:\d$/), message: "not valid JSON" }],
  });
  appendFileSync(join(folder, "a.jsonl"), jsonl(said("user", "And the tax")));
  expect(await run(folder, { onlyChanged: true })).toMatchObject({ imported: 1, unchanged: 1 });
  expect(await run(folder, { scope: "other" })).toMatchObject({ imported: 5, unchanged: 0 });
});

test("of OpenCode's database, only the sessions that changed are read again", async () => {
  const { run } = await tempImports();
  const message = (session_id, id) => ({
    id,
    session_id,
    type: "user",
    time_created: 2000,
    data: JSON.stringify({ text: id }),
  });
  const session_v2 = ["a", "b"].map((id) => ({ id, directory: "/example/shop", time_created: 1000 }));
  const session_message = [message("a", "one"), message("b", "two")];
  const path = databaseOf({ session_v2, session_message });
  await run(path);
  rmSync(path);
  databaseOf({ session_v2, session_message: [...session_message, message("b", "three")] }, path);
  expect(await run(path, { onlyChanged: true })).toMatchObject({ imported: 1, skipped: 1 });
});

test("text that a host or an observer wrote is not conversation", async () => {
  expect(await textsOf(join(import.meta.dirname, "fixtures/host-text"))).toEqual([
    "Rename the exporter.",
    "Add a test.",
  ]);
  const talk = (prompt, more) => jsonl(said("user", prompt, more), said("assistant", "<observation/>", more));
  const files = {
    "a.jsonl": talk("Note this", { cwd: "/home/user/.claude-mem/observer-sessions" }),
    "b.jsonl": talk("You are a Claude-Mem, a specialized observer tool"),
    "c.jsonl": talk("Guess the next prompt", { isSidechain: true, agentId: "aprompt_suggestion-1" }),
    "d.jsonl": jsonl(
      header({ source: { subagent: "compact" } }),
      item({ type: "message", role: "assistant", content: "Summary" }),
    ),
    "e.jsonl": jsonl(said("user", "Warmup")),
  };
  expect(await textsOf(files)).toEqual(["Warmup"]);
});

test("a compressed rollout is read, and a cut one is reported", async () => {
  const path = join(import.meta.dirname, "codex/fixtures/rollout-a.jsonl.zst");
  expect(await textsOf(path)).toEqual(["Rename the exporter.", "Add a test."]);
  const cut = join(tempDir(), "cut.jsonl.zst");
  writeFileSync(cut, readFileSync(path).subarray(0, 100));
  await expect(textsOf(cut)).rejects.toThrow("damaged");
});

test("OPENCODE_DB is found, as a path or as a name in the data folder", () => {
  const HOME = writeFiles(tempDir(), { "elsewhere.db": "", ".local/share/opencode/work.db": "" });
  const found = (OPENCODE_DB) => findHistory({ HOME, OPENCODE_DB }).flatMap(({ paths }) => paths);
  expect(found(join(HOME, "elsewhere.db"))).toEqual([join(HOME, "elsewhere.db")]);
  expect(found("work.db")).toEqual([join(HOME, ".local/share/opencode/work.db")]);
  expect(found(":memory:")).toEqual([]);
});

test("history of a folder that is gone reaches its repository, or is offered for a merge", async () => {
  const { run, ledger } = await tempImports();
  const repository = tempRepo("https://example.com/team/shop");
  const listed = join(tempDir(), "one");
  git(repository, "commit", "--allow-empty", "-qm", "Start");
  git(repository, "worktree", "add", "-qb", "vat", listed);
  rmSync(listed, { recursive: true });
  const at = (cwd, more) => jsonl(said("user", `Work in ${cwd}`, { sessionId: cwd, cwd, ...more }));
  const remote = { id: "later", cwd: "/example/blog", git: { repository_url: "https://example.com/team/blog" } };
  const report = await run(
    writeFiles(tempDir(), {
      "1.jsonl": at(join(repository, ".claude/worktrees/fix")),
      "2.jsonl": at(listed),
      "3.jsonl": at("/example/blog"),
      "4.jsonl": jsonl(header(remote), item({ type: "message", role: "user", content: "Add a feed" })),
      "5.jsonl": at("/example/two", { gitBranch: "vat" }),
      "6.jsonl": at("/example/shop-fix"),
      "7.jsonl": at("/example/shopping", { gitBranch: "main" }),
    }),
  );
  expect(report.scopes.get(SHOP)).toBe(1);
  const offers = await mergeOffers(ledger, report, { scope_id: SHOP, directory: repository });
  expect(offers.map(({ from, into, guess }) => [report.folders.get(from), into, guess])).toEqual([
    [listed, SHOP, undefined],
    ["/example/blog", "git:example.com/team/blog", undefined],
    ["/example/two", SHOP, true],
    ["/example/shop-fix", SHOP, true],
  ]);
});

test("a session that edited a repository from a plain folder is found from that repository", async () => {
  const cwd = tempDir();
  renameSync(tempRepo("https://example.com/team/shop.git"), join(cwd, "shop"));
  const input = { file_path: join(cwd, "shop/cart.py"), old_string: "+ 1", new_string: "+ 2" };
  const lines = [said("user", "Fix the total"), ...called("t1", "Edit", input, { content: "Updated" })];
  const home = await tempImports();
  await home.run(writeFiles(tempDir(), { "a.jsonl": jsonl(...lines.map((line) => ({ ...line, cwd }))) }));
  expect(await visitorsOf(home.ledger, SHOP)).toMatchObject([{ path: "shop", sessions: new Set(["s1"]) }]);
});
