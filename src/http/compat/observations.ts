import type { Context } from "hono";
import { z } from "zod";
import { parseId } from "../../memory/ids.js";
import {
  getMemory,
  listMemories,
  memoryHistory,
  restoreMemory,
  retireMemory,
  saveMemory,
  updateMemory,
} from "../../memory/memories.js";
import { noteOn } from "../../memory/memory.js";
import { readScopeStatus } from "../../memory/scopes.js";
import { getSession } from "../../memory/sessions.js";
import { BLANK_STATE, type MemoryFields, revisionSchema } from "../../model/memory.js";
import { purgedSchema } from "../../model/scope.js";
import { statusSchema } from "../../model/server.js";
import {
  type ChangedObservation,
  changedObservationSchema,
  isPersonal,
  type ObservationFields,
  observationFieldsSchema,
  observationSchema,
  rethrowWithObservation,
  savedObservationSchema,
  toObservation,
} from "../../model/wire.js";
import { maskedInScope } from "../../pipeline/session/masked.js";
import { citeCode } from "../../recall/citations/cite.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import type { Cortex } from "../../runtime/cortex.js";
import { findCheckout } from "../../scope/checkout.js";
import { CortexError } from "../../system/errors.js";
import { stripInjected } from "../../text/frame.js";
import { redactingWith } from "../../text/redact.js";
import { requireCapture } from "../capture.js";
import {
  countParameter,
  optionalScope,
  type Route,
  type RouteRequest,
  requiredScope,
  route,
  scopeFields,
} from "../route.js";

const fieldsSchema = observationFieldsSchema.extend(scopeFields);

const expected = {
  expected_revision: z.int().optional().describe("Compare-and-swap: 409 carries the `current` memory."),
};

const changesSchema = fieldsSchema.partial().extend(expected);

const within = { scope_id: z.string().optional().describe("With this, a memory of another scope is not found.") };

export const filterFields = { ...scopeFields, scope: z.string().optional(), type: z.string().optional() };

function citationsOf(cortex: Cortex, cite: string[], directory?: string): MemoryFields["citations"] {
  if (cite.length === 0) return [];
  if (cortex.ledger.database.ids === "uuid")
    throw new CortexError("invalid_request", "the team server reads no files, so it cannot take cite");
  if (!directory) throw new CortexError("invalid_request", "directory is required with cite");
  return citeCode(findCheckout(directory).root, cite, directory);
}

/** The Go Cortex's clients send an empty string, 0 or null for a field that they leave out. */
function toFields(cortex: Cortex, body: Partial<ObservationFields>): Partial<MemoryFields> {
  return {
    title: body.title,
    content: body.type === "passive" && body.content ? stripInjected(body.content) : body.content,
    type: body.type || undefined,
    personal: isPersonal(body),
    topic_key: body.topic_key ?? undefined,
    confidence: body.confidence || undefined,
    origin: body.source || undefined,
    tags: body.tags ?? undefined,
    evidence: body.evidence,
    citations: body.cite && citationsOf(cortex, body.cite, body.directory),
  };
}

/** These replies are bare arrays, so what is known of the scope goes in headers. */
export async function explainIfEmpty<T>(
  http: Context,
  { ledger }: Cortex,
  scopeId: string | undefined,
  list: T[],
): Promise<T[]> {
  if (list.length === 0 && scopeId !== undefined) {
    const { known, similar } = await readScopeStatus(ledger, scopeId);
    http.header("X-Cortex-Scope-Known", String(known));
    http.header("X-Cortex-Scope-Similar", similar.map(encodeURIComponent).join(","));
  }
  return list;
}

const { type, topic_key, confidence, origin, tags } = BLANK_STATE;
/** Not `personal`: a client that leaves it out has not asked to share the memory. */
const RESET_BY_PUT = { type, topic_key, confidence, origin, tags };

function change(
  { cortex, id, body }: RouteRequest<z.infer<typeof changesSchema>, unknown>,
  defaults?: Partial<MemoryFields>,
): Promise<ChangedObservation> {
  const given = Object.entries(toFields(cortex, body)).filter(([, value]) => value !== undefined);
  const target = { id: parseId(id), scope_id: optionalScope(body) };
  const fields = { ...defaults, ...Object.fromEntries(given) };
  return updateMemory(cortex.ledger, target, fields, body.expected_revision).then(
    (memory) => ({ ...toObservation(memory), note: noteOn(fields) }),
    rethrowWithObservation,
  );
}

