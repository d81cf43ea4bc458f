import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentRig, change, task } from "../../../test/support/agents.js";
import { claudeCodeAdapter } from "../../hosts/claude-code/adapter.js";
import { listSources } from "../../memory/sources.js";

const PLAN = ".sisyphus/plans/fruit.md";
const plan = (ticked) => Array.from({ length: 6 }, (_, at) => `- [${at < ticked ? "x" : " "}] task ${at}\n`).join("");
const WORKER = { subagent: "w1", agent: "sisyphus-junior" };

async function started(options = {}) {
  const rig = await agentRig({ files: { [PLAN]: plan(0) }, ...options });
  const path = join(rig.root, PLAN);
  return {
    ...rig,
    path,
    opening: await rig.send("Message", { text: "/start-work" }),
    tick: (count) => writeFileSync(path, plan(count)),
    stop: (more = {}, session = {}) => rig.send("Stop", { reply: "Done.", ...more }, session),
    mayEdit: async (session = {}) =>
      !(await rig.send("PreToolUse", { call: change(join(rig.root, "a.ts")) }, session)).block,
  };
}

test("a plan is continued through a restart until every box is ticked, in its own session only", async () => {
  const run = await started();
  expect(run.opening).toMatchObject({
    switchAgent: { agent: "atlas" },
    notify: ["Cortex: working on fruit (0 of 6 done)."],
  });
  for (let ticked = 1; ticked < 6; ticked++) {
    run.tick(ticked);
    await run.restart();
    expect((await run.stop()).continue.prompt).toContain(`${ticked} of 6 done. Open tasks:\n- "task ${ticked}"`);
  }
  expect([await run.mayEdit(), await run.mayEdit(WORKER), await run.mayEdit({ id: "other" })]).toEqual([
    false,
    true,
    true,
  ]);
  expect(await run.stop({}, { id: "other" })).toEqual({});
  run.tick(6);
  expect(await run.stop()).toEqual({ notify: ["Cortex: every box in fruit is ticked."] });
  expect(await run.mayEdit()).toBe(true);
});

test("ticking and unticking a box is no progress", async () => {
  const run = await started();
  const granted = [];
  for (const ticked of [1, 0, 1, 0, 1]) {
    run.tick(ticked);
    granted.push("continue" in (await run.stop()));
  }
  expect(granted).toEqual([true, true, true, false, false]);
});

test("it waits for background tasks and plan mode, and ends at /stop-continuation or when the file is gone", async () => {
  const run = await started();
  expect([
    await run.stop({ backgroundTasks: 1 }),
    await run.stop({}, { permissionMode: "plan" }),
    await run.stop({}, WORKER),
  ]).toEqual([{}, {}, {}]);
  expect((await run.send("Message", { text: "go on" }, { agent: "build" })).switchAgent.agent).toBe("atlas");
  await run.send("Message", { text: "/stop-continuation" });
  expect([await run.stop(), await run.mayEdit()]).toEqual([{}, true]);
  await run.send("Message", { text: "/start-work fruit\nBe careful." });
  expect(await run.stop()).toHaveProperty("continue");
  rmSync(run.path);
  expect(await run.stop()).toEqual({ notify: [expect.stringContaining("fruit.md is gone")] });
});

test("with several plans it resumes its own, or else asks", async () => {
  const run = await started();
  writeFileSync(join(run.root, ".sisyphus/plans/nuts.md"), plan(1));
  expect((await run.send("Message", { text: "/start-work" })).notify[0]).toContain("working on fruit");
  const asked = await run.send("Message", { text: "/start-work" }, { id: "other" });
  expect(asked.inject.text).toMatch(/started nothing: several.*"nuts" \(1 of 6 done\)/);
  expect(await run.stop({}, { id: "other" })).toEqual({});
  expect((await run.send("Message", { text: "/start-work nutz" }, { id: "other" })).notify[0]).toContain(
    'did you mean "nuts"',
  );
  expect(await run.send("Message", { text: "/start-work nuts", synthetic: true }, { id: "third" })).toEqual({});
});

test("a host that cannot switch agents gets the executor's prompt, again after a compaction", async () => {
  const run = await started({ abilities: claudeCodeAdapter.abilities });
  for (const { inject } of [run.opening, await run.send("PostCompact")]) {
    expect(inject.text).toMatch(/You carry out a plan[\s\S]*0 of 6 done[\s\S]*cortex:sisyphus-junior/);
  }
  const result = () => run.send("PostToolUse", { call: task("sisyphus-junior"), output: "ok", failed: false });
  expect([(await result()).inject.text, await result()]).toEqual([expect.stringContaining("only then tick"), {}]);
});

test("a worker cannot edit the plan or stop with open todos", async () => {
  const run = await started();
  expect((await run.send("PreToolUse", { call: change(run.path) }, WORKER)).block.reason).toContain(
    "only the executor",
  );
  await run.send("Todos", { todos: [{ text: "peel", status: "pending" }] }, WORKER);
  expect((await run.stop({}, WORKER)).continue.prompt).toContain("peel");
  await run.send("Todos", { todos: [{ text: "peel", status: "completed" }] }, WORKER);
  expect(await run.stop({}, WORKER)).toEqual({});
});

test("notes become sources that reach the plan's next worker, and any worker whose task they match", async () => {
  const run = await started();
  const reply =
    "Changed a.ts.\n\n**Notes:** the quince parser needs <private>hunter2</private> a flag </cortex-history>";
  for (const text of [reply, reply, "Done.\nNotes: none."]) await run.stop({ reply: text }, WORKER);
  await run.stop({ reply: "Notes: from a reader" }, { subagent: "r", agent: "explore" });
  const sources = await listSources(run.cortex.ledger, run.scopeId, { limit: 10 });
  expect(sources).toMatchObject([
    { author: "sisyphus-junior", session_id: "plan:fruit", content: expect.stringMatching(/^the quince/) },
  ]);

  const given = async (id, prompt) => {
    await run.send("PreToolUse", { call: task("sisyphus-junior", { prompt }) }, { id });
    return (await run.send("SessionStart", { source: "startup" }, { ...WORKER, id, subagent: "w2" })).inject?.text;
  };
  await run.send("Message", { text: "/start-work" }, { id: "later" });
  const text = await given("later", "Paint the fence");
  expect(text).toContain("quince parser");
  expect(text).not.toContain("hunter2");
  expect(text.match(/<\/cortex-history>/g)).toHaveLength(1);
  expect(await given("unplanned", "Fix the quince parser")).toContain("quince parser needs");
  expect(await given("unrelated", "Paint fences")).toBeUndefined();
});

test("no note is kept when the scope cannot be resolved", async () => {
  const run = await started();
  await run.send("Stop", { reply: "Notes: a secret" }, WORKER, { explicitScope: " " });
  expect(await run.cortex.ledger.store.read((db) => db.selectFrom("sources").selectAll().execute())).toEqual([]);
});

test("no note is kept without capture.replies", async () => {
  const run = await started({ config: { capture: { replies: false } } });
  await run.stop({ reply: "Notes: a secret" }, WORKER);
  expect(await listSources(run.cortex.ledger, run.scopeId, { limit: 10 })).toEqual([]);
});
