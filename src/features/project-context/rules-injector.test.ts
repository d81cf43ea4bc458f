import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { toolRig } from "../../../test/support/tool-calls.js";
import { rulesInjector } from "./rules-injector.js";

const rule = (frontMatter, body) => `---\n${frontMatter}\n---\n${body}\n`;
const marksOf = ({ inject }) => inject?.text.match(/MARK_\w+/g);

test("adds matching rules, nearest first, each text once", async () => {
  const { after, read, edit, cortex } = await toolRig([rulesInjector], {
    host: "opencode",
    files: {
      "pkg/src/a.ts": "",
      "pkg/.cursor/rules/near.mdc": rule("globs: src/*.ts", "MARK_NEAR"),
      ".claude/rules/deep/ts.md": rule("paths:\n  - pkg/**/*.ts", "MARK_CLAUDE"),
      ".sisyphus/rules/twin.md": rule("alwaysApply: true", "MARK_NEAR"),
      ".sisyphus/rules/plain.md": "MARK_PLAIN",
      ".github/instructions/py.instructions.md": rule('applyTo: "**/*.py"', "MARK_PY"),
      ".github/copilot-instructions.md": "MARK_COPILOT",
    },
  });
  writeFiles(cortex.paths.userHome, { ".opencode/rules/u.md": rule("alwaysApply: true", "MARK_USER") });
  expect(marksOf(await after(read("pkg/src/a.ts")))).toEqual(["MARK_NEAR", "MARK_CLAUDE", "MARK_COPILOT", "MARK_USER"]);
  expect(marksOf(await after(edit("b.py", "", "")))).toEqual(["MARK_PY"]);
  expect(marksOf(await after(read("pkg/src/a.ts"), {}, { host: "claude-code" }))).not.toContain("MARK_CLAUDE");
});

test("Claude's rules without paths come with the first prompt, and no other tool's do", async () => {
  const files = {
    ".claude/rules/a.md": "MARK_A",
    ".claude/rules/b.md": rule("paths: x", "MARK_B"),
    ".cursor/rules/c.md": "MARK_C",
  };
  const { send } = await hookRig([rulesInjector], { host: "codex", files });
  expect(marksOf(await send("Message", { text: "hello" }))).toEqual(["MARK_A"]);
  expect(await send("Message", { text: "again" })).toEqual({});
});

test.each([
  ["globs: *.js, *.{ts,tsx}", true],
  ["globs: [*.js, *.ts]", true],
  ["globs: *.ts # sources", true],
  ["paths:\n  - **/*.ts", true],
  ["globs: ./app/", true],
  ["globs: app/(auth)/**", true],
  ["globs: app/*/[id]/*.ts", true],
  ['globs: ["**/*.ts", "!app/**"]', false],
  ["globs: app/*.ts", false],
  ["globs:\nalwaysApply: false", false],
])("%j applies to app/(auth)/[id]/page.ts: %s", async (frontMatter, applies) => {
  const saved = `\uFEFF${rule(frontMatter, "MARK_RULE").replaceAll("\n", "\r\n")}`;
  const { after, write } = await toolRig([rulesInjector], { files: { ".cursor/rules/r.mdc": saved } });
  const effects = await after(write("app/(auth)/[id]/page.ts", ""));
  expect([marksOf(effects), effects.notify]).toEqual([applies ? ["MARK_RULE"] : undefined, undefined]);
});

test("reports a bad rule once and keeps the others", async () => {
  const { after, write, path } = await toolRig([rulesInjector], {
    files: {
      ".cursor/rules/a.mdc": "---\nglobs: x\n",
      ".cursor/rules/b.mdc": rule(`globs: ${"*a".repeat(300)}`, "MARK_SLOW"),
      ".cursor/rules/c.mdc": rule("alwaysApply: true", "MARK_GOOD"),
    },
  });
  symlinkSync(
    writeFiles(tempDir(), { "o.md": rule("alwaysApply: true", "MARK_OUTSIDE") }),
    path(".cursor/rules/linked"),
  );
  const effects = await after(write("x", ""));
  expect(marksOf(effects)).toEqual(["MARK_GOOD"]);
  expect(effects.notify.join("\n")).toMatch(/a\.mdc.*no closing[^\n]*\n.*b\.mdc.*500 characters.*\n.*o\.md is a link/);
  expect(await after(write("x", ""))).toEqual({});
});

test("on Copilot, adds only the rules that Copilot does not load", async () => {
  const always = (mark) => rule("alwaysApply: true", mark);
  const { after, read } = await toolRig([rulesInjector], {
    host: "copilot",
    files: {
      "a.ts": "",
      ".cursor/rules/a.mdc": always("MARK_CURSOR"),
      ".claude/rules/a.md": always("MARK_CLAUDE"),
      ".github/instructions/a.instructions.md": always("MARK_OWN"),
      ".github/copilot-instructions.md": "MARK_GENERAL",
    },
  });
  expect(marksOf(await after(read("a.ts")))).toEqual(["MARK_CURSOR"]);
});
