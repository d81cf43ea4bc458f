import { z } from "zod";
import { withWouldBlock } from "../../features/rules/would-block.js";
import { propose, review } from "../../memory/candidates.js";
import { handoffMarkdown } from "../../memory/describe-work.js";
import { withRecalled } from "../../memory/experiences.js";
import { respondToHandoff, saveHandoff } from "../../memory/handoffs.js";
import { parseId } from "../../memory/ids.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { listRecords, readRecord } from "../../memory/records.js";
import {
  CANDIDATE_KINDS,
  CANDIDATE_STATUSES,
  candidateForReviewSchema,
  candidateSchema,
  evidenceSchema,
  proposalSchema,
  reviewSchema,
} from "../../model/candidate.js";
import { handoffFieldsSchema, handoffSchema, responseSchema, UNFINISHED } from "../../model/handoff.js";
import { statusSchema } from "../../model/server.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import { countParameter, type Route, requiredScope, route, scopeFields } from "../route.js";

const page = { ...scopeFields, limit: countParameter(50, 100), offset: countParameter(0, 1e9) };
const expected = { expected_revision: z.int().optional().describe("Compare-and-swap; 0 for a line that is new.") };

export const workRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/handoffs",
    summary: "Write the next revision of a line of work",
    body: handoffFieldsSchema.extend({ ...scopeFields, ...expected, line: z.string().optional() }),
    status: 201,
    response: handoffSchema,
    handle: ({ cortex, body, sent }) =>
      saveHandoff(cortex.ledger, requiredScope(body), sent, { expected: body.expected_revision }),
  }),
  route({
    method: "GET",
    path: "/api/handoffs",
    summary: "List a scope's handoffs and checkpoints, most recently changed first",
    query: z.object({ ...page, line: z.string().optional(), unfinished: z.stringbool().optional() }),
    response: z.array(handoffSchema),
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
    response: handoffSchema.extend({ history: z.array(handoffSchema), markdown: z.string() }),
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
    response: handoffSchema,
    handle: ({ cortex, id, body, sent }) =>
      respondToHandoff(cortex.ledger, { id: parseId(id) }, sent, body.expected_revision),
  }),
  route({
    method: "POST",
    path: "/api/candidates",
    summary: "Propose an experience, a skill, a rule or a memory",
    body: proposalSchema.and(
      z.object({
        ...scopeFields,
        evidence: evidenceSchema.optional(),
        personal: z.boolean().optional().describe("For this machine alone."),
      }),
    ),
    status: 201,
    response: candidateSchema.and(z.object({ duplicate: z.boolean() })),
    handle: ({ cortex, body, sent }) => propose(cortex.ledger, requiredScope(body), sent, { personal: body.personal }),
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
    response: z.array(candidateForReviewSchema),
    async handle({ cortex: { ledger }, query }) {
      const filter = { ...query, statuses: [query.status], kinds: query.kind && [query.kind] };
      const found = await withWouldBlock(ledger, await listRecords(CANDIDATES, ledger, requiredScope(query), filter));
      return Promise.all(found.map((each) => withRecalled(ledger, each)));
    },
  }),
  route({
    method: "GET",
    path: "/api/candidates/{id}",
    summary: "Read a candidate, with its revisions",
    response: candidateForReviewSchema.and(z.object({ history: z.array(candidateSchema) })),
    async handle({ cortex: { ledger }, id }) {
      const candidate = await readRecord(CANDIDATES, ledger, { id: parseId(id) });
      return withRecalled(ledger, (await withWouldBlock(ledger, [candidate]))[0] ?? candidate);
    },
  }),
  route({
    method: "POST",
    path: "/api/candidates/{id}/review",
    summary: "Approve, edit, reject or retire a candidate; needs the review role, except to edit one's own",
    body: reviewSchema,
    response: candidateSchema,
    handle: ({ cortex, id, sent }) => review(cortex.ledger, { id: parseId(id) }, sent),
  }),
  ...[HANDOFFS, CANDIDATES].map((kind) =>
    route({
      method: "POST",
      path: `/api/${kind.name}s/{id}/purge`,
      summary: `Erase a ${kind.name} with its revisions`,
      response: statusSchema,
      async handle({ cortex, id }) {
        const { retired } = await runBulk(cortex, "purgeRow", kind.name, { id: parseId(id) });
        return { status: retired ? "retired" : "purged" };
      },
    }),
  ),
];
