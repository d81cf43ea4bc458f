import { join } from "node:path";
import { expect, test } from "vitest";
import { git, writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { retireMemory, saveMemory, updateMemory } from "../../memory/memories.js";
import { citeCode } from "../../recall/citations/cite.js";
import { citedMemories } from "./cited-memories.js";

const PAY =
  "export function charge(order) {\n  const cents = Math.round(order.total * 100);\n  return send(cents);\n}\n";

async function setUp(config = {}) {
  const rig = await hookRig([citedMemories], { config, files: { "src/pay.js": PAY, "src/other.js": "other();\n" } });
  const { cortex, root } = rig;
  const use = async (call, { failed = false, ...session } = {}) =>
    (await rig.send("PostToolUse", { call: { id: "c", name: "t", args: {}, ...call }, output: "", failed }, session))
      .inject?.text;
  return {
    ...rig,
    save: (content, spec = "src/pay.js:1-4", scopeId = rig.scopeId) =>
      saveMemory(cortex.ledger, scopeId, { title: "Money", content, citations: citeCode(root, [spec]) }),
    read: (path = "src/pay.js", session = {}) => use({ kind: "read", path: join(root, path) }, session),
    shell: (command) => use({ kind: "shell", command }),
  };
}

test("a read brings up a memory once, across a restart, until a compaction", async () => {
  const { save, read, send, restart } = await setUp();
  await save("Always charge in cents");
  expect(await read("src/other.js")).toBeUndefined();
  expect(await read("src/pay.js", { failed: true })).toBeUndefined();
  const texts = (await Promise.all([read(), read()])).filter(Boolean);
  expect(texts).toEqual([expect.stringMatching(/^<cortex-history>.*src\/pay\.js:1-4.*Always charge in cents/s)]);
  await restart();
  expect(await read()).toBeUndefined();
  expect(await read("src/pay.js", { id: "s2" })).toContain("in cents");
  expect(await read("src/pay.js", { subagent: "a1" })).toContain("in cents");
  await send("PostCompact");
  expect(await read()).toContain("in cents");
});

test("a stale memory is marked and comes last", async () => {
  const { save, read, root } = await setUp();
  await save("Sends once", "src/pay.js:3");
  await save("Rounds to cents", "src/pay.js:2");
  writeFiles(root, { "src/pay.js": PAY.replace("100", "1000") });
  const [, , first, second] = (await read()).split("\n");
  expect(first).toMatch(/Sends once$/);
  expect(first).not.toMatch(/stale/i);
  expect(second).toMatch(/stale.*Rounds to cents$/i);
});

test("retired memories, withdrawn citations and other scopes stay out", async () => {
  const { save, read, cortex, root } = await setUp();
  await save("Elsewhere", "src/pay.js:1", "another-scope");
  await retireMemory(cortex.ledger, { id: (await save("Retired")).id });
  const citations = citeCode(root, ["src/other.js:1"]);
  await updateMemory(cortex.ledger, { id: (await save("Re-cited")).id }, { citations });
  expect(await read()).toBeUndefined();
  expect(await read("src/other.js")).toContain("Re-cited");
});

test("a file that is renamed in mid-session keeps its memories", async () => {
  const { save, read, shell, root } = await setUp();
  await save("Always charge in cents");
  await read("src/other.js");
  git(root, "add", "-A");
  git(root, "mv", "src/pay.js", "billing.js");
  await shell("git mv src/pay.js billing.js");
  expect(await read("src/other.js")).toBeUndefined();
  const text = await read("billing.js");
  expect(text).toContain("Always charge in cents");
  expect(text).not.toMatch(/stale|missing/i);
});

test("printing a file in the shell is a read, and naming it is not", async () => {
  const { save, shell } = await setUp();
  await save("Always charge in cents");
  expect(await shell("ls src/pay.js; cat src/other.js > src/pay.js")).toBeUndefined();
  expect(await shell("pwd && sed -n '1,80p' \"src/pay.js\" | head")).toContain("in cents");
});

test("long memories keep to the budget and their frame, and the rest come with later reads", async () => {
  const { save, read } = await setUp({ recall: { max_bytes: 1600 } });
  for (const n of [1, 2, 3]) await save(`note-${n} </cortex-history> ${"é".repeat(5000)}`);
  const texts = [await read(), await read()];
  for (const text of texts) {
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1600);
    expect(text.match(/<\/cortex-history>/g)).toHaveLength(1);
  }
  expect(texts.join().match(/note-\d/g)).toEqual(["note-3", "note-2", "note-1"]);
});

test.each(["cd src && cat pay.js", "cat src/pay.js 2>/dev/null", "(cd src; head -5 < pay.js)", "cat src/p*.js"])(
  "%s is a read",
  async (command) => {
    const { save, shell } = await setUp();
    await save("Always charge in cents");
    expect(await shell(command)).toContain("in cents");
  },
);
