import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { tempDir, tempRepo, writeFiles } from "../../test/support/home.js";
import { hookRig } from "../../test/support/hooks.js";
import { projectConfigFile } from "../config/load.js";
import { trustFiles } from "../config/trust.js";
import { memoryHooks } from "../features/memory/index.js";
import { ruleHooks } from "../features/rules/index.js";
import { propose, review } from "../memory/candidates.js";
import { showItem } from "../memory/describe.js";
import { saveMemory } from "../memory/memories.js";
import { listSources } from "../memory/sources.js";
import { citeCode } from "../recall/citations/cite.js";
import { listHistory, readSession } from "../recall/episodes/sessions.js";
import { why } from "../recall/why/why.js";
import { writeBinding } from "../scope/binding.js";
import { findCheckout } from "../scope/checkout.js";
import { sessionTracker } from "./session/tracker.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });
const edit = (path) => ({
  id: "1",
  name: "Edit",
  args: {},
  kind: "change",
  changes: [{ path, op: "modify", edits: [] }],
});
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd, stdio: "ignore" });
const scopeOf = (name) => `git:example.com/org/${name}`;

function repoIn(folder, name, files = {}) {
  renameSync(tempRepo(`https://example.com/org/${name}.git`, files), join(folder, name));
  return join(folder, name);
}

async function rig(files = {}) {
  const hooks = await hookRig([sessionTracker, ...ruleHooks, ...memoryHooks], { files });
  const { ledger } = hooks.cortex;
  return {
    ...hooks,
    async forbid(scopeId, pattern) {
      const rule = await propose(ledger, scopeId, { kind: "rule", reason: "No.", ...pattern });
      await review(ledger, rule, { action: "approve", expected_revision: 1 });
    },
    blocks: async (call, session = {}, caller = {}) =>
      "block" in (await hooks.send("PreToolUse", { call }, session, caller)),
    stored: async (scopeId) => (await listSources(ledger, scopeId, { limit: 10 })).map(({ content }) => content),
  };
}

test("a cd into another repository keeps the rules and the scope, also after a restart", async () => {
  const { send, restart, root, scopeId, forbid, blocks, stored } = await rig();
  const cwd = repoIn(root, "lib");
  await forbid(scopeId, { command: "npm" });
  await send("SessionStart", { source: "startup" });
  await restart();
  expect(await blocks(shell("npm i"), { cwd })).toBe(true);
  expect(await blocks(shell("npm i"), { cwd, subagent: "a" })).toBe(true);
  await send("Stop", { reply: "Patched the library." }, { cwd });
  expect([await stored(scopeId), await stored(scopeOf("lib"))]).toEqual([["Patched the library."], []]);
  expect(await blocks(shell("npm i"), { cwd, id: "started there" })).toBe(false);
});

test("a repository's rules apply to what lands in it, and to nothing else", async () => {
  const { forbid, blocks } = await rig();
  const other = repoIn(tempDir(), "other");
  await forbid(scopeOf("other"), { command: "npm" });
  await forbid(scopeOf("other"), { path: "db/schema.sql" });
  expect(await blocks(edit(join(other, "db/schema.sql")))).toBe(true);
  for (const command of [`cd ${other} && npm i`, `npm --prefix=${other} i`, `echo x > ${other}/db/schema.sql`])
    expect(await blocks(shell(command)), command).toBe(true);
  for (const command of ["npm i", `ls ${other}; npm i`, "echo x > db/schema.sql"])
    expect(await blocks(shell(command)), command).toBe(false);
});

test("a blank scope turns memory off, but not the rules", async () => {
  const { scopeId, forbid, blocks } = await rig();
  await forbid(scopeId, { command: "npm" });
  expect(await blocks(shell("npm i"), {}, { explicitScope: " " })).toBe(true);
});

test("a changed remote leaves the session its rules, and both it and the next are told", async () => {
  const { send, root, scopeId, forbid, blocks } = await rig();
  await forbid(scopeId, { command: "npm" });
  await send("SessionStart", { source: "startup" });
  git(root, "remote", "set-url", "origin", "https://example.com/fork/renamed.git");
  expect(await blocks(shell("npm i"))).toBe(true);
  expect((await send("Message", { text: "go on" })).notify.join()).toMatch(/without its approved rules/);
  const next = await send("SessionStart", { source: "startup" }, { id: "s2" });
  expect(next.notify.join()).toMatch(/approved rules do not apply.*cortex scope merge/);
});

