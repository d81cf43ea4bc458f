import { chmodSync, existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempHome } from "../../../test/support/home.js";
import { runSetup } from "../../../test/support/setup.js";
import { claudeCodeSetup } from "../claude-code/setup.js";
import { codexSetup } from "../codex/setup.js";
import { setupContext } from "./context.js";
import { planInstall, planRemoval } from "./plan.js";

function linked(name, target = join(tempDir(), "file")) {
  const { home, env } = tempHome();
  const link = join(home, name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(target, link);
  const store = (text) => {
    if (existsSync(target)) chmodSync(target, 0o644);
    writeFileSync(target, text);
    chmodSync(target, 0o444);
  };
  return { home, link, target, store, context: setupContext(env) };
}

test.each([".codex/config.toml", ".codex/hooks.json"])(
  "a read-only %s is named, with text that then passes",
  (name) => {
    const { home, link, target, store, context } = linked(name);
    store("");
    let message = "";
    try {
      runSetup("install", codexSetup, context);
    } catch (error) {
      message = error.message;
    }
    expect(message).toContain(`${link} is a link to ${target}, which is read-only`);
    expect(existsSync(join(home, ".codex/cortex"))).toBe(false);

    const added = message.slice(message.indexOf("\n\n"));
    store(added);
    runSetup("install", codexSetup, context);
    expect(planRemoval(codexSetup, context).notes).toEqual([expect.stringContaining(link)]);
    runSetup("remove", codexSetup, context);
    expect(readFileSync(link, "utf8")).toBe(added);
  },
);

test("where only the todo tools need the file, the rest is installed", () => {
  const { link, store, context } = linked(".claude/settings.json");
  store("{}");
  expect(planInstall(claudeCodeSetup, context).notes[0]).toMatch(
    /read-only[\s\S]*"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"/,
  );
  expect(runSetup("install", claudeCodeSetup, context).length).toBeGreaterThan(5);
  expect(readFileSync(link, "utf8")).toBe("{}");
});

test("a read-only folder in the place of Cortex's own files is named", () => {
  const { link, target, context } = linked(".claude/skills");
  mkdirSync(target, { mode: 0o555 });
  expect(() => planInstall(claudeCodeSetup, context)).toThrow(`${link} is a link to ${target}`);
});

test("a dangling link is written through, and dangles again after removal", () => {
  const { link, target, context } = linked(".claude/settings.json");
  runSetup("install", claudeCodeSetup, context);
  expect(readFileSync(target, "utf8")).toContain("TODO_TOOLS");
  runSetup("remove", claudeCodeSetup, context);
  expect([readlinkSync(link), existsSync(target)]).toEqual([target, false]);
});

test("a link into a missing folder is kept, and nothing is written", () => {
  const { home, link, target, context } = linked(".claude/settings.json", join(tempDir(), "dotfiles/file"));
  expect(() => runSetup("install", claudeCodeSetup, context)).toThrow("whose folder is missing");
  expect([readlinkSync(link), existsSync(join(home, ".claude/skills"))]).toEqual([target, false]);
});
