// The same settings, commands and rule files on Claude Code itself, and through Cortex on Codex.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeCode, Codex, createWorld, read, shell } from "./harness/index.js";

const denies = (reason) => {
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: reason,
  };
  return `echo '${JSON.stringify({ hookSpecificOutput })}'`;
};
const ANSWERS = {
  json1: `${denies("SAID-json")}; exit 1`,
  json2: `${denies("SAID-json")}; exit 2`,
  both2: `${denies("SAID-json")}; echo SAID-stderr >&2; exit 2`,
  old1: `echo '{"decision":"block","reason":"SAID-json"}'; exit 1`,
  allow2: `echo '{"decision":"approve"}'; echo SAID-stderr >&2; exit 2`,
  plain1: "echo SAID-stderr >&2; exit 1",
};
const settings = (...commands) =>
  JSON.stringify({ hooks: { PreToolUse: [{ hooks: commands.map((command) => ({ type: "command", command })) }] } });
const marks = (name) => `echo "$CLAUDE_PROJECT_DIR" > "$HOME/${name}"`;
const cases = Object.entries(ANSWERS).map(([name, answer]) => `*"touch ${name}"*) ${answer};;`);

const FILES = {
  ".claude/settings.json": settings(marks("root")),
  ".claude/settings.local.json": settings(marks("root-local")),
  "app/.claude/settings.json": settings(marks("start"), `case $(cat) in ${cases.join(" ")} esac`),
  "app/.claude/settings.local.json": settings(marks("start-local")),
  ".claude/rules/always.md": "RULE-always",
  ".claude/rules/deep/described.md": "---\ndescription: no paths\n---\nRULE-described",
  ".claude/rules/source.md": '---\npaths: ["**/*.ts"]\n---\nRULE-source',
  ".claude/rules/styles.md": '---\npaths: ["**/*.css"]\n---\nRULE-styles',
  "app/.claude/rules/start.md": "RULE-start",
  "app/main.ts": "export {};\n",
  ".claude/skills/pair/SKILL.md":
    "---\ndescription: d\narguments: [first, second, third]\n---\n" +
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code's placeholders
    "<<$0|$1|$ARGUMENTS[1]|$2|$ARGUMENTS[5]|$ARGUMENTS|$first|$third|$other|\\$1|$1.50|$100|$1,000|$1x|${CLAUDE_SKILL_DIR}|${CLAUDE_PROJECT_DIR}|${CLAUDE_SESSION_ID}>>",
  "app/.claude/commands/plain.md": "<<No placeholder.",
};

async function outcomes(Host) {
  const world = await createWorld();
  const host = new Host(world);
  const cwd = join(world.repo("shop", FILES), "app");
  world.write(".claude/rules/mine.md", "RULE-mine");
  if (Host !== ClaudeCode) {
    await host.setup();
    expect((await world.cortex(["trust", "--yes"], { cwd })).code).toBe(0);
  }
  const names = Object.keys(ANSWERS);
  const script = [...names.map((name) => shell(`touch ${name}`)), read("main.ts"), "Done."];
  const turn = await host.run({ cwd, prompt: '/pair alpha "be ta"', script });
  const plain = await host.run({ cwd, prompt: "/plain alpha", script: ["Done."] });

  const portable = (text) => text?.replaceAll(dirname(cwd), "ROOT").replaceAll(turn.sessionId, "ID").trim();
  const rules = ({ text }) => text.match(/RULE-\w+/g)?.sort();
  const marked = (name) => existsSync(join(world.home, name)) && portable(world.read(name));
  return {
    calls: names.map((name, at) => {
      // Claude Code quotes a failed hook's command before its reason.
      const said = turn.last.results[at]
        .split("esac")
        .at(-1)
        .match(/SAID-\w+/g);
      return { name, ran: existsSync(join(cwd, name)), said };
    }),
    projectFolders: ["root", "root-local", "start", "start-local"].map(marked),
    rules: { atFirst: rules(turn.requests[0]), afterReading: rules(turn.last) },
    skill: portable(turn.requests[0].text.match(/<<alpha.*>>/)?.[0]),
    command: plain.last.text.match(/<<No placeholder\.\s*(ARGUMENTS: \w+)?/)?.[1],
  };
}

test("Claude Code's files have the same outcome on another host", async () => {
  const real = await outcomes(ClaudeCode);
  expect(real.calls[0]).toEqual({ name: "json1", ran: false, said: ["SAID-json"] });
  expect(real.skill).toMatch(/^<<alpha\|be ta\|be ta\|/);
  expect(real.rules.atFirst).toContain("RULE-always");
  expect(await outcomes(Codex)).toEqual(real);
});
