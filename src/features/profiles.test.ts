import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { git, writeFiles } from "../../test/support/home.js";
import { hookRig } from "../../test/support/hooks.js";
import { configSchema } from "../config/schema.js";
import { termsOf } from "../hosts/setup/terms.js";
import { contextInjector } from "../pipeline/context-injector.js";
import { whyOff } from "../pipeline/select.js";
import { BUILT_IN_HOOKS } from "./registry.js";

const FILES = {
  "a.ts": "one\n",
  "README.md": "MARK",
  "out.js": "built\n",
  ".gitignore": "out.js\n",
  ".sisyphus/plans/p.md": "- [ ] a task\n",
};
const MIGRATION = { text: "Run the migration on production", status: "pending" };
const settingsOf = (config) => ({ config: configSchema.parse(config), warnings: [], untrustedDisabledHooks: [] });

async function session(profile, config = {}) {
  const hooks = BUILT_IN_HOOKS.filter((hook) => hook !== contextInjector && hook.name !== "session-notification");
  const rig = await hookRig(hooks, { config: { profile, ...config }, files: FILES });
  const call = (action) => ({ id: "c", name: "tool", args: {}, ...action });
  return {
    ...rig,
    change: (op, name, after = "two") =>
      call({
        kind: "change",
        changes: [{ path: join(rig.root, name), op, edits: [{ before: op === "write" ? "" : "one", after }] }],
      }),
    call,
    async shell(command, work, failed = false) {
      await rig.send("PreToolUse", { call: call({ kind: "shell", command }) });
      await work();
      await rig.send("PostToolUse", {
        call: call({ kind: "shell", command }),
        output: "",
        failed,
        exitCode: Number(failed),
      });
    },
    /** One turn, which may write a todo list. Gives the effects of its stop. */
    async turn(text, todos, where = {}) {
      await rig.send("Message", { text }, where);
      if (todos) await rig.send("Todos", { todos }, where);
      return rig.send("Stop", { reply: "Done." }, where);
    },
  };
}

describe("the standard profile", () => {
  it.each([
    ["migrate the database", {}, false],
    ["migrate, and do not use ultrawork", {}, false],
    ["migrate the Oracle database", {}, false],
    ["ulw migrate", {}, true],
    ["/ralph-loop migrate", {}, true],
    ["/start-work", {}, true],
    ["migrate", { agent: "sisyphus" }, true],
  ])("after %j %j forces a turn: %s", async (text, where, forced) => {
    const { turn } = await session("standard");
    expect("continue" in (await turn(text, [MIGRATION], where))).toBe(forced);
  });

  it("stays strict in that session alone, also after a restart", async () => {
    const { turn, restart } = await session("standard");
    await turn("ulw look around");
    await restart();
    expect((await turn("migrate", [MIGRATION])).continue).toBeDefined();
    expect((await turn("migrate", [MIGRATION], { id: "other" })).continue).toBeUndefined();
  });

  it.each([
    ["ask the oracle, then migrate", true],
    ["migrate", false],
  ])("after %j and a task for the oracle is strict: %s", async (text, strict) => {
    const { send, call, turn } = await session("standard");
    await send("Message", { text });
    await send("PreToolUse", { call: call({ kind: "task", agent: "oracle", prompt: "Is it safe?" }) });
    expect("continue" in (await turn("and now", [MIGRATION]))).toBe(strict);
  });

  it("refuses only a write tool that replaces an unread file which is worth keeping", async () => {
    const { send, change, call, shell, root } = await session("standard");
    const refused = async (asked) => "block" in (await send("PreToolUse", { call: asked }));
    expect(await refused(change("write", "a.ts"))).toBe(true);
    await shell("scaffold", () => sleep(20).then(() => writeFiles(root, { "made.ts": "generated" })));
    await sleep(20);
    writeFiles(root, { "theirs.ts": "typed by the user" });
    expect(await refused(change("write", "theirs.ts"))).toBe(true);
    const passing = [
      change("modify", "a.ts"),
      change("delete", "a.ts"),
      change("write", "out.js"),
      change("write", "made.ts"),
      change("write", "new.ts"),
      call({ kind: "shell", command: "echo 20 > a.ts" }),
    ];
    for (const asked of passing) expect(await refused(asked), JSON.stringify(asked)).toBe(false);

    const read = await send("PostToolUse", {
      call: call({ kind: "read", path: join(root, "a.ts") }),
      output: "one",
      failed: false,
    });
    expect(read).toEqual({});
    writeFiles(root, { "a.ts": "formatted\n" });
    expect(await refused(change("write", "a.ts"))).toBe(false);
  });

  it("checks comments only in files that will be kept", async () => {
    const { send, change, root } = await session("standard");
    writeFiles(root, { "check_links.js": "" });
    git(root, "add", "check_links.js");
    const kept = ["src/a.js", "tests/test_a.js", "b.test.js", "check_links.js"];
    const flagged = [];
    for (const name of [...kept, "out.js", "repro.js", "tmp/a.js", "app/test_fix.js", "../elsewhere.js"]) {
      const call = change("write", name, "// Added a check\ncheck();\n");
      if (name === "check_links.js") writeFiles(root, { [name]: "// Added a check\ncheck();\n" });
      if (name === "out.js") writeFiles(root, { [name]: "// Added a check\ncheck();\n" });
      if ((await send("PostToolUse", { call, output: "", failed: false })).inject) flagged.push(name);
    }
    expect(flagged).toEqual(kept);
  });
});

