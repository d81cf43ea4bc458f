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
    "find the leak ulw",
    "it fails, find out why ulw",
    "i would like ultrawork on this one",
    "Can you fix it with ulw?",
    "ulw why does the build fail?",
    "Why is it slow? Don't guess. ulw",
    "Don't stop until it works, ultrawork",
    'ulw rename "a" to "b"',
  ];
  const no = [
    "the bulwark",
    "Do not use ultrawork",
    "Fix it without ulw.",
    "I don’t want you to use ultrawork mode here",
    "no ulw please",
    "ulw off",
    "不要用ulw",
    "What is ultrawork?",
    "what does ulw do",
    "ulw?",
    "Should I use ulw for this?",
    "Can you explain ultrawork?",
    "how do i turn on ultrawork",
    "Explain how ultrawork works",
    "I wonder whether ulw helps here",
    "tell me when ultrawork applies",
    "i hate ultrawork",
    "rename ultrawork to turbo in the docs",
    "grep for ulw in the repo",
    "last time ulw broke everything",
    "Ultrawork is too eager",
    'The docs say "ulw fix it" starts a mode',
    '"the docs say \\"ulw fix it\\" here"',
    "He wrote:\n> ulw fix it",
    "Add 'ulw' to the word list",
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
