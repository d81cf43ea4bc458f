import { setImmediate as nextTurn } from "node:timers/promises";
import { propose } from "../../memory/candidates.js";
import { describeRule } from "../../memory/describe-work.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { listMemories } from "../../memory/memories.js";
import { listRecords } from "../../memory/records.js";
import { earlierPrompts } from "../../memory/stated.js";
import type { Candidate, NewCandidate } from "../../model/candidate.js";
import type { MemoryContext } from "../../pipeline/hook.js";
import { codeOf } from "../../system/errors.js";
import { oneLine } from "../../text/clip.js";
import { type Correction, correctionsIn } from "./teachings.js";

const MAX_COMPARED = 200;

function repeats(text: string, { subject }: Correction): boolean {
  // Nearly every text fails this first test, which costs far less than reading it.
  const lower = text.toLowerCase();
  const named = subject.split(" ").some((word) => word.length > 1 && lower.includes(word.toLowerCase()));
  return named && correctionsIn(text).some((other) => other.subject === subject);
}

/** The prompt of another session that made the same correction, unless a memory or a candidate already has it. */
async function saidBefore(
  correction: Correction,
  sessionId: string,
  context: MemoryContext,
): Promise<string | undefined> {
  const { ledger, scopeId } = context;
  const known = [
    ...(await listMemories(ledger, scopeId, { types: ["preference", "constraint"], limit: MAX_COMPARED })),
    ...((await listRecords(CANDIDATES, ledger, scopeId, {
      kinds: ["memory"],
      limit: MAX_COMPARED,
    })) as Candidate<"memory">[]),
  ];
  if (known.some(({ content }) => repeats(content, correction))) return undefined;
  for (const [index, { source_id, content }] of (await earlierPrompts(ledger, scopeId, sessionId)).entries()) {
    if (repeats(content, correction)) return source_id;
    if (index % 100 === 99) await nextTurn();
  }
  return undefined;
}

/** Proposes the rules that the corrections ask for, and a memory for a repeated one. Returns what to tell the user. */
export async function proposeCorrections(
  corrections: readonly Correction[],
  { sessionId, source_id }: { sessionId: string; source_id: string },
  context: MemoryContext,
): Promise<string | undefined> {
  const told: string[] = [];
  async function offer(proposal: NewCandidate): Promise<void> {
    const options = { automatic: { session_id: sessionId }, personal: true };
    const candidate = await propose(context.ledger, context.scopeId, proposal, options).catch((error) => {
      // The user's words gave no usable pattern, or the inbox is full. Neither may cost them the line about a memory.
      if (codeOf(error) !== "validation" && codeOf(error) !== "too_large") throw error;
    });
    if (!candidate || candidate.duplicate) return;
    const gist = candidate.kind === "rule" ? describeRule(candidate) : "you said this before";
    told.push(`${candidate.kind} c${candidate.id} (${gist})`);
  }

  for (const correction of corrections) {
    const { text, rules } = correction;
    for (const rule of rules) await offer({ kind: "rule", ...rule, reason: oneLine(text, 500), evidence: [source_id] });
    const earlier = await saidBefore(correction, sessionId, context);
    if (earlier)
      await offer({ kind: "memory", title: oneLine(text, 120), content: text, evidence: [earlier, source_id] });
  }
  return told.length > 0 ? `proposed ${told.join(", ")}. Decide: cortex review` : undefined;
}
