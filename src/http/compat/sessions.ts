import { z } from "zod";
import { addPrompt, createSession, endSession, getSession, listSessions } from "../../memory/sessions.js";
import { purgedSchema } from "../../model/scope.js";
import { statusSchema } from "../../model/server.js";
import { MAX_SENT_PROMPT_BYTES, newPromptSchema, newSessionSchema, summarySchema } from "../../model/session.js";
import { wirePromptSchema, wireSessionSchema, withProject } from "../../model/wire.js";
import { maskedInScope } from "../../pipeline/session/masked.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import { readHead } from "../../scope/git.js";
import { stripInjected } from "../../text/frame.js";
import { redactingWith } from "../../text/redact.js";
import { requireCapture } from "../capture.js";
import { countParameter, optionalScope, type Route, requiredScope, route, scopeFields } from "../route.js";

export const sessionRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/sessions",
    summary: "Open a session; 409 when the id is taken",
    openWithNoAuth: true,
    body: newSessionSchema.extend(scopeFields),
    status: 201,
    response: wireSessionSchema,
    handle: ({ cortex, body }) => createSession(cortex.ledger, requiredScope(body), body).then(withProject),
  }),
  route({
    method: "GET",
    path: "/api/sessions",
    summary: "List sessions, newest first",
    openWithNoAuth: true,
    query: z.object({ ...scopeFields, limit: countParameter(1000, 10_000) }),
    response: z.array(wireSessionSchema),
    handle: async ({ cortex, query }) =>
      (await listSessions(cortex.ledger, optionalScope(query), query.limit)).map(withProject),
  }),
  route({
    method: "GET",
    path: "/api/sessions/{id}",
    summary: "Read a session",
    openWithNoAuth: true,
    response: wireSessionSchema,
    handle: ({ cortex, id }) => getSession(cortex.ledger, id).then(withProject),
  }),
  route({
    method: "POST",
    path: "/api/sessions/{id}/end",
    summary: "End a session; it still takes writes",
    openWithNoAuth: true,
    body: z.object({ summary: summarySchema.nullish() }),
    response: statusSchema,
    async handle({ cortex, id, body }) {
      await endSession(cortex.ledger, id, body.summary ?? undefined);
      return { status: "ended" };
    },
  }),
  route({
    method: "POST",
    path: "/api/sessions/{id}/purge",
    summary: "Erase a session with its sources, prompts and memories",
    body: z.object(scopeFields),
    response: purgedSchema,
    handle: ({ cortex, id, body }) => runBulk(cortex, "purgeSession", requiredScope(body), id),
  }),
  route({
    method: "POST",
    path: "/api/prompts",
    summary: "Store a user's prompt, which becomes a searchable source",
    openWithNoAuth: true,
    maxBytes: MAX_SENT_PROMPT_BYTES,
    body: newPromptSchema.extend(scopeFields),
    status: 201,
    response: wirePromptSchema,
    async handle({ cortex, body, http }) {
      const checkout = await requireCapture(cortex, http, "prompts", body.session_id);
      const prompt = { ...body, content: stripInjected(body.content) };
      // A prompt that brings its own time may be an old one.
      const position = checkout && !body.created_at ? readHead(checkout) : {};
      const scopeId = requiredScope(body);
      const masked = await maskedInScope(cortex, scopeId);
      return withProject(await redactingWith(masked, () => addPrompt(cortex.ledger, scopeId, prompt, position)));
    },
  }),
];