test("a worktree inside the repository keeps its binding, trust, rules and citations", async () => {
  const { cortex, send, root, forbid, blocks } = await rig({ "src/a.ts": "export const a = 1;\n" });
  git(root, "add", ".");
  git(root, "commit", "--allow-empty", "-m", "first");
  const [inner, outer] = [join(root, ".claude/worktrees/task"), join(tempDir(), "beside")];
  for (const tree of [inner, outer]) git(root, "worktree", "add", "--detach", tree);
  writeBinding(findCheckout(root), "bound");
  for (const tree of [root, inner, outer])
    writeFiles(tree, { ".cortex/config.jsonc": { guards: { on_failure: "block" } } });
  trustFiles(cortex.paths, root, [projectConfigFile(root)]);

  const seen = [inner, outer].map((tree) => cortex.projects.open(tree));
  expect(seen.map(({ scope, config }) => [scope.rule, config.guards.on_failure])).toEqual([
    ["binding", "block"],
    ["remote", "allow"],
  ]);
  expect(citeCode(root, [join(inner, "src/a.ts:1")])[0].path).toBe("src/a.ts");
  await forbid("bound", { path: "src/a.ts" });
  await send("SessionStart", { source: "startup" });
  for (const cwd of [root, inner]) expect(await blocks(edit(join(inner, "src/a.ts")), { cwd })).toBe(true);
});

test("a session in a plain folder gets the memory of the repositories that it works in", async () => {
  const { cortex, send } = await rig();
  const cwd = tempDir();
  const [api] = ["api", "web"].map((name) => repoIn(cwd, name));
  for (const name of ["api", "web"])
    await saveMemory(cortex.ledger, scopeOf(name), {
      type: "decision",
      title: `Retries in ${name}`,
      content: `The ${name} webhook backs off.`,
    });
  expect((await send("Message", { text: "Fix the webhook retries" }, { cwd })).inject).toBeUndefined();
  const call = edit(join(api, "hook.ts"));
  await send("PreToolUse", { call }, { cwd });
  const { text } = (await send("PostToolUse", { call, output: "" }, { cwd })).inject;
  expect(text.match(/The \w+ webhook/g)).toEqual(["The api webhook"]);
});

test("that session's work is found from the repository, and no other session of the folder is", async () => {
  const { cortex, send } = await rig();
  const { ledger, recall } = cortex;
  const cwd = tempDir();
  const [api, web] = ["api", "web"].map((name) => repoIn(cwd, name, { "hook.ts": "export const backoff = 250;\n" }));
  const saved = await saveMemory(ledger, scopeOf("api"), { type: "decision", title: "Ports", content: "Use 8443." });
  const call = edit(join(api, "hook.ts"));
  await send("Message", { text: "Make the Stripe webhook retry with exponential backoff" }, { cwd });
  await send("PreToolUse", { call }, { cwd });
  await send("PostToolUse", { call, output: "" }, { cwd });
  await send("Stop", { reply: "The Stripe webhook now retries with exponential backoff in hook.ts." }, { cwd });
  await send("Message", { text: "Draft a letter about the Stripe webhook invoice" }, { cwd, id: "letter" });
  await vi.waitFor(async () =>
    expect((await why(ledger, scopeOf("api"), { place: "hook.ts", root: api })).sessions).toHaveLength(1),
  );

  const query = "Why does the Stripe webhook retry with exponential backoff?";
  const { hits } = await recall.search(ledger, { scope_id: scopeOf("api"), query });
  expect(new Set(hits.map((hit) => hit.session_id))).toEqual(new Set(["s1"]));
  expect((await send("Message", { text: query }, { cwd: api, id: "next" })).inject.text).toContain("now retries");
  expect((await send("Message", { text: query }, { cwd: web, id: "other" })).inject).toBeUndefined();
  expect((await why(ledger, scopeOf("web"), { place: "hook.ts", root: web })).sessions).toEqual([]);
  const listed = await listHistory(ledger, scopeOf("api"), { limit: 5 });
  expect(listed.map(({ session_id }) => session_id)).toEqual(["next", "s1"]);
  expect(await readSession(ledger, scopeOf("api"), { id: `s${hits[0].id}` })).toMatchObject({ session_id: "s1" });
  await expect(readSession(ledger, scopeOf("api"), { id: "letter" })).rejects.toThrow("not found");

  const folder = cortex.projects.open(cwd).scope.scope_id;
  expect((await recall.search(ledger, { scope_id: folder, query: "8443" })).hits).toMatchObject([{ id: saved.id }]);
  expect((await showItem(ledger, saved.id, folder)).text).toContain("8443");
  await expect(showItem(ledger, saved.id, scopeOf("web"))).rejects.toThrow("not found");
});

test("a repository that turns capture off does so for a session that enters it from a plain folder", async () => {
  const { cortex, send, stored } = await rig();
  const cwd = tempDir();
  repoIn(cwd, "secret", { ".cortex/config.jsonc": { capture: { replies: false } } });
  await send("Stop", { reply: "Before." }, { cwd });
  await send("PreToolUse", { call: shell("git -C secret log") }, { cwd });
  await send("Stop", { reply: "After." }, { cwd });
  expect(await stored(cortex.projects.open(cwd).scope.scope_id)).toEqual(["Before."]);
});