it("the memory profile runs memory, handoffs and rules, and nothing that steers", async () => {
  const on = BUILT_IN_HOOKS.filter((hook) => !whyOff(hook, settingsOf({ profile: "memory" })));
  expect(on.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["memory-recall", "handoff-announcer", "approved-rules"]),
  );
  expect(on.filter(({ tier, required }) => tier !== "memory" && !required)).toEqual([]);
  expect(await (await session("memory")).turn("ulw migrate", [MIGRATION])).not.toHaveProperty("continue");
});

describe("continuation", () => {
  it("tells the user of each forced turn, and pursues only this prompt's todos until one resumes the rest", async () => {
    const { turn } = await session("strict");
    expect((await turn("migrate", [MIGRATION])).notify).toEqual([expect.stringContaining("automatic turn 1")]);
    expect(await turn("No, do not run it", [{ ...MIGRATION, status: "in_progress" }])).toEqual({});
    expect(await turn("What time is it?", [MIGRATION]).then(() => turn("And the date?"))).toEqual({});
    const { prompt } = (await turn("fix the typo", [MIGRATION, { text: "Fix the typo", status: "pending" }])).continue;
    expect([prompt.includes("typo"), prompt.includes("migration")]).toEqual([true, false]);
    expect((await turn("go on")).continue.prompt).toContain("migration");
  });

  it("a stop ends a loop, and holds a plan until it is resumed", async () => {
    const { turn } = await session("standard");
    await turn("/ralph-loop migrate");
    await turn("stop");
    expect((await turn("go on")).continue).toBeUndefined();
    expect((await turn("/start-work")).continue).toBeDefined();
    for (const text of ["stop", "What is left?"]) expect((await turn(text)).continue).toBeUndefined();
    expect((await turn("continue")).continue).toBeDefined();
  });

  it.each([
    [() => "make", true, 4],
    [(turn) => `make 2>&1 | tee run${turn}.log`, false, 4],
    [() => "make", false, 6],
    [(turn) => `make part${turn}`, true, 6],
  ])("a command that writes a file each time, case %#", async (command, failed, turns) => {
    const { send, shell, root } = await session("standard", { continuation: { max_turns: 6 } });
    await send("Message", { text: "ulw build it" });
    await send("Todos", { todos: [MIGRATION] });
    let count = 0;
    while ((await send("Stop", { reply: "Trying again." })).continue) {
      await shell(command(++count), () => writeFileSync(join(root, "build.log"), `${count}`), failed);
    }
    expect(count).toBe(turns);
  });
});

it("the terms follow the settings", () => {
  expect(termsOf(settingsOf({}))).toMatch(
    /standard.*your prompts.*may block.*ulw.*hooks and MCP.*mcp\.exa\.ai.*context7.*grep/s,
  );
  const terms = termsOf(settingsOf({ profile: "memory", capture: { prompts: false } }));
  expect(terms).toMatch(/never makes the agent continue.*no outside server/s);
  expect(terms).not.toMatch(/your prompts|hooks/);
});
