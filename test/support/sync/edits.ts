import { propose, review } from "../../../src/memory/candidates.js";
import { listConflicts, settleConflict } from "../../../src/memory/conflicts.js";
import { respondToHandoff, saveHandoff } from "../../../src/memory/handoffs.js";
import { CANDIDATES } from "../../../src/memory/kinds/candidate.js";
import { HANDOFFS } from "../../../src/memory/kinds/handoff.js";
import { linkMemories, relatedMemories, unlink } from "../../../src/memory/links.js";
import { listMemories, restoreMemory, retireMemory, saveMemory, updateMemory } from "../../../src/memory/memories.js";
import { purgeMemory, purgeRow } from "../../../src/memory/purge.js";
import { listRecords } from "../../../src/memory/records.js";
import { appendSources } from "../../../src/memory/sources.js";

/** In every text that must never leave a laptop. */
export const SECRET = "zanzibar";

/** Edits by how often they are drawn. One that finds nothing to work on, or that is not allowed just now, does nothing. */
export function editsOf({ below, pick }, purged) {
  let counter = 0;
  const text = () => `text ${++counter}`;
  // Lists are ordered by time, which does not follow from the seed.
  const among = (rows, key) => pick(rows.sort((a, b) => key(a).localeCompare(key(b))));
  const memory = async (ledger, scope, state = "active") =>
    among(await listMemories(ledger, scope, { state, personal: false, limit: 1000 }), (row) => row.content);
  const record = async (family, ledger, scope) =>
    among(await listRecords(family, ledger, scope, {}), (row) => row.objective ?? row.reason ?? row.lesson);
  const on = (find, act) => async (ledger, scope) => {
    const row = await find(ledger, scope);
    if (row) await act(ledger, row, scope);
  };
  const note = (row) => (result) => result.retired || purged.push(row);
  const citations = () => [{ path: `src/${below(3)}.ts`, from: 1, to: 1, anchor: "" }];
  const handoff = (ledger, scope) => record(HANDOFFS, ledger, scope);
  const candidate = (ledger, scope) => record(CANDIDATES, ledger, scope);
  const experience = () => ({ kind: "experience", situation: "s", action: "a", outcome: "o", lesson: text() });
  return {
    save: [4, (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: text(), citations: citations() })],
    upsert: [
      5,
      (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: text(), topic_key: `t${below(4)}` }),
    ],
    update: [8, on(memory, (ledger, row) => updateMemory(ledger, row, { content: text(), citations: citations() }))],
    retire: [2, on(memory, (ledger, row) => retireMemory(ledger, row))],
    restore: [
      2,
      on(
        (ledger, scope) => memory(ledger, scope, "retired"),
        (ledger, row) => restoreMemory(ledger, row),
      ),
    ],
    purge: [3, on(memory, (ledger, row) => purgeMemory(ledger, row).then(note(row)))],
    link: [
      4,
      on(memory, async (ledger, row, scope) =>
        linkMemories(ledger, row, (await memory(ledger, scope)).id, {
          type: pick(["supersedes", "references"]),
        }),
      ),
    ],
    unlink: [
      1,
      on(async (ledger, scope) => {
        const row = await memory(ledger, scope);
        return row && (await relatedMemories(ledger, row)).links[0];
      }, unlink),
    ],
    handoff: [3, (ledger, scope) => saveHandoff(ledger, scope, { line: `l${below(2)}`, objective: text() })],
    respond: [2, on(handoff, (ledger, row) => respondToHandoff(ledger, row, { action: pick(["accept", "close"]) }))],
    purgeHandoff: [1, on(handoff, (ledger, row) => purgeRow(HANDOFFS, ledger, row).then(note(row)))],
    propose: [
      2,
      (ledger, scope) =>
        propose(ledger, scope, pick([{ kind: "rule", command: `c${below(6)}`, reason: text() }, experience()])),
    ],
    purgeCandidate: [1, on(candidate, (ledger, row) => purgeRow(CANDIDATES, ledger, row).then(note(row)))],
    derived: [1, (ledger, scope) => propose(ledger, scope, { ...experience(), situation: SECRET }, { automatic: {} })],
    source: [1, (ledger, scope) => appendSources(ledger, scope, [{ source_id: text(), content: text() }])],
    review: [
      3,
      on(candidate, (ledger, row) =>
        review(ledger, row, {
          action: pick(["approve", "approve", "reject", "retire", "edit"]),
          fields: pick([{}, { [row.kind === "rule" ? "reason" : "lesson"]: text() }]),
          expected_revision: row.revision,
        }),
      ),
    ],
    settle: [
      2,
      on(
        async (ledger, scope) => among(await listConflicts(ledger, scope), (each) => each.versions[0].text),
        (ledger, each) => settleConflict(ledger, each, { keep: pick(each.versions).uuid }),
      ),
    ],
    personal: [
      1,
      (ledger, scope) => saveMemory(ledger, scope, { title: "t", content: `${SECRET} ${text()}`, personal: true }),
    ],
    turnPersonal: [
      1,
      on(memory, (ledger, row) =>
        updateMemory(ledger, row, { content: SECRET, personal: true }).then(() =>
          purged.push({ ...row, withdrawn: true }),
        ),
      ),
    ],
    unshared: [1, (ledger) => saveMemory(ledger, `private/${SECRET}`, { title: "t", content: text() })],
  };
}
