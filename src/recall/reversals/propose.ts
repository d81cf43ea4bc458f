import { propose } from "../../memory/candidates.js";
import type { Ledger } from "../../memory/ledger.js";
import { handleOf } from "../../model/fields.js";
import { rowsLike } from "../../store/hiding.js";
import { type MemoryRow, recallableAmong } from "../../store/memories.js";
import { publicId } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { subjectIn } from "../forget/subject.js";
import { searchText } from "../index/segment.js";
import { overturns, type Reversal } from "./wording.js";

const MAX_OFFERS = 3;
const MAX_READ = 200;
/** These tell what happened, which stays true. */
const HISTORY = ["bugfix", "discovery", "passive", "session_summary", "experience"];

/** The recallable memories that the reversal overturns, newest first. */
export function overturnedBy(ledger: Ledger, scopeId: string, reversal: Reversal): Promise<MemoryRow[]> {
  return ledger.read(scopeId, async (db, scope) => {
    const ids: number[] = [];
    if (scope)
      for await (const { row } of rowsLike(db, "memories", scope.id, subjectIn(reversal.dropped).patterns))
        ids.push(row.id);
    return (await recallableAmong(db, ids.slice(-MAX_READ)))
      .filter((row) => !HISTORY.includes(row.type) && overturns(reversal, searchText({ kind: "memory", row })))
      .slice(-MAX_OFFERS)
      .reverse();
  });
}

/** It has to name the old memory's subject, or a task on that subject would find nothing. */
function successorOf({ content }: MemoryRow, { sentence, dropped, chosen }: Reversal): string {
  const parts = content.split(dropped);
  // A reason, a number or a second clause was about the old choice, and would be false of the new one.
  const plain = content.length <= 80 && !/[\d,;:，(]|\. |because|since|porque|因为/i.test(content);
  const isName = !/^(?:the|our|el|la) /i.test(dropped) && /^[\s.!。]*$/.test(parts[1] ?? "x");
  return chosen && plain && isName && parts.length === 2
    ? parts.join(chosen)
    : `${sentence} (replaces: "${oneLine(content, 300)}")`;
}

/** Offers in review to supersede `memory`, and returns what to tell the user, unless that was offered before. */
export async function offerToSupersede(
  ledger: Ledger,
  scopeId: string,
  memory: MemoryRow,
  reversal: Reversal,
  prompt: { session_id: string; source_id: string },
): Promise<string | undefined> {
  const content = successorOf(memory, reversal);
  const title = oneLine(content.startsWith(reversal.sentence) ? reversal.sentence : content, 120);
  const handle = handleOf("memory", publicId(ledger.store, memory));
  const { id, duplicate } = await propose(
    ledger,
    scopeId,
    { kind: "memory", title, content, supersedes: memory.uuid, evidence: [prompt.source_id, handle] },
    { automatic: { session_id: prompt.session_id } },
  );
  return duplicate ? undefined : `c${id} to supersede ${handle} "${oneLine(memory.title, 60)}"`;
}
