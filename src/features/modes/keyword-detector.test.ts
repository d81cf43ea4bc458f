import { expect, it } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { keywordDetector } from "./keyword-detector.js";

it("enters ultrawork only for the whole word, outside code and file names", async () => {
  const { send } = await hookRig([keywordDetector]);
  const yes = [
    "ulw fix the login bug",
    "Fix it. ULTRAWORK.",
    "(ulw) go",
    "ulw: go",
    '"ulw go"',
    "ulw修复登录",
    "/ulw-loop x",
  ];
  const no = [
    "the bulwark",
    "`ulw`",
    "```\nulw\n```",
    "~~~\nulw",
    "open ulw.ts",
    "in src/ulw",
    "ulw/a",
    "my-ulw",
    "ulw_mode",
    "a.ulw",
    "ulw()",
    "--ulw",
    "C:\\ulw",
  ];
  const entered = [];
  for (const text of [...yes, ...no]) if ((await send("Message", { text })).inject) entered.push(text);
  expect(entered).toEqual(yes);
});

it("raises the effort until the user's next prompt, and never lowers it", async () => {
  const { send } = await hookRig([keywordDetector]);
  expect((await send("Message", { text: "ulw go", effort: "low" })).setParams.params).toEqual({ effort: "high" });
  expect(await send("Message", { text: "ulw", synthetic: true })).toEqual({ setParams: expect.anything() });
  expect((await send("Params", { effort: "medium" })).setParams.params).toEqual({ effort: "high" });
  expect(await send("Params", { effort: "max" })).toEqual({});
  expect((await send("PostCompact")).inject.text).toContain("Ultrawork mode");
  await send("Message", { text: "thanks" });
  expect(await send("Params")).toEqual({});
});

it("leaves planners and sub-agents alone", async () => {
  const { send } = await hookRig([keywordDetector]);
  expect(await send("Message", { text: "ulw" }, { agent: "plan" })).toEqual({});
  expect(await send("Message", { text: "ulw" }, { subagent: "x" })).toEqual({});
});

it("has search and analyze modes only for those who opt in", async () => {
  const text = "find the leak and debug it";
  expect(await (await hookRig([keywordDetector])).send("Message", { text })).toEqual({});
  const { send } = await hookRig([keywordDetector], { config: { keywords: { search: true, analyze: true } } });
  expect((await send("Message", { text })).inject.text).toMatch(/^Search mode.*\n\nAnalyze mode/);
});
