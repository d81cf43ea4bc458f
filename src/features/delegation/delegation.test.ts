import { expect, onTestFinished, test, vi } from "vitest";
import { agentRig, crowd, lateRefusal, shell, task, tool } from "../../../test/support/agents.js";
import { TASKS } from "./tasks.js";

const SKILL = { ".claude/skills/pruning/SKILL.md": "---\nname: pruning\ndescription: Prune trees\n---\nCut." };
const WORKER = "sisyphus-junior";

async function delegating(options = {}) {
  const rig = await agentRig({ host: "opencode", files: SKILL, ...options });
  const child = (subagent) => ({ subagent, agent: WORKER });
  const before = (call, session) => rig.send("PreToolUse", { call }, session);
  const after = (call, result = {}, session = {}) =>
    rig.send("PostToolUse", { call, output: "ok", failed: false, ...result }, session);
  return {
    ...rig,
    before,
    after,
    child,
    stop: (backgroundTasks) => rig.send("Stop", { reply: "Waiting.", backgroundTasks }),
    async launch(subagent, { queued = false } = {}) {
      const call = task(WORKER, { name: "background_task", background: true, description: `job ${subagent}` });
      await before(call);
      await after(call, { subagent });
      if (!queued) await rig.send("SessionStart", { source: "startup" }, child(subagent));
    },
    async finish(subagent, reply = "Done.") {
      await rig.send("Stop", { reply }, child(subagent));
      await rig.send("SessionEnd", {}, child(subagent));
    },
  };
}

function clock() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

test("a category picks its worker, skills are named in the prompt, and a resumed task keeps its agent", async () => {
  const rig = await delegating({ config: { categories: { quick: { model: "a/b" } } } });
  const call = task("oracle", { args: { category: "quick", load_skills: ["pruning"] } });
  expect((await rig.before(call)).rewriteInput.patch).toEqual({
    prompt: expect.stringMatching(/^Before anything else.*cortex_skill.*"pruning".*\n.*"quick".*\n\nDo it$/),
    args: { subagent_type: "sisyphus-junior-quick" },
  });
  expect((await rig.after(call, { subagent: "w" })).inject.text).toContain(
    '{"task_id":"w","subagent_type":"sisyphus-junior-quick"}',
  );
  expect((await rig.before(task(undefined, { args: { task_id: "w" } }))).rewriteInput.patch).toEqual({
    args: { subagent_type: "sisyphus-junior-quick" },
  });
  expect(
    (await rig.before(task(undefined, { args: { category: "deep" } }))).rewriteInput.patch.args.subagent_type,
  ).toBe(WORKER);
  expect(await rig.before(task("general", { args: { load_skills: [], category: "" } }))).toEqual({});
});

test("a request that cannot be met is refused with what would be right", async () => {
  const rig = await delegating();
  const reason = async (call, session) => (await rig.before(call, session)).block.reason;
  expect(await reason(task(WORKER, { args: { category: "quik" } }))).toContain('did you mean "quick"');
  expect(await reason(task(WORKER, { prompt: "load_skills: [prunning]\nDo it" }))).toContain('did you mean "pruning"');
  expect(await reason(task(WORKER, { args: { run_in_background: true } }))).toContain("background_task");
  expect(await reason(task(WORKER), { agent: "plan" })).toContain("plan mode");
  expect(await reason(tool("background_output", { task_id: "ses_other" }))).toContain("has no task");
  const { inject } = await rig.after(task("nobody"), {
    failed: true,
    output: "Unknown agent type: nobody is not a valid agent type",
  });
  expect(inject.text).toMatch(/Agents: sisyphus-junior, explore, oracle\. Categories.*For example/);
  expect(await rig.after(task(WORKER), { failed: true, output: "Subagent failed (task_id: x): overloaded" })).toEqual(
    {},
  );
});

test("Cortex's agents are capped, and a place is freed by an end, a failure or the parent's stop", async () => {
  const rig = await delegating({ host: "claude-code", config: { delegation: { max_concurrency: 1 } } });
  const admitted = async (call = task(WORKER)) => !(await rig.before(call)).block;
  const first = task(WORKER, { background: undefined });
  expect([await admitted(first), await admitted(), await admitted(task("general-purpose"))]).toEqual([
    true,
    false,
    true,
  ]);
  await rig.after(first, { subagent: "w" });
  await rig.stop(1);
  expect(await admitted()).toBe(false);
  await rig.finish("w");
  const second = task(WORKER);
  expect(await admitted(second)).toBe(true);
  await rig.after(second, { failed: true });
  expect([await admitted(), await admitted()]).toEqual([true, false]);
  await rig.stop(0);
  expect(await admitted()).toBe(true);
});

test("sub-agents nest only to max_depth", async () => {
  const rig = await delegating({ config: { delegation: { max_depth: 2 } } });
  const general = (subagent) => ({ subagent, agent: "general" });
  await rig.before(task("general"));
  await rig.send("SessionStart", { source: "startup" }, general("one"));
  expect(await rig.before(task("general"), general("one"))).toEqual({});
  await rig.send("SessionStart", { source: "startup" }, general("two"));
  expect((await rig.before(task("general"), general("two"))).block.reason).toContain("only 2 deep");
});

test("an empty result is called one", async () => {
  const rig = await delegating();
  const said = async (output, call = task(WORKER)) => "inject" in (await rig.after(call, { output }));
  const wrapped = (text) => `<task id="s" state="completed">\n<task_result>\n${text}\n</task_result>\n</task>`;
  expect([
    await said(" \n"),
    await said(wrapped("")),
    await said(wrapped("ok")),
    await said("", task(WORKER, { background: true })),
  ]).toEqual([true, true, false, false]);
});

