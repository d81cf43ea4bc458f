import { expect, test } from "vitest";
import { tempCortex } from "../../test/support/home.js";
import { handoffMarkdown } from "./describe-work.js";
import { findHandoff, respondToHandoff, saveHandoff } from "./handoffs.js";
import { HANDOFFS } from "./kinds/handoff.js";
import { saveMemory } from "./memories.js";
import { purgeRow } from "./purge.js";
import { listRecords, readRecord } from "./records.js";

test("a claim is verified only by evidence that exists in the scope", async () => {
  const { ledger } = await tempCortex();
  const memory = await saveMemory(ledger, "s", { title: "t", content: "c" });
  const progress = ["mail me @ home", "schema done @ #1", { claim: "routes done", evidence: "src/a.ts:1-3" }];
  const handoff = await saveHandoff(
    ledger,
    "s",
    { objective: "Port <private>x</private>", progress },
    { checkCode: () => undefined },
  );
  expect(handoff).toMatchObject({ objective: "Port [REDACTED]", line: "default" });
  expect(handoff.progress).toEqual([
    { claim: "mail me @ home", basis: "declared" },
    { claim: "schema done", basis: "verified", evidence: `memory:${memory.uuid}` },
    { claim: "routes done", basis: "verified", evidence: "code:src/a.ts:1-3" },
  ]);
  await expect(saveHandoff(ledger, "other", { objective: "x", progress: ["done @ #1"] })).rejects.toThrow(
    /no memory 1/,
  );
  await expect(saveHandoff(ledger, "s", { progress: [{ claim: "done", evidence: "trust me" }] })).rejects.toThrow(
    /evidence must be/,
  );
});

test("lines are apart, revisions stay, and a stale writer gets the current one", async () => {
  const { ledger } = await tempCortex();
  const first = await saveHandoff(
    ledger,
    "s",
    { objective: "billing", branch: "pay", blockers: ["keys"] },
    { expected: 0 },
  );
  await saveHandoff(ledger, "s", { objective: "docs", branch: "pay", line: "docs" });
  await saveHandoff(ledger, "s", { branch: "pay", next_step: "webhooks" }, { expected: 1 });
  await expect(saveHandoff(ledger, "s", { branch: "pay", next_step: "late" }, { expected: 1 })).rejects.toMatchObject({
    code: "conflict",
    details: { current: { next_step: "webhooks" } },
  });
  const read = await readRecord(HANDOFFS, ledger, await findHandoff(ledger, "s", "pay"));
  expect(read.history.map(({ revision, next_step }) => [revision, next_step])).toEqual([
    [2, "webhooks"],
    [1, undefined],
  ]);
  expect(handoffMarkdown(read)).toMatch(
    /^# Handoff: pay[\s\S]*## Objective\n\nbilling\n\n## Blockers\n\n- keys\n\n## Next step\n\nwebhooks$/,
  );
  await expect(readRecord(HANDOFFS, ledger, { id: first.id, scope_id: "other" })).rejects.toMatchObject({
    code: "not_found",
  });
  await purgeRow(HANDOFFS, ledger, first);
  expect(await listRecords(HANDOFFS, ledger, "s", {})).toMatchObject([{ line: "docs" }]);
});

test("the receiver asks and accepts, an outcome closes the line, and new work starts afresh", async () => {
  const { ledger } = await tempCortex();
  const handoff = await saveHandoff(ledger, "s", { objective: "billing", blockers: ["keys"] });
  await expect(respondToHandoff(ledger, handoff, { action: "ask" })).rejects.toThrow(/note/);
  expect(await respondToHandoff(ledger, handoff, { action: "ask", note: "which keys?" })).toMatchObject({
    status: "asked",
    note: "which keys?",
  });
  expect((await respondToHandoff(ledger, handoff, { action: "accept" }, 2)).status).toBe("accepted");
  expect(await respondToHandoff(ledger, handoff, { action: "close", outcome: "partial" })).toMatchObject({
    status: "closed",
    outcome: "partial",
  });
  await expect(respondToHandoff(ledger, handoff, { action: "accept" })).rejects.toMatchObject({ code: "conflict" });
  expect(await saveHandoff(ledger, "s", { objective: "next" })).toMatchObject({
    id: handoff.id,
    revision: 5,
    status: "open",
    blockers: [],
  });
});

test("a new objective inherits nothing and replaces nothing, and a blocker can be cleared", async () => {
  const { ledger } = await tempCortex();
  const fields = { objective: "Move billing to v2", blockers: ["keys"], progress: ["schema"], next_step: "routes" };
  const billing = await saveHandoff(ledger, "s", fields);
  const search = await saveHandoff(ledger, "s", { objective: "Move search to v2" });
  expect(search).toMatchObject({ revision: 1, blockers: [], progress: [] });
  expect(search.next_step).toBeUndefined();
  expect(await saveHandoff(ledger, "s", { objective: "move the billing module to v2", blockers: [] })).toMatchObject({
    id: billing.id,
    blockers: [],
    next_step: "routes",
  });
  expect(await listRecords(HANDOFFS, ledger, "s", { statuses: ["open"] })).toHaveLength(2);
});
