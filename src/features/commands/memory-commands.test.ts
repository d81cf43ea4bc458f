import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { getMemory } from "../../memory/memories.js";
import { listRecords } from "../../memory/records.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { handoffHooks } from "../handoffs/index.js";
import { memoryHooks } from "../memory/index.js";
import { commandHooks } from "./index.js";

const rig = (options = {}) => hookRig([sessionTracker, ...memoryHooks, ...handoffHooks, ...commandHooks], options);

test("/remember saves a personal memory, which /recall gives as often as it is asked", async () => {
  const { send, cortex } = await rig();
  const saved = await send("Message", { text: "/remember staging runs on port 8443" });
  expect(saved.notify).toEqual([expect.stringContaining("Undo: cortex retire 1")]);
  expect(await getMemory(cortex.ledger, { id: 1 })).toMatchObject({
    content: "staging runs on port 8443",
    personal: true,
  });
  for (const text of ["$recall staging", "/cortex:recall staging"]) {
    const { inject, notify } = await send("Message", { text }, { id: "s2" });
    expect([inject.text, notify]).toEqual([expect.stringContaining("port 8443"), ["Cortex: recalled #1"]]);
  }
});

test("/recall reads what holds in all projects", async () => {
  const { send } = await rig();
  await send("Message", { text: "/remember in all my projects, avoid emojis" });
  expect((await send("Message", { text: "/recall emojis" })).notify).toEqual(["Cortex: recalled #1"]);
});

test("/forget hides and recalls nothing, and a command without its text says what is missing", async () => {
  const { send } = await rig();
  await send("Message", { text: "/remember the Acme login is in the vault" });
  const { inject } = await send("Message", { text: "/forget the Acme login" }, { id: "s2" });
  expect(inject.text).toContain("hid memory #1");
  expect(inject.text).not.toContain("vault");
  expect((await send("Message", { text: "/remember" })).notify).toEqual([expect.stringContaining("what to remember")]);
});

test("/handoff saves this session's work before the model answers, and not another's", async () => {
  const { send, cortex, scopeId } = await rig();
  await send("Message", { text: "Move billing to the ledger API" });
  await send("Stop", { reply: "Routes remain." });
  const written = () => listRecords(HANDOFFS, cortex.ledger, scopeId, { kinds: ["handoff"] });
  expect((await send("Message", { text: "/handoff" }, { id: "s2" })).inject.text).toContain('"create", objective');
  expect(await written()).toEqual([]);
  await send("Message", { text: "/handoff port the routes" });
  expect(await written()).toMatchObject([
    { objective: "Move billing to the ledger API", next_step: "port the routes" },
  ]);
});

test("the user's own command of that name wins, unless Cortex's is named", async () => {
  const { send } = await rig({ files: { ".claude/commands/remember.md": "Write it in NOTES.md" } });
  expect(await send("Message", { text: "/remember tabs" })).toEqual({});
  expect((await send("Message", { text: "/cortex:remember tabs" })).notify).toHaveLength(1);
});
