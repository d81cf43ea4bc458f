import { expect, test } from "vitest";
import { git } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { getSession } from "../../memory/sessions.js";
import { listSources } from "../../memory/sources.js";
import { frame } from "../../text/frame.js";
import { capture } from "./capture.js";
import { scopeWatch } from "./scope-watch.js";

const stored = async ({ cortex, scopeId }) =>
  (await listSources(cortex.ledger, scopeId, { limit: 10 }))
    .map(({ author, content }) => `${author}: ${content}`)
    .reverse();

test("prompts and replies are kept, without secrets or what Cortex injected", async () => {
  const rig = await hookRig([capture]);
  await rig.send("SessionStart", { source: "startup" });
  await rig.send("Message", { text: `${frame("recalled")}\nuse port 80 <private>pin 1234</private>` });
  await rig.send("Message", { text: "keep going", synthetic: true });
  await rig.send("Message", { text: "<private>all of it" });
  await rig.send("Stop", { reply: "Done." });
  await rig.send("SessionEnd");
  expect(await stored(rig)).toEqual(["user: use port 80 [REDACTED]", "assistant: Done."]);
  expect((await getSession(rig.cortex.ledger, "s1")).ended_at).toBeDefined();
});

test("either side can be turned off", async () => {
  const rig = await hookRig([capture], { config: { capture: { prompts: false } } });
  await rig.send("Message", { text: "a question" });
  await rig.send("Stop", { reply: "an answer" });
  expect(await stored(rig)).toEqual(["assistant: an answer"]);
});

test("after the remote changes, each session is told of the former scope", async () => {
  const { send, root, scopeId } = await hookRig([scopeWatch, capture]);
  expect(await send("Message", { text: "first" })).toEqual({});
  git(root, "remote", "set-url", "origin", "https://example.com/new-owner/renamed");
  const told = { notify: [expect.stringContaining(`cortex scope merge ${scopeId} git:example.com/new-owner/renamed`)] };
  expect(await send("Message", { text: "second" })).toEqual(told);
  expect(await send("Message", { text: "third" })).toEqual({});
  expect(await send("Message", { text: "fourth" }, { id: "s2" })).toEqual(told);
});
