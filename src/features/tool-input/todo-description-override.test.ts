import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { todoDescriptionOverride } from "./todo-description-override.js";

test("describes only the todo tool anew", async () => {
  const { send } = await toolRig([todoDescriptionOverride]);
  const described = (kind) => send("ToolDefinition", { kind, name: kind, description: "old" });
  expect((await described("todo")).replaceOutput.output).toContain("one to three tool calls");
  expect(await described("read")).toEqual({});
});
