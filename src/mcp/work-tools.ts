import { z } from "zod";
import { propose } from "../memory/candidates.js";
import { candidateHeadline, handoffHeadline, handoffMarkdown } from "../memory/describe-work.js";
import { defaultLine, findHandoff, respondToHandoff, saveHandoff } from "../memory/handoffs.js";
import { HANDOFFS } from "../memory/kinds/handoff.js";
import { listRecords, readRecord } from "../memory/records.js";
import { CANDIDATE_KINDS, type NewCandidate } from "../model/candidate.js";
import { UNFINISHED } from "../model/handoff.js";
import { citeCode } from "../recall/citations/cite.js";
import { gitPosition } from "../scope/git.js";
import { frame } from "../text/frame.js";
import { type ToolGroup, tool, treeOf } from "./tool.js";

// The fields are named in the descriptions and checked further down: spelling them out in the schemas would double
// what these two tools cost in every prompt.
export const workTools: ToolGroup = ({ cortex: { ledger }, scopeId, stdio }) => {
  const checkout = stdio?.project.checkout;
  const checkCode = stdio && ((spec: string) => citeCode(stdio.project.checkout.root, [spec], treeOf(stdio).root));
  return [
    tool({
      name: "cortex_handoff",
      profile: "core",
      description:
        'Unfinished work for another session, per line (default: branch). create: objective, next_step, lists progress ("claim @ #id|PATH:LINE"), blockers ([] clears), omissions. ask, decline, close: note.',
      input: z.looseObject({
        action: z.enum(["create", "show", "list", "accept", "ask", "decline", "close"]),
        line: z.string().optional(),
      }),
      async run({ action, line, expected_revision, ...fields }) {
        const expected = z.int().optional().parse(expected_revision);
        if (action === "list") {
          const open = await listRecords(HANDOFFS, ledger, scopeId, { statuses: UNFINISHED, limit: 20 });
          return open.length > 0
            ? frame(open.map(handoffHeadline).join("\n"), "Unfinished work")
            : "There is no unfinished work.";
        }
        const position = checkout && (await gitPosition(checkout));
        if (action === "create") {
          const saved = await saveHandoff(ledger, scopeId, { ...fields, ...position, line }, { expected, checkCode });
          return `Saved h${saved.id} (revision ${saved.revision}).`;
        }
        const target = await findHandoff(ledger, scopeId, line ?? defaultLine(position?.branch), {
          own: action === "close",
        });
        const handoff =
          action === "show"
            ? await readRecord(HANDOFFS, ledger, target)
            : await respondToHandoff(ledger, target, { ...fields, action }, expected);
        return action === "show" || action === "accept"
          ? frame(handoffMarkdown(handoff), "A handoff")
          : `h${handoff.id} is ${handoff.status}.`;
      },
    }),
    tool({
      name: "cortex_propose",
      profile: "core",
      description:
        "Propose for a person's review, with a list evidence. experience: situation, action, outcome, lesson, error. skill: name, description, instructions. rule: reason, and the path glob or command to forbid.",
      input: z.looseObject({ kind: z.enum(CANDIDATE_KINDS) }),
      async run({ evidence = [], ...proposal }) {
        const candidate = await propose(ledger, scopeId, { ...proposal, evidence: [evidence].flat() } as NewCandidate, {
          checkCode,
        });
        const next =
          candidate.status === "pending" ? ' It does nothing until the user approves it with "cortex review".' : "";
        return `${candidate.duplicate ? "Already proposed" : "Proposed"}: ${candidateHeadline(candidate)}.${next}`;
      },
    }),
  ];
};
