import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { propose, review } from "../../memory/candidates.js";
import { showItem } from "../../memory/describe.js";
import { readPage } from "../../memory/entries/outgoing.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { restoreMemory, saveMemory, updateMemory } from "../../memory/memories.js";
import { listRecords } from "../../memory/records.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { readSession } from "../../recall/episodes/sessions.js";
import { eraseCopies, listCopies, purgeNamingCopies } from "../../recall/forget/erase.js";
import { hideMatching, listHidden, unhide } from "../../recall/forget/hide.js";
import { reindexScope } from "../../recall/reindex.js";
import { handoffHooks } from "../handoffs/index.js";
import { memoryHooks } from "../memory/index.js";
import { rememberHooks } from "../remember/index.js";
import { forgetHooks } from "./index.js";

async function rig() {
  const made = await hookRig([sessionTracker, ...forgetHooks, ...memoryHooks, ...rememberHooks, ...handoffHooks]);
  const { ledger, recall } = made.cortex;
  async function turn(id, text, reply) {
    const answer = await made.send("Message", { text }, { id });
    if (reply) await made.send("Stop", { reply }, { id });
    return answer;
  }
  const found = async (query) =>
    (await recall.search(ledger, { scope_id: made.scopeId, query })).hits.map(({ content }) => content).join("\n");
  return { ...made, ledger, turn, found, scopes: [made.scopeId] };
}

async function told() {
  const made = await rig();
  await made.turn(
    "a",
    "Remember that the Acme login is bob with hunter2x",
    "Noted: bob, hunter2x. The deploy remains.",
  );
  await made.turn("b", "Acme is our largest customer. The login page is slow.", "I sped it up.");
  await made.turn("c", "try hunter2x on staging", "It answers 200.");
  return made;
}

