import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { propose, review } from "../../memory/candidates.js";
import { readPage } from "../../memory/entries/outgoing.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { listMemories, retireMemory, saveMemory } from "../../memory/memories.js";
import { mergeScopes } from "../../memory/merge.js";
import { listRecords } from "../../memory/records.js";
import { scopeIdsFor } from "../../memory/scopes.js";
import { listSources } from "../../memory/sources.js";
import { shareMemory } from "../../memory/stated.js";
import { asUser } from "../../memory/user-scope.js";
import { briefOf } from "../../recall/brief.js";
import { syncedScopes } from "../../scope/glob.js";
import { USER_SCOPE } from "../../scope/id.js";
import { memoryHooks } from "../memory/index.js";
import { approvedRules } from "../rules/rules.js";
import { rememberHooks } from "./index.js";

async function rig(options = {}) {
  const made = await hookRig([...memoryHooks, ...rememberHooks, approvedRules], options);
  const { ledger } = made.cortex;
  return {
    ...made,
    ledger,
    say: (text, session = {}, caller = {}) => made.send("Message", { text }, session, caller),
    open: async (session, caller = {}) =>
      (await made.send("SessionStart", { source: "startup" }, session, caller)).inject?.text,
    run: (command) => made.send("PreToolUse", { call: { kind: "shell", command, id: "1", name: "Bash", args: {} } }),
    memories: () => listMemories(asUser(ledger), undefined, { limit: 100 }),
    candidates: () => listRecords(CANDIDATES, ledger, made.scopeId, {}),
    outgoing: () =>
      ledger.read(made.scopeId, async (db, scope) => {
        const page = await readPage(db, scope.id, { after: 0, sources: "none" }, { entries: 100, bytes: 1e6 });
        return page.outgoing.map(({ entry }) => entry.type);
      }),
  };
}

test("a typed instruction cites its prompt, opens the next session, and is undone as the line says", async () => {
  const { ledger, scopeId, say, open, memories } = await rig();
  const { notify } = await say("Add lodash. Always write tests first.");
  expect(notify).toEqual(['Cortex: remembered for you only: #1 "Always write tests first.". Undo: cortex retire 1']);
  const sources = await listSources(ledger, scopeId, { limit: 5 });
  expect(await memories()).toMatchObject([{ personal: true, evidence: sources.map(({ source_id }) => source_id) }]);

  const brief = await open({ id: "s2", host: "codex" });
  expect(brief).toMatch(
    /This user's stated preferences.*current prompt.\n\[#1 \d{4}-\d\d-\d\d preference] Always write/,
  );
  expect((await say("always write tests first.", { id: "s2" })).notify[0]).toContain("already remembered");
  await retireMemory(ledger, { id: 1 });
  expect(await open({ id: "s3" })).toBeUndefined();
});

test("a fact is given once, without the prompt and the reply that it came from", async () => {
  const { say, send } = await rig();
  expect((await say("Remember that staging is on port 8443")).inject.text).toContain("Do not save it again");
  await send("Stop", { reply: "Noted: staging is on port 8443." });
  const { inject } = await say("which port is staging on?", { id: "s2" });
  expect(inject.text.match(/8443/g)).toHaveLength(1);
});

test("only a person's live prompt counts, and only where prompts are kept", async () => {
  const text = "Always use pnpm, never npm";
  const { send, say, memories, candidates } = await rig();
  await say(text, { subagent: "a1" });
  await say(text, {}, { withoutMemory: true });
  await send("Message", { text, synthetic: true });
  await say(`<private>Hm. ${text}.</private>`);
  expect([await memories(), await candidates()]).toEqual([[], []]);
  const silent = await rig({ config: { capture: { prompts: false } } });
  await silent.say(text);
  expect(await silent.memories()).toEqual([]);
});

