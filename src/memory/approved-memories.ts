// An approved candidate of the kind `memory` becomes one of the user's stated preferences.
import type { CandidateState } from "../model/candidate.js";
import { USER_SCOPE } from "../scope/id.js";
import { activeMemoriesWith } from "../store/memories.js";
import type { RecordRow } from "../store/records.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { retireMemoryIn } from "./memories.js";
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
  await saveStated(target, { title: state.title, content: state.content, type: "preference", topic_key, evidence });
}
