import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hookRig } from "../../test/support/hooks.js";
import { BUILT_IN_HOOKS } from "../features/registry.js";

const HOOKS = BUILT_IN_HOOKS.filter(({ name }) => name !== "context-injector" && name !== "session-notification");
const MARKS = ["PROMPTMARK", "LOOPMARK", "REPLYMARK", "REPORTMARK", "COMMANDMARK", "TODOMARK", "OUTPUTMARK"];

/** Runs a session that has a mark in each kind of text, and returns the marks that any file of Cortex's then holds. */
async function marksKept(options, caller = {}) {
  const rig = await hookRig(HOOKS, options);
  const send = (type, payload) => rig.send(type, payload, {}, caller);
  const shell = { id: "1", name: "Bash", args: {}, kind: "shell", command: "echo COMMANDMARK" };
  const task = { id: "2", name: "Task", args: {}, kind: "task", prompt: "look around" };
  await send("SessionStart", { source: "startup" });
  await send("Message", { text: "Never rename the PROMPTMARK module, but document it" });
  await send("Todos", { todos: [{ text: "document TODOMARK", status: "pending" }] });
  await send("PostToolUse", { call: shell, output: `${"x\n".repeat(150_000)}OUTPUTMARK`, failed: false });
  await send("PreToolUse", { call: task });
  await rig.send("Stop", { reply: "REPORTMARK" }, { subagent: "a" }, caller);
  await send("PostToolUse", { call: task, output: "REPORTMARK", failed: false });
  await send("Message", { text: "/ralph-loop finish LOOPMARK" });
  const stop = await send("Stop", { reply: "REPLYMARK" });
  // What is not stored is still there for the session itself.
  expect(stop.continue.prompt).toContain("LOOPMARK");
  await rig.restart();
  const { dataDir, stateDir } = rig.cortex.paths;
  const bytes = [dataDir, stateDir]
    .filter((folder) => statSync(folder, { throwIfNoEntry: false }))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "latin1"))
    .join();
  return MARKS.filter((mark) => bytes.includes(mark));
}

test("by default each kind of text is kept", async () => {
  expect(await marksKept({})).toEqual(MARKS);
});

test.each([
  ["the user", { config: { disabled_hooks: ["memory-capture"] } }],
  ["an untrusted project", { files: { ".cortex/config.jsonc": { disabled_hooks: ["memory-capture"] } } }],
])("when %s disables memory-capture, only what the work itself needs is kept", async (_who, options) => {
  expect(await marksKept(options)).toEqual(["TODOMARK", "OUTPUTMARK"]);
});

test("capture.prompts and capture.replies each hold in every store", async () => {
  const without = (...marks) => MARKS.filter((mark) => !marks.includes(mark));
  expect(await marksKept({ config: { capture: { prompts: false } } })).toEqual(without("PROMPTMARK", "LOOPMARK"));
  expect(await marksKept({ config: { capture: { replies: false } } })).toEqual(without("REPLYMARK", "REPORTMARK"));
});

test.each([
  ["a blank scope", { explicitScope: " " }],
  ["a conversation without memory", { withoutMemory: true }],
])("%s leaves no text behind", async (_name, caller) => {
  expect(await marksKept({}, caller)).toEqual([]);
});
