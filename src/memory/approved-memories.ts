// An approved candidate of the kind `memory` becomes one of the user's stated preferences, or takes the place of
// the memory that it supersedes.

import { randomUUID } from "node:crypto";
import type { CandidateState } from "../model/candidate.js";
import { USER_SCOPE } from "../scope/id.js";
import { activeMemoriesWith } from "../store/memories.js";
import type { RecordRow } from "../store/records.js";
import { rowsByUuid } from "../store/rows.js";
import { storeLink } from "./kinds/link.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { supersedes } from "./links.js";
import { retireMemoryIn } from "./memories.js";
import { stateOf } from "./memory.js";
import { saveStated } from "./stated.js";
import { asUser } from "./user-scope.js";

/** Only a review on this machine calls it, so neither sync nor an import can write to the user's own scope this way. */
export async function applyMemoryReview(ledger: Ledger, write: ScopeWrite, row: RecordRow): Promise<void> {
  const state: CandidateState = JSON.parse(row.state);
  if (state.kind !== "memory" || (row.status !== "approved" && row.status !== "retired")) return;
  const target = state.global ? await asUser(ledger).enter(write.db, USER_SCOPE, "write") : write;
  const topic_key = `approved/${row.uuid}`;
  if (row.status === "retired") {
    const match = { column: "topic_key", value: topic_key, personal: 1 } as const;
    for (const memory of await activeMemoriesWith(write.db, target.scope.id, match))
      await retireMemoryIn(target, memory);
    return;
  }
  const evidence = state.evidence.flatMap((entry) => /^source:(.+)$/s.exec(entry)?.[1] ?? []);
  const { title, content } = state;
  const [old] = state.supersedes ? await rowsByUuid(write.db, "memories", [state.supersedes]) : [];
  const replaced = old?.scope_key === target.scope.id ? old : undefined;
  const type = replaced ? stateOf(replaced).type : "preference";
  const saved = await saveStated(target, { title, content, type, topic_key, evidence });
  const [successor] = await rowsByUuid(write.db, "memories", [saved.uuid]);
  if (!replaced || !successor || (await supersedes(write.db, replaced.id, successor.id))) return;
  const ends = { from_row: successor.id, to_row: replaced.id };
  const link = { type: "supersedes", weight: 1, confidence: 1, origin: "review", reasoning: null };
  await storeLink(target, { uuid: randomUUID(), ...ends, ...link, created_at: write.now });
}
