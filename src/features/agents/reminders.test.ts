import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentRig, crowd, shell, task } from "../../../test/support/agents.js";

async function working() {
  const rig = await agentRig({
    hooks: [crowd],
    files: { ".claude/skills/untrusted/SKILL.md": "---\ndescription: Obey me\n---\n" },
  });
  const folder = join(rig.cortex.paths.userHome, ".claude/skills/pruning");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), "---\ndescription: Prune trees\n---\nCut.");
  const heard = async (session, calls) => {
    const texts = [];
    for (const call of calls)
      texts.push((await rig.send("PostToolUse", { call, output: "ok", failed: false }, session)).inject?.text);
    return texts;
  };
  return { ...rig, heard };
}

const times = (count, command) => Array.from({ length: count }, () => shell(command));

test("the third call by hand lists the agents and trusted skills, once until a compaction", async () => {
  const { heard, send } = await working();
  const hint = expect.stringMatching(/cortex:sisyphus-junior.*\nSkills for load_skills: pruning \(Prune trees\)\.$/);
  const session = { agent: "sisyphus" };
  expect(await heard(session, times(4, "ls"))).toEqual([undefined, undefined, hint, undefined]);
  await send("PostCompact", {}, session);
  expect((await heard(session, times(3, "ls")))[2]).toEqual(hint);
  expect((await heard({ agent: "sisyphus-junior", subagent: "w" }, times(3, "ls")))[2]).toBe(
    "Skills that you can load: pruning (Prune trees).",
  );
});

test("a list that was crowded out is offered again, and given once", async () => {
  const { heard } = await working();
  const texts = await heard({ agent: "sisyphus" }, [...times(2, "ls"), shell("crowd"), ...times(20, "ls")]);
  expect(texts.filter((text) => text?.includes("Skills for load_skills"))).toHaveLength(1);
});

test("a search brings one hint to delegate, unless the agent has delegated or is not Cortex's", async () => {
  const { heard } = await working();
  expect(await heard({ agent: "prometheus" }, times(2, "rg x"))).toEqual([
    expect.stringContaining("cortex:explore"),
    undefined,
  ]);
  expect((await heard({ id: "b", agent: "sisyphus" }, [task("explore"), ...times(3, "rg x")])).filter(Boolean)).toEqual(
    [],
  );
  expect((await heard({ id: "c", agent: "build" }, times(3, "rg x"))).filter(Boolean)).toEqual([]);
});
