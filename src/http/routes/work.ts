import { z } from "zod";
import { CANDIDATES, propose, review } from "../../memory/candidates.js";
import { handoffMarkdown } from "../../memory/describe-work.js";
import { HANDOFFS, respondToHandoff, saveHandoff } from "../../memory/handoffs.js";
import { parseId } from "../../memory/ids.js";
import { purgeRecord } from "../../memory/purge.js";
import { listRecords, readRecord } from "../../memory/records.js";
import {
  CANDIDATE_KINDS,
  CANDIDATE_STATUSES,
  evidenceSchema,
  proposalSchema,
  reviewSchema,
} from "../../model/candidate.js";
import { HANDOFF_STATUSES, handoffFieldsSchema, responseSchema, UNFINISHED } from "../../model/handoff.js";
import { countParameter, type Route, requiredScope, route, scopeFields } from "../route.js";
import { idShape, statusShape } from "../shapes.js";

const head = {
  id: idShape,
  uuid: z.string(),
  scope_id: z.string(),
  revision: z.int(),
  created_at: z.string(),
  updated_at: z.string(),
};
const handoffShape = z.looseObject({
  ...head,
  line: z.string(),
  status: z.enum(HANDOFF_STATUSES),
  automatic: z.boolean(),
  objective: z.string(),
});
const candidateShape = z.looseObject({
  ...head,
  kind: z.enum(CANDIDATE_KINDS),
  status: z.enum(CANDIDATE_STATUSES),
  evidence: z.array(z.string()),
});
const page = { ...scopeFields, limit: countParameter(50, 100), offset: countParameter(0, 1e9) };
const expected = { expected_revision: z.int().optional().describe("Compare-and-swap; 0 for a line that is new.") };

export const workRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/handoffs",
    summary: "Write the next revision of a line of work",
    body: handoffFieldsSchema.extend({ ...scopeFields, ...expected, line: z.string().optional() }),
    status: 201,
    response: handoffShape,
    handle: ({ cortex, body }) =>
      saveHandoff(cortex.ledger, requiredScope(body), body, { expected: body.expected_revision }),
  }),
  route({
    method: "GET",
    path: "/api/handoffs",
    summary: "List a scope's handoffs and checkpoints, most recently changed first",
    query: z.object({ ...page, line: z.string().optional(), unfinished: z.stringbool().optional() }),
    response: z.array(handoffShape),
    handle: ({ cortex, query }) =>
      listRecords(HANDOFFS, cortex.ledger, requiredScope(query), {
        ...query,
        name: query.line,
        statuses: query.unfinished ? UNFINISHED : undefined,
      }),
  }),
  route({
    method: "GET",
    path: "/api/handoffs/{id}",
    summary: "Read a handoff, with its revisions and as Markdown",
    response: handoffShape.extend({ history: z.array(handoffShape), markdown: z.string() }),
    async handle({ cortex, id }) {
      const handoff = await readRecord(HANDOFFS, cortex.ledger, { id: parseId(id) });
      return { ...handoff, markdown: handoffMarkdown(handoff) };
    },
  }),
  route({
    method: "POST",
    path: "/api/handoffs/{id}/respond",
    summary: "Accept, ask about, decline or close a handoff",
    body: responseSchema.extend(expected),
    response: handoffShape,
    handle: ({ cortex, id, body }) =>
      respondToHandoff(cortex.ledger, { id: parseId(id) }, body, body.expected_revision),
  }),
  route({
    method: "POST",
    path: "/api/candidates",
    summary: "Propose an experience, a skill or a rule",
    body: proposalSchema.and(z.object({ ...scopeFields, evidence: evidenceSchema.optional() })),
    status: 201,
    response: candidateShape.extend({ duplicate: z.boolean() }),
    handle: ({ cortex, body }) => propose(cortex.ledger, requiredScope(body), body),
  }),
  route({
    method: "GET",
    path: "/api/candidates",
    summary: "List a scope's candidates; by default those that wait for review",
    query: z.object({
      ...page,
      status: z.enum(CANDIDATE_STATUSES).default("pending"),
      kind: z.enum(CANDIDATE_KINDS).optional(),
    }),
    response: z.array(candidateShape),
    handle: ({ cortex, query }) =>
      listRecords(CANDIDATES, cortex.ledger, requiredScope(query), {
        ...query,
        statuses: [query.status],
        kinds: query.kind && [query.kind],
      }),
  }),
  route({
    method: "GET",
    path: "/api/candidates/{id}",
    summary: "Read a candidate, with its revisions",
    response: candidateShape.extend({ history: z.array(candidateShape) }),
    handle: ({ cortex, id }) => readRecord(CANDIDATES, cortex.ledger, { id: parseId(id) }),
  }),
  route({
    method: "POST",
    path: "/api/candidates/{id}/review",
    summary: "Approve, edit, reject or retire a candidate; needs the review role",
    body: reviewSchema,
    response: candidateShape,
    handle: ({ cortex, id, body }) => review(cortex.ledger, { id: parseId(id) }, body),
  }),
  ...[HANDOFFS, CANDIDATES].map((family) =>
    route({
      method: "POST",
      path: `/api/${family.what}s/{id}/purge`,
      summary: `Erase a ${family.what} with its revisions`,
      response: statusShape,
      async handle({ cortex, id }) {
        await purgeRecord(family, cortex.ledger, { id: parseId(id) });
        return { status: "purged" };
      },
    }),
  ),
];