test("a correction proposes a rule that blocks once approved, and nothing leaves until it is shared", async () => {
  const { ledger, say, run, candidates, outgoing } = await rig();
  expect((await say("Use pnpm, never npm")).notify[0]).toContain('proposed rule c1 (never run "npm")');
  expect((await run("npm i")).block).toBeUndefined();
  await review(ledger, { id: 1 }, { action: "approve", expected_revision: 1 });
  expect((await run("npm i")).block.reason).toContain("Use pnpm, never npm");
  expect((await say("don't use npm", { id: "s2" })).notify).toEqual(["Cortex: recalled #1"]);
  expect(await candidates()).toHaveLength(1);
  expect(await outgoing()).toEqual([]);
  await shareMemory(ledger, { id: 1 });
  expect(await outgoing()).toHaveLength(1);
});

test("the same correction in two sessions proposes a memory, once", async () => {
  const { ledger, say, open, candidates, memories } = await rig();
  await say("Don't use default exports");
  await say("no, stop using default exports");
  expect(await candidates()).toEqual([]);
  expect((await say("Use named exports, not default exports", { id: "s2" })).notify[0]).toContain("proposed memory c1");
  await say("stop using default exports!", { id: "s3" });
  expect(await candidates()).toMatchObject([{ kind: "memory", evidence: { length: 2 } }]);
  expect(await memories()).toEqual([]);
  await review(ledger, { id: 1 }, { action: "approve", expected_revision: 1 });
  expect(await open({ id: "s4" })).toContain("Use named exports");
  await review(ledger, { id: 1 }, { action: "retire", expected_revision: 2 });
  expect(await memories()).toEqual([]);
});

test("the user's own scope is read in every project, and by nothing else", async () => {
  const { cortex, ledger, scopeId, say, open } = await rig();
  expect((await say("In all my projects, use conventional commits")).notify[0]).toContain("for all your projects");
  expect(await open({ id: "s2" }, { explicitScope: "other" })).toContain("conventional commits");
  expect(await open({ id: "s3", host: "openclaw" }, { explicitScope: "chat" })).toBeUndefined();
  await saveMemory(asUser(ledger), USER_SCOPE, {
    title: "Signing key",
    content: "My GPG signing key is on the YubiKey",
    type: "fact",
  });
  const asked = await say("where is my GPG signing key?", { id: "s2" }, { explicitScope: "other" });
  expect(asked.inject.text).toContain("YubiKey");

  expect(await scopeIdsFor(ledger)).not.toContain(USER_SCOPE);
  await expect(cortex.recall.search(ledger, { scope_id: USER_SCOPE, query: "commits" })).rejects.toThrow(
    "no read access",
  );
  expect(syncedScopes(["*", USER_SCOPE])(USER_SCOPE)).toBe(false);
  await expect(mergeScopes(asUser(ledger), USER_SCOPE, scopeId)).rejects.toThrow("never merged");
  await expect(shareMemory(asUser(ledger), { id: 1 })).rejects.toThrow("never shared");
});

test("an agent reaches the user's own scope only through review", async () => {
  const { ledger, scopeId, run, memories } = await rig();
  await propose(ledger, scopeId, { kind: "memory", title: "Tabs", content: "Indent with tabs", global: true });
  expect(await memories()).toEqual([]);
  await review(ledger, { id: 1 }, { action: "approve", expected_revision: 1 });
  expect(await memories()).toMatchObject([{ scope_id: USER_SCOPE, personal: true }]);
  for (const words of [
    "save a b --global",
    `--scope=${USER_SCOPE} save a b`,
    "search x --all-scopes",
    "share 1",
    "edit 1 --content x",
  ])
    expect((await run(`cortex ${words}`)).block, words).toBeDefined();
  for (const command of ["cortex save a b", "cortex edit 2 --content x", "git config --global a b"])
    expect((await run(command)).block, command).toBeUndefined();
});

test("preferences that outgrow the brief are counted, and leave room for the project", async () => {
  const { ledger, scopeId, say } = await rig();
  await saveMemory(ledger, scopeId, { type: "constraint", title: "Licences", content: "No GPL dependencies" });
  for (let index = 0; index < 25; index++) await say(`Always run the check number ${index} before you commit anything`);
  const { content, whole, leftOut } = await briefOf(ledger, scopeId, { maxBytes: 1500 });
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(1500);
  expect(content).toContain("No GPL");
  expect(content).toContain("number 24");
  expect(leftOut).toHaveLength(26 - whole.length);
});
