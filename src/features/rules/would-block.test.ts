import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { edited, ran, recordSession, user } from "../../../test/support/sessions.js";
import { propose } from "../../memory/candidates.js";
import { describeWouldBlock, withWouldBlock } from "./would-block.js";

test("a pending rule shows the recorded actions that it would have blocked", async () => {
  const rig = await hookRig([]);
  await recordSession(rig, "s1", [
    user("add lodash with npm"),
    ran("cd web && npm install lodash"),
    ran("pnpm add npm"),
    edited("generated/api.ts", "const a = 1;", "const a = 2;"),
    edited("src/api.ts", "const a = 1;", "const a = 2;"),
  ]);
  const rules = [];
  for (const target of [{ command: "npm" }, { path: "generated/" }, { command: "yarn" }])
    rules.push(await propose(rig.cortex.ledger, rig.scopeId, { kind: "rule", reason: "No", ...target }));
  expect((await withWouldBlock(rig.cortex.ledger, rules)).map(describeWouldBlock)).toEqual([
    expect.stringMatching(/1 of 4 recorded actions:\n +s2 2026-03-02 \$ cd web && npm install lodash$/),
    expect.stringMatching(/1 of 4 recorded actions:\n.*edited generated\/api.ts/),
    "\n  Would have blocked 0 of 4 recorded actions.",
  ]);
});
