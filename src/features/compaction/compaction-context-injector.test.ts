import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { compactionContextInjector } from "./compaction-context-injector.js";
import { constraintsIn } from "./constraints.js";

const HOOKS = [sessionTracker, compactionContextInjector];

it("instructs the summariser, and restores a rule from the middle of a long session", async () => {
  const { send } = await hookRig(HOOKS);
  await send("Message", { text: "Port the billing module" });
  await send("Message", { text: "Fine. Never touch `db/schema.sql`. <private>Always use pin 4711.</private>" });
  for (let n = 0; n < 30; n++) await send("Message", { text: `now convert the file number ${n}` });
  expect((await send("PreCompact")).inject.text).toContain("every constraint");
  const { text } = (await send("PostCompact")).inject;
  for (const kept of ["Port the billing module", "file number 29", '"Never touch `db/schema.sql`."'])
    expect(text).toContain(kept);
  expect(text).not.toContain("4711");
});

it("keeps the first and the latest rules when there are too many", async () => {
  const { send } = await hookRig(HOOKS);
  await send("Message", { text: Array.from({ length: 400 }, (_, n) => `Do not rename table ${n}.`).join("\n") });
  const rules = (await send("PostCompact")).inject.text.split("Rules in")[1];
  expect(rules).toMatch(/table 0\.[\s\S]*table 399\./);
  expect(rules.length).toBeLessThan(3200);
});

it.each([
  ["Fix it. Don’t add dependencies! Thanks.", ["Don’t add dependencies!"]],
  ["Use pnpm. I don't know why it fails.", ["Use pnpm."]],
  ["Never:\n- push\n- rebase\nGo.\n- one", ["Never: push", "Never: rebase"]],
  ["```\nyou must not\n```\nsee always.ts", []],
  ["修复登录。不要改数据库。", ["不要改数据库。"]],
])("finds the rules in %j", (prompt, rules) => expect(constraintsIn(prompt)).toEqual(rules));
