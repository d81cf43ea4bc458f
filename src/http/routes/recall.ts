import { z } from "zod";
import { type Route, requiredScope, route, scopeFields } from "../route.js";
import { idShape, scopeStatusShape } from "../shapes.js";

const kind = z.enum(["source", "memory"]);
const queryFields = { ...scopeFields, query: z.string(), directory: z.string().optional() };

const hitShape = z.looseObject({
  kind,
  id: idShape,
  source_id: z.string().optional(),
  session_id: z.string().optional(),
  content: z.string(),
  score: z.number(),
  freshness: z.enum(["fresh", "stale", "missing"]).optional(),
  explanation: z
    .object({ matched: z.array(z.string()), signals: z.record(z.string(), z.number()), context: z.string() })
    .optional(),
});

export const recallRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/recall",
    summary: "Rank a scope's sources and memories for a query",
    body: z.object({
      ...queryFields,
      limit: z.int().min(1).optional(),
      kind: kind.optional(),
      type: z.string().optional(),
      personal: z.boolean().optional(),
      explain: z.boolean().optional(),
    }),
    response: z.object({
      hits: z.array(hitShape),
      mode: z.enum(["keyword", "hybrid"]),
      scope: scopeStatusShape,
      left_out: z.array(z.object({ kind, id: idShape, title: z.string().optional(), reason: z.string() })).optional(),
    }),
    handle: ({ cortex, body }) => cortex.searcher.search(cortex.ledger, { ...body, scope_id: requiredScope(body) }),
  }),
  route({
    method: "POST",
    path: "/api/context",
    summary: "What an agent would be given for a prompt",
    body: z.object({
      ...queryFields,
      max_bytes: z.int().min(1).optional(),
      session: z.object({ id: z.string(), since: z.string().optional() }).optional(),
      exclude: z.array(z.object({ kind, id: idShape })).optional(),
    }),
    response: z.object({
      status: z.enum(["ready", "empty"]),
      content: z.string(),
      content_bytes: z.int(),
      items: z.array(hitShape),
      scope: scopeStatusShape,
    }),
    handle: ({ cortex, body }) => cortex.searcher.context(cortex.ledger, { ...body, scope_id: requiredScope(body) }),
  }),
];
