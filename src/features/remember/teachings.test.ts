import { expect, test } from "vitest";
import { correctionsIn, statementsIn } from "./teachings.js";

test.each([
  ["Remember that staging runs on port 8443.", "staging runs on port 8443.", "fact"],
  ["please remember: I prefer small commits", "I prefer small commits", "preference"],
  ["The VPN host is heron. Remember that.", "The VPN host is heron.", "fact"],
  ["Fix the build, and from now on run the linter first", "from now on run the linter first", "preference"],
  ["Use tabs from now on", "Use tabs from now on", "preference"],
  ["Add lodash. Always use pnpm in this repo.", "Always use pnpm in this repo.", "preference"],
  ["No, never commit `.env` files!", "never commit `.env` files!", "preference"],
  ["Use pnpm, never npm", "Use pnpm, never npm", "preference"],
  ["When you write tests, always use vitest", "When you write tests, always use vitest", "preference"],
  ["From now on:\n- answer in Spanish", "From now on: answer in Spanish", "preference"],
  ["It failed:\n```\nboom\n```\nNever skip the tests.", "Never skip the tests.", "preference"],
  ["Recuerda que la base de datos es Postgres 16", "la base de datos es Postgres 16", "fact"],
  ["A partir de ahora, responde en español", "A partir de ahora, responde en español", "preference"],
  ["Por favor, nunca hagas push a main", "nunca hagas push a main", "preference"],
  ["Remember staging is on port 8443", "staging is on port 8443", "fact"],
  ["Remember that the exporter is broken on Windows", "the exporter is broken on Windows", "fact"],
  ["Remember that when we deploy, the cache is cold", "when we deploy, the cache is cold", "fact"],
  ["remember that you're not allowed to push", "you're not allowed to push", "preference"],
  ["Remember not to touch the vendor folder", "Remember not to touch the vendor folder", "preference"],
  ["Don't forget that CI runs on ARM", "CI runs on ARM", "fact"],
  ["from now on no emojis", "from now on no emojis", "preference"],
  ["Going forward, use vitest", "Going forward, use vitest", "preference"],
  ["Always run the tests yourself", "Always run the tests yourself", "preference"],
  ["Commit messages should always be in English", "Commit messages should always be in English", "preference"],
  ["No olvides que el puerto es 8443", "el puerto es 8443", "fact"],
  ["We always use tabs", "We always use tabs", "preference"],
  ["Always use the following format: type(scope)", "Always use the following format: type(scope)", "preference"],
  ["每次提交前都要运行测试", "每次提交前都要运行测试", "preference"],
  ["Usa siempre pnpm", "Usa siempre pnpm", "preference"],
  ["请记住，测试数据库在 5433 端口。", "测试数据库在 5433 端口。", "fact"],
  ["以后都用中文回答", "以后都用中文回答", "preference"],
  ["永远不要直接推送到 main 分支", "永远不要直接推送到 main 分支", "preference"],
  ["从现在开始，提交信息用英文", "从现在开始，提交信息用英文", "preference"],
])("keeps %j", (prompt, text, type) => {
  expect(statementsIn(prompt)).toEqual([{ text, type, everywhere: false }]);
});

test.each([
  "In all my projects, use conventional commits",
  "Always sign commits in all my repos",
  "Remember that in all my projects the licence is MIT",
  "En todos mis proyectos, usa pnpm",
  "在我所有的项目中，都使用 pnpm",
])("%j holds everywhere", (prompt) => {
  expect(statementsIn(prompt)).toMatchObject([{ type: "preference", everywhere: true }]);
});

test.each([
  "it always fails",
  "Always fails on CI.",
  "You always forget the tests",
  "Never mind, use the other one",
  "never run into this before",
  "Do you remember that we use pnpm?",
  "remember that bug we fixed last week",
  "Remember to close the file",
  "Should we always use pnpm?",
  'The README says "Be careful. Always use pnpm."',
  "The guide says: Keep it short. Never use var.",
  "Translate this\nAlways use pnpm.",
  "Here is their style guide:\n\nAlways use tabs.\nNever use var.",
  "> Always use pnpm\nis that right",
  "```\nAlways use pnpm\n```",
  "# Rules\n\nAlways use pnpm.",
  "<task-notification>Always use pnpm.</task-notification>",
  "remember that weird bug we fixed",
  "Fix the parser. Keep in mind that the input may be empty.",
  "Going forward with option B",
  "In the future, we might add Redis",
  "Always allow button does nothing",
  "Never show the banner to admins",
  "The modal should never close on a click outside",
  "以后用户会越来越多",
  "永远加载不出来",
  "Never do that again",
  "We never set the header, that's the bug",
  "Always run out of memory on CI",
  "Never return null from this function",
  "Always use this template:\nfoo",
  "Siempre usa mucha memoria",
  "记住密码功能有 bug",
  "总是用不了",
  "Always use the mock for now",
  "Write a parser for dates. Always return a list. Never throw.",
  "Update the licence in all my repos",
  "In all my projects the build is broken",
  "don't touch generated/",
  "Siempre falla el build",
  "Nunca funciona",
  "¿Recuerdas que usamos pnpm?",
  "测试总是失败",
  "你还记得我们用 pnpm 吗",
  "以后再说",
  "这次不要用 npm",
])("keeps nothing of %j", (prompt) => {
  expect(statementsIn(prompt)).toEqual([]);
});

test.each([
  ["Use pnpm, never npm", [{ command: "npm" }]],
  ["no, use uv instead of pip.", [{ command: "pip" }]],
  ["From now on, don't use npm or yarn", [{ command: "npm" }, { command: "yarn" }]],
  ["never run `prisma migrate reset`", [{ command: "prisma migrate reset" }]],
  ["Never use git reset --hard", [{ command: "git reset --hard" }]],
  ["never force-push", [{ command: "git push --force" }]],
  ["don't touch generated/", [{ path: "generated/" }]],
  ["Stop editing package-lock.json by hand.", [{ path: "package-lock.json" }]],
  ["Do not modify the vendor folder", [{ path: "vendor" }]],
  ["Usa pnpm, nunca npm", [{ command: "npm" }]],
  ["No toques la carpeta generated/", [{ path: "generated/" }]],
  ["用 pnpm，不要用 npm", [{ command: "npm" }]],
  ["不要修改 generated/ 目录", [{ path: "generated/" }]],
  ["Never push to main", [{ command: "git push main" }]],
  ["don't use --no-verify", [{ command: "git --no-verify" }]],
  ["leave vendor/ alone", [{ path: "vendor/" }]],
  ["Fix the header. Never edit src/api.ts.", [{ path: "src/api.ts" }]],
  ["Fix the header but don't touch src/api.ts", []],
  ["Use tabs, never spaces", []],
  ["Never run npm publish without asking", []],
  ["don't touch src/a.ts for now", []],
  ["don't change the behaviour", []],
  ["why don't you use npm?", []],
])("the rules of %j", (prompt, rules) => {
  expect(correctionsIn(prompt).flatMap((correction) => correction.rules)).toEqual(rules);
});

test("corrections of one thing have one subject, however they are worded", () => {
  const subjects = [
    "Don't use default exports",
    "no, use named exports, not default exports.",
    "stop using default exports",
  ];
  expect(subjects.map((prompt) => correctionsIn(prompt)[0]?.subject)).toEqual(Array(3).fill("default exports"));
});
