import { expect, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { saveMemory } from "../../memory/memories.js";
import { appendSources } from "../../memory/sources.js";
import { brief } from "./brief.js";
import { recall } from "./recall.js";

test("nothing that the session got or said is repeated until a compaction", async () => {
  const { cortex, scopeId, send, restart } = await hookRig([brief, recall]);
  await saveMemory(cortex.ledger, scopeId, { title: "Staging", content: "The staging port is 8443" });
  const said = {
    source_id: "a",
    session_id: "s1",
    content: "Our staging host is named heron",
    occurred_at: "2024-01-01",
  };
  await appendSources(cortex.ledger, scopeId, [said]);
  const ask = async (session = {}) => (await send("Message", { text: "staging host and port?" }, session)).inject?.text;

  const first = await ask();
  expect(first).toContain("8443");
  expect(first).not.toContain("heron");
  await restart();
  expect(await ask()).toBeUndefined();
  expect(await ask({ id: "s2" })).toContain("8443");
  await send("PostCompact");
  const again = await ask();
  expect(again).toContain("8443");
  expect(again).toContain("heron");
});

test("the brief holds what stands within 1,500 bytes, and returns after a compaction", async () => {
  const { cortex, scopeId, send } = await hookRig([brief, recall]);
  const save = (type, title, content) => saveMemory(cortex.ledger, scopeId, { type, title, content });
  await save("constraint", "Licences", "Never add a GPL dependency");
  await save("bugfix", "Flaky clock", "Froze the timers");
  for (let index = 0; index < 20; index++) await save("decision", `Choice ${index}`, "理由 and more. ".repeat(50));

  const { text } = (await send("SessionStart", { source: "startup" })).inject;
  expect(text).toContain("Never add a GPL dependency");
  expect(text).toContain("Choice 19");
  expect(text).not.toContain("Flaky");
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1500);
  expect(await send("Message", { text: "May I add a GPL dependency?" })).toEqual({});
  expect(await send("SessionStart", { source: "resume" })).toEqual({});
  expect((await send("PostCompact")).inject.text).toBe(text);
});
