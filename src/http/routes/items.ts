import { z } from "zod";
import {
  addressSchema,
  deleteItem,
  getItem,
  listNamespaces,
  namespaceSchema,
  putItem,
  type StoredItem,
} from "../../memory/items/items.js";
import { searchItems } from "../../recall/items.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

const located = addressSchema.extend(scopeFields);
const page = (limit: number) => ({ limit: z.int().min(0).default(limit), offset: z.int().min(0).default(0) });

const itemSchema = addressSchema.extend({
  value_json: z.string(),
  created_at: z.string(),
  updated_at: z.string(),
}) satisfies z.ZodType<StoredItem>;

/** The back end of LangGraph's store, in every language. */
export const itemRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/items/put",
    summary: "Keep a JSON object under a namespace and a key, as a memory",
    body: located.extend({ value_json: z.string().describe("The object as JSON text, which is kept verbatim.") }),
    response: z.object({}),
    async handle({ cortex, body }) {
      const { namespace, key } = body;
      await putItem(cortex.ledger, requiredScope(body), { namespace, key }, body.value_json);
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/api/items/get",
    summary: "Read an item",
    body: located,
    response: z.object({ item: itemSchema.nullable() }),
    handle: async ({ cortex, body }) => ({ item: (await getItem(cortex.ledger, requiredScope(body), body)) ?? null }),
  }),
  route({
    method: "POST",
    path: "/api/items/delete",
    summary: "Retire an item's memory, if there is one",
    body: located,
    response: z.object({}),
    async handle({ cortex, body }) {
      await deleteItem(cortex.ledger, requiredScope(body), body);
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/api/items/search",
    summary: "The items in a namespace and below it: those that match a query, best first, or else newest first",
    body: z.object({
      ...scopeFields,
      namespace_prefix: namespaceSchema,
      query: z.string().optional(),
      filter: z.record(z.string(), z.unknown()).optional(),
      ...page(10),
    }),
    response: z.object({ items: z.array(itemSchema.extend({ score: z.number().optional() })) }),
    handle: async ({ cortex, body }) => ({
      items: await searchItems(cortex.ledger, cortex.searcher, { ...body, scope_id: requiredScope(body) }),
    }),
  }),
  route({
    method: "POST",
    path: "/api/items/namespaces",
    summary: "List the namespaces that hold items",
    body: z.object({
      ...scopeFields,
      prefix: namespaceSchema.optional(),
      suffix: namespaceSchema.optional(),
      max_depth: z.int().min(0).optional(),
      ...page(100),
    }),
    response: z.object({ namespaces: z.array(z.array(z.string())) }),
    async handle({ cortex, body }) {
      const all = await listNamespaces(cortex.ledger, requiredScope(body), body);
      return { namespaces: all.slice(body.offset, body.offset + body.limit) };
    },
  }),
];