test("a typed request hides the memory, the prompt, the echoes and itself, until it is undone", async () => {
  const { ledger, scopeId, scopes, turn, found } = await told();
  const answer = await turn("d", "Forget the Acme login", "I have forgotten hunter2x.");
  expect(answer.notify[0]).toMatch(/^Cortex: hid memory #1, prompt s1, .*Undo: cortex forget --undo 1\./);
  expect(JSON.stringify(answer)).not.toContain("hunter2x");

  await reindexScope(ledger, scopeId);
  expect(await found("Acme login hunter2x forget")).toMatch(/^Acme is our largest customer[^\n]*(\nI sped it up.)?$/);
  await expect(showItem(ledger, "1")).rejects.toThrow("hidden");
  await expect(showItem(ledger, "s1")).rejects.toThrow("hidden");
  expect(JSON.stringify(await readSession(ledger, scopeId, { id: "c" }))).not.toContain("hunter2x");
  expect(JSON.stringify(await listRecords(HANDOFFS, ledger, scopeId, {}))).not.toContain("hunter2x");
  const page = await ledger.read(scopeId, (db, scope) =>
    readPage(db, scope.id, { after: 0, sources: "all" }, { entries: 100, bytes: 1e6 }),
  );
  expect(JSON.stringify(page.outgoing)).toContain("largest customer");
  expect(JSON.stringify(page.outgoing)).not.toContain("hunter2x");

  await turn("d", "Now add a billing page", "The billing page is there.");
  expect(await found("billing")).toContain("The billing page is there.");
  await unhide(ledger, scopes, "1");
  expect(await listHidden(ledger, scopes)).toEqual([]);
  expect(await found("hunter2x")).toContain("Noted: bob");
});

test("an idiom, a sub-agent and a request that matches nothing hide nothing", async () => {
  const { ledger, scopes, turn, send } = await told();
  for (const text of ["forget it", "Forget that.", "forget the Acme login for now", "Forget Globex"])
    expect((await turn("b", text)).notify?.join() ?? "").not.toContain("hid");
  await send("Message", { text: "Forget the Acme login" }, { id: "b", subagent: { id: "x" } });
  expect(await listHidden(ledger, scopes)).toEqual([]);
});

test('"forget that" takes back what the last prompt taught, also for all projects', async () => {
  const { turn, send } = await rig();
  await turn("a", "In all my projects, always use tabs", "Tabs it is.");
  expect((await turn("a", "Actually, forget that")).notify[0]).toContain("memory #1");
  expect((await send("SessionStart", { source: "startup" }, { id: "b" })).inject).toBeUndefined();
});

test.each([
  ["La contraseña de Acme es girasol", "Olvida la contrasena de Acme", "girasol"],
  ["Acme 的登录密码是向日葵", "忘掉 Acme 的密码", "向日葵"],
  ["The password for Acme is sunflower", "Forget the Acme login", "sunflower"],
])("%s is hidden by %s", async (said, request, secret) => {
  const { turn, found } = await rig();
  await turn("a", said, `OK, ${secret}.`);
  expect(await found(secret)).toContain(secret);
  await turn("b", request);
  expect(await found(secret)).not.toContain(secret);
});

test("the tool's way hides the open request and its reply, and leaves a rule", async () => {
  const { ledger, scopeId, scopes, turn, send, found } = await told();
  const rule = await propose(ledger, scopeId, { kind: "rule", command: "ftp", reason: "It shows the Acme login" });
  await review(ledger, rule, { action: "approve", expected_revision: 1 });
  await turn("d", "I'd rather that credential were not in your memory");
  await hideMatching(ledger, scopes, "Acme login", { request: "latest" });
  await send("Stop", { reply: "hunter2x is gone." }, { id: "d" });
  expect(await found("hunter2x credential")).toBe("");
  expect(await listRecords(CANDIDATES, ledger, scopeId, { statuses: ["approved"] })).toHaveLength(1);
  await restoreMemory(ledger, { id: 1 });
  expect(await found("hunter2x")).toContain("bob");
});

test("erasing reaches hidden items and earlier revisions, and only what was shown", async () => {
  const { cortex, ledger, scopeId, scopes, turn, found } = await told();
  const { id } = await saveMemory(ledger, scopeId, { title: "Staging", content: "Sign in with hunter2x" });
  await updateMemory(ledger, { id }, { content: "Sign in through the vault" });
  await turn("d", "Forget the Acme login", "Done.");
  const handles = (await listCopies(ledger, scopes, "acme login")).map(({ handle }) => handle);
  expect(handles).toContain(`#${id}`);
  await turn("e", "The Acme login moved to the vault");
  await eraseCopies(ledger, scopes, "acme login", handles);
  expect(readFileSync(cortex.paths.database, "latin1")).not.toContain("hunter2x");
  expect(await found("Acme")).toMatch(/moved to the vault/);
  expect(await found("Acme")).toMatch(/largest customer/);
});

test("a purge names the other items that hold the same text", async () => {
  const { ledger } = await told();
  const { also_in: copies } = await purgeNamingCopies(ledger, "source", { id: 1 });
  expect(copies).toEqual(["#1", "s2", "s5"]);
});

test("a name beside the subject is not taken for its secret, and a long task keeps its replies", async () => {
  const { ledger, scopes, turn } = await rig();
  for (let index = 0; index < 9; index++) await turn(`db${index}`, `Open sqlite3 file ${index}`);
  await turn(
    "a",
    `The admin login hangs on sqlite3. ${"It began last week. ".repeat(30)}`,
    "The sqlite3 lock is gone.",
  );
  expect(await hideMatching(ledger, scopes, "admin login")).toMatchObject([{ kind: "prompt" }]);
});

test.each(["forget the rule about tabs", "Forget my tabs preference.", "olvida la regla sobre tabs"])(
  "%s hides what was taught, and no work on the same word",
  async (request) => {
    const { turn, found, ledger, scopeId } = await rig();
    await turn("a", "Give the settings page tabs", "The settings page now has three tabs.");
    expect((await turn("a", request)).notify).toBeUndefined();
    await saveMemory(ledger, scopeId, { title: "Layout", content: "The profile has two tabs", type: "fact" });
    await turn("b", "Always indent with tabs", "Tabs it is, for each indent.");
    expect((await turn("c", request)).notify.join()).toContain("hid memory #2, prompt s4, reply s5.");
    const left = await found("indent with tabs");
    expect(left).not.toContain("indent");
    expect(left).toContain("three tabs");
    expect(left).toContain("two tabs");
  },
);