function retiring(method: Route["method"], path: string, status: string): Route {
  return route({
    method,
    path,
    summary: "Retire a memory; it can be restored",
    openWithNoAuth: true,
    query: z.object(within),
    response: statusSchema,
    async handle({ cortex, id, query }) {
      await retireMemory(cortex.ledger, { id: parseId(id), scope_id: query.scope_id });
      return { status };
    },
  });
}

export const observationRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/observations",
    summary: "Save a memory; a topic key revises the one that has it, and a duplicate returns the original",
    openWithNoAuth: true,
    body: fieldsSchema.extend({ session_id: z.string().nullish() }),
    status: 201,
    response: savedObservationSchema,
    async handle({ cortex, body, http }) {
      const session_id = body.session_id || undefined;
      if (body.type === "passive") await requireCapture(cortex, http, "replies", session_id);
      const ofSession =
        optionalScope(body) === undefined && session_id && (await getSession(cortex.ledger, session_id));
      const project = ofSession ? ofSession.scope_id : requiredScope(body);
      const fields = toFields(cortex, body) as MemoryFields;
      const masked = await maskedInScope(cortex, project);
      return redactingWith(masked, async () => {
        const saved = await saveMemory(cortex.ledger, project, { ...fields, session_id });
        return { ...toObservation(saved), project, note: noteOn(fields) };
      });
    },
  }),
  route({
    method: "GET",
    path: "/api/observations",
    summary: "List memories, newest first",
    openWithNoAuth: true,
    query: z.object({
      ...filterFields,
      state: z.enum(["active", "retired"]).optional(),
      limit: countParameter(20, 100),
      offset: countParameter(0, 1e9),
    }),
    response: z.array(observationSchema),
    async handle({ cortex, query, http }) {
      const filter = { ...query, types: query.type ? [query.type] : undefined, personal: isPersonal(query) };
      const scopeId = optionalScope(query);
      const memories = await listMemories(cortex.ledger, scopeId, filter);
      return explainIfEmpty(http, cortex, scopeId, memories.map(toObservation));
    },
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}",
    summary: "Read a memory; a retired one is 404 unless `retired=true`",
    openWithNoAuth: true,
    query: z.object({ ...within, retired: z.stringbool().optional() }),
    response: observationSchema,
    handle: ({ cortex, id, query }) =>
      getMemory(cortex.ledger, { id: parseId(id), scope_id: query.scope_id }, query).then(toObservation),
  }),
  route({
    method: "PUT",
    path: "/api/observations/{id}",
    summary:
      "Replace a memory; fields that are left out return to their defaults, but scope, citations and evidence stay",
    openWithNoAuth: true,
    body: fieldsSchema.extend(expected),
    response: changedObservationSchema,
    handle: (request) => change(request, RESET_BY_PUT),
  }),
  route({
    method: "PATCH",
    path: "/api/observations/{id}",
    summary: "Change some fields of a memory",
    body: changesSchema,
    response: changedObservationSchema,
    handle: (request) => change(request),
  }),
  retiring("DELETE", "/api/observations/{id}", "deleted"),
  retiring("POST", "/api/observations/{id}/archive", "archived"),
  route({
    method: "POST",
    path: "/api/observations/{id}/restore",
    summary: "Bring a retired memory back",
    response: observationSchema,
    handle: ({ cortex, id }) => restoreMemory(cortex.ledger, { id: parseId(id) }).then(toObservation),
  }),
  route({
    method: "POST",
    path: "/api/observations/{id}/purge",
    summary: "Erase a memory with its revisions and links",
    response: purgedSchema,
    handle: ({ cortex, id }) => runBulk(cortex, "purgeMemory", { id: parseId(id) }),
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}/history",
    summary: "Every revision in full, newest first",
    query: z.object({ limit: countParameter(100, 1000) }),
    response: z.array(revisionSchema),
    handle: ({ cortex, id, query }) => memoryHistory(cortex.ledger, { id: parseId(id) }, query.limit),
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}/revisions",
    summary: "One entry for each change, with a preview of the state before it",
    openWithNoAuth: true,
    query: z.object({ limit: countParameter(20, 100) }),
    response: z.array(
      z.object({
        timestamp: z.string(),
        reason: z.string(),
        revision_count: z.int(),
        title: z.string(),
        content_preview: z.string(),
      }),
    ),
    async handle({ cortex, id, query }) {
      const history = await memoryHistory(cortex.ledger, { id: parseId(id) }, query.limit + 1);
      return history.flatMap(({ parent_uuid, created_at, reason }) => {
        const before = history.find((revision) => revision.uuid === parent_uuid);
        if (!before) return [];
        const content_preview = [...before.content.slice(0, 300)].slice(0, 150).join("");
        return { timestamp: created_at, reason, revision_count: before.revision, title: before.title, content_preview };
      });
    },
  }),
];
