import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { takeClaim } from "../../gateway/holders.js";
import { gatewayHooks } from "./index.js";

test("a call is held by its agent until that agent, or the whole session, ends", async () => {
  const { send, cortex } = await hookRig(gatewayHooks);
  const use = async (tool, args, session) => {
    await send("PreToolUse", { call: { kind: "mcp", server: "cortex", tool, id: "1", name: tool, args } }, session);
    return takeClaim(cortex.paths, "x", "gateway");
  };
  expect(await use("another_tool", { name: "x" }, {})).toBeUndefined();
  const held = [
    await use("skill", { name: "x" }, {}),
    await use("skill", { name: "x" }, { subagent: "a" }),
    await use("skill_mcp", { mcp_name: "x" }, { subagent: "b" }),
    await use("skill", { name: "x" }, { id: "s2" }),
  ];
  await send("SessionEnd", {}, { subagent: "a" });
  expect(held.map(existsSync)).toEqual([true, false, true, true]);
  await send("SessionEnd");
  expect(held.map(existsSync)).toEqual([false, false, false, true]);
});
