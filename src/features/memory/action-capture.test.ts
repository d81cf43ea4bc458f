import { expect, test } from "vitest";
import { git } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { describeScope } from "../../memory/scopes.js";
import { listSources, readCursor } from "../../memory/sources.js";
import { actionCapture } from "./action-capture.js";
import { capture } from "./capture.js";

const stored = async ({ cortex, scopeId }, actions = true) =>
  (await listSources(cortex.ledger, scopeId, { limit: 10, actions })).reverse();
const ran = (command, id = "1") => ({
  call: { kind: "shell", command, id, name: "Bash", args: {} },
  output: "collected 3 items\nKeyError: vat",
  failed: true,
  exitCode: 1,
});

test("actions stand between the prompt and the reply, with the branch and commit, and are not conversation", async () => {
  const rig = await hookRig([capture, actionCapture]);
  git(rig.root, "checkout", "-qb", "fix/vat");
  git(rig.root, "commit", "--allow-empty", "-qm", "Start");
  git(rig.root, "pack-refs", "--all");
  await rig.send("Message", { text: "Fix the total" });
  await rig.send("PostToolUse", ran("pytest"));
  await rig.send("PostToolUse", ran("pytest"));
  await rig.send("PostToolUse", ran("tox"), { subagent: "helper" });
  await rig.send("Stop", { reply: "Done." });

  const sources = await stored(rig);
  const texts = ["Fix the total", "$ pytest\nexit 1\nKeyError: vat", "$ tox\nexit 1\nKeyError: vat", "Done."];
  const commit_id = String(git(rig.root, "rev-parse", "HEAD")).trim();
  expect(sources).toMatchObject(texts.map((content) => ({ content, branch: "fix/vat", commit_id })));
  const conversation = [sources[0], sources[3]];
  expect(await stored(rig, false)).toEqual(conversation);
  expect((await readCursor(rig.cortex.ledger, rig.scopeId, "extraction", 10)).sources).toEqual(conversation);
  expect(await describeScope(rig.cortex.ledger, rig.scopeId)).toMatchObject({ sources: 2, actions: 2 });
});

test("the tool call is answered while the database is busy, and a shutdown waits for the action", async () => {
  const rig = await hookRig([actionCapture]);
  const { ledger } = rig.cortex;
  const write = ledger.write.bind(ledger);
  let release = () => {};
  const busy = new Promise((resolve) => {
    release = resolve;
  });
  ledger.write = (...args) => busy.then(() => write(...args));
  await rig.send("PostToolUse", ran("pytest"));
  expect(await stored(rig)).toEqual([]);
  release();
  await rig.restart();
  expect(await stored(rig)).toHaveLength(1);
});

test.each([
  [{ capture: { actions: false } }, 0],
  [{ capture: { prompts: false, replies: false } }, 0],
  [{ capture: { prompts: false, replies: false, actions: true } }, 1],
  [{ disabled_hooks: ["memory-capture"] }, 0],
])("with %j, %i are kept", async (config, count) => {
  const rig = await hookRig([capture, actionCapture], { config });
  await rig.send("PostToolUse", ran("pytest"));
  await rig.settle();
  expect(await stored(rig)).toHaveLength(count);
});