test("the parent gets one notice when the last task ends, and none for one that it has read", async () => {
  const rig = await delegating();
  for (const id of ["a", "b", "read"]) await rig.launch(id);
  await rig.finish("a", "Found A");
  await rig.finish("read");
  await rig.after(tool("background_output", { task_id: "read" }));
  expect(await rig.stop(1)).toEqual({});
  await rig.finish("b", "Found B");
  await rig.restart();
  expect((await rig.stop(0)).continue.prompt).toMatch(
    /instructions\.\na "job a" completed: Found A\nb "job b" completed: Found B\n<\//,
  );
  expect(await rig.stop(0)).toEqual({});
});

test("each result goes with its own task, in whatever order the sub-agents start and the calls return", async () => {
  const rig = await delegating();
  const [a, b, c] = ["a", "b", "c"].map((id) => task(WORKER, { background: true, description: `job ${id}` }));
  for (const call of [a, b, c]) await rig.before(call);
  for (const id of ["c", "b"]) await rig.send("SessionStart", { source: "startup" }, rig.child(id));
  for (const [subagent, call] of Object.entries({ a, c, b })) await rig.after(call, { subagent });
  for (const id of ["a", "b", "c"]) await rig.finish(id, `Found ${id}`);
  const tasks = await rig.useMainState((state) => state.get(TASKS));
  expect(tasks.map((each) => [each.subagent, each.description, each.status, each.result]).sort()).toEqual(
    ["a", "b", "c"].map((id) => [id, `job ${id}`, "completed", `Found ${id}`]),
  );
});

test("a task that the host itself runs in the background gets no second notice", async () => {
  const rig = await delegating({ host: "opencode-2" });
  const call = task(WORKER, { name: "subagent", background: true });
  await rig.before(call);
  await rig.after(call, { subagent: "a" });
  await rig.finish("a");
  expect(await rig.stop(0)).toEqual({});
});

test("a misspelt agent in the settings is reported once", async () => {
  const rig = await delegating({ config: { disabled_agents: ["orakle"] } });
  const start = () => rig.send("SessionStart", { source: "startup" });
  expect([await start(), await start()]).toEqual([{ notify: [expect.stringContaining('did you mean "oracle"')] }, {}]);
});

test("a failure is told at once, and a notice that may not wake the parent joins its next prompt", async () => {
  const rig = await delegating();
  for (const id of ["a", "b"]) await rig.launch(id);
  await rig.send("ModelError", { message: "quota", retrying: false }, rig.child("a"));
  await rig.send("SessionEnd", {}, rig.child("a"));
  expect((await rig.stop(1)).continue.prompt).toContain("failed: quota");
  await rig.send("Message", { text: "/stop-continuation" });
  await rig.finish("b");
  expect(await rig.stop(0)).toEqual({});
  expect((await rig.send("Message", { text: "well?" })).inject.text).toContain('b "job b" completed');
});

test("a notice whose prompt was refused still wakes the parent, once", async () => {
  const rig = await delegating({ hooks: [lateRefusal] });
  await rig.launch("a");
  await rig.finish("a");
  expect((await rig.send("Message", { text: "refused" })).inject).toBeUndefined();
  expect((await rig.stop(0)).continue.prompt).toContain('a "job a" completed');
  expect(await rig.send("Message", { text: "well?" })).toEqual({});
});

test("a notice that was crowded out still wakes the parent", async () => {
  const rig = await delegating({ hooks: [crowd] });
  await rig.launch("a");
  await rig.finish("a");
  expect((await rig.after(shell("crowd"))).inject.text).not.toContain("job a");
  expect((await rig.stop(0)).continue.prompt).toContain('a "job a" completed');
});

test("a notice that still waits at a stop is given there, and not again", async () => {
  const rig = await delegating();
  await rig.launch("a");
  await rig.finish("a");
  expect(await rig.send("Message", { text: "well?" }, {}, { holdText: true })).toEqual({});
  expect((await rig.stop(0)).continue.prompt).toContain('a "job a" completed');
  expect(await rig.after(shell("ls"))).toEqual({});
});

test("a report of silence that was not delivered does not start the five minutes", async () => {
  const pass = clock();
  const rig = await delegating({ hooks: [crowd] });
  await rig.launch("a");
  pass(200_000);
  expect((await rig.after(shell("crowd"))).inject.text).not.toContain("stuck");
  expect((await rig.stop(1)).continue.prompt).toContain("silent for 200 s");
  expect(await rig.stop(1)).toEqual({});
});

test("a task that the host has lost is reported as failed", async () => {
  const rig = await delegating();
  await rig.launch("a");
  expect(await rig.stop(1)).toEqual({});
  expect((await rig.stop(0)).continue.prompt).toContain("failed: It ended without a reply");
});

test("a silent task is reported, at most every five minutes and never after an abort", async () => {
  const pass = clock();
  const rig = await delegating();
  await rig.launch("a");
  await rig.launch("waiting", { queued: true });
  pass(100_000);
  await rig.before(shell("sleep 999"), rig.child("a"));
  pass(100_000);
  expect(await rig.stop(1)).toEqual({});
  pass(30_000);
  expect((await rig.stop(1)).continue.prompt).toMatch(
    /stuck:\n- a "job a" has been silent for 130 s, running bash\.\nIt was not cancelled/,
  );
  pass(200_000);
  expect(await rig.after(shell("ls"))).toEqual({});
  pass(200_000);
  expect(await rig.send("Stop", { reply: "", aborted: true, backgroundTasks: 1 })).toEqual({});
  expect((await rig.after(shell("ls"))).inject.text).toContain("silent for 530 s");
});
