// An approved experience is recalled through a memory, which this keeps in step with the candidate.
import type { Candidate, CandidateState } from "../model/candidate.js";
import { activeMemoriesWith, type MemoryRow, recallableAmong } from "../store/memories.js";
import type { RecordRow } from "../store/records.js";
import { idsOf } from "../store/rows.js";
import type { Db } from "../store/store.js";
import { oneLine } from "../text/clip.js";
import { EXPERIENCE_TOPIC } from "./kinds/memory.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { retireMemoryIn, saveCheckedMemory } from "./memories.js";

const topicOf = ({ uuid }: { uuid: string }): string => EXPERIENCE_TOPIC + uuid;

async function memoriesOf(db: Db, scopeKey: number, candidate: { uuid: string }): Promise<MemoryRow[]> {
  const find = (personal: number): Promise<MemoryRow[]> =>
    activeMemoriesWith(db, scopeKey, { column: "topic_key", value: topicOf(candidate), personal });
  return [...(await find(0)), ...(await find(1))];
}

/** The active memory through which an approved experience is recalled. */
export async function memoryOfExperience(
  db: Db,
  scopeKey: number,
  candidate: { uuid: string },
): Promise<MemoryRow | undefined> {
  return (await memoriesOf(db, scopeKey, candidate))[0];
}

/** Says of an approved experience whether it is still recalled. Its memory can be ended without it. */
export async function withRecalled<Shown extends Candidate>(
  ledger: Ledger,
  candidate: Shown,
): Promise<Shown & { recalled?: boolean }> {
  if (candidate.kind !== "experience" || candidate.status !== "approved") return candidate;
  const recallable = await ledger.read(candidate.scope_id, async (db, scope) =>
    scope ? recallableAmong(db, idsOf(await memoriesOf(db, scope.id, candidate))) : [],
  );
  return { ...candidate, recalled: recallable.length > 0 };
}

/** Gives an approved experience its memory, which is personal if the experience is, and retires that of any other. */
export async function updateExperienceMemory(write: ScopeWrite, row: RecordRow): Promise<void> {
  const state: CandidateState = JSON.parse(row.state);
  if (state.kind !== "experience") return;
  if (row.status !== "approved") {
    for (const memory of await memoriesOf(write.db, write.scope.id, row)) await retireMemoryIn(write, memory);
    return;
  }
  const { situation, action, outcome, lesson, error } = state;
  const parts = { Lesson: lesson, Situation: situation, Error: error, Action: action, Outcome: outcome };
  const content = Object.entries(parts)
    .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
    .join("\n");
  const fields = { title: oneLine(lesson, 150), content, topic_key: topicOf(row), personal: state.personal };
  await saveCheckedMemory(write, { ...fields, type: "experience" });
}
