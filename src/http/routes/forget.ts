import { z } from "zod";
import { isUser } from "../../memory/user-scope.js";
import { copiesSchema } from "../../model/forget.js";
import { listCopies } from "../../recall/forget/erase.js";
import { hideMatching, listHidden, unhide } from "../../recall/forget/hide.js";
import { runBulk } from "../../runtime/bulk/bulk.js";
import type { Cortex } from "../../runtime/cortex.js";
import { USER_SCOPE } from "../../scope/id.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

const aboutText = z.object({ ...scopeFields, text: z.string() });

/** For the person, their own scope too, as with `cortex forget`. */
const scopesOf = ({ ledger }: Cortex, request: Parameters<typeof requiredScope>[0]): string[] => [
  ...new Set([requiredScope(request), ...(isUser(ledger) ? [USER_SCOPE] : [])]),
];

export const forgetRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/forget",
    summary: "Hide the items that speak of a text, on this machine",
    body: aboutText,
    response: copiesSchema,
    handle: async ({ cortex, body }) => ({
      items: await hideMatching(cortex.ledger, scopesOf(cortex, body), body.text),
    }),
  }),
  route({
    method: "GET",
    path: "/api/forget/hidden",
    summary: "List a scope's hidden items, the most recently hidden first",
    query: z.object(scopeFields),
    response: copiesSchema,
    handle: async ({ cortex, query }) => ({ items: await listHidden(cortex.ledger, scopesOf(cortex, query)) }),
  }),
  route({
    method: "POST",
    path: "/api/forget/undo",
    summary: "Bring back an item and all that was hidden with it",
    body: z.object({ ...scopeFields, handle: z.string().optional().describe("Default: what was hidden last.") }),
    response: copiesSchema,
    handle: async ({ cortex, body }) => ({ items: await unhide(cortex.ledger, scopesOf(cortex, body), body.handle) }),
  }),
  route({
    method: "POST",
    path: "/api/forget/copies",
    summary: "List every copy of a text, and change nothing",
    body: aboutText,
    response: copiesSchema,
    handle: async ({ cortex, body }) => ({ items: await listCopies(cortex.ledger, scopesOf(cortex, body), body.text) }),
  }),
  route({
    method: "POST",
    path: "/api/forget/erase",
    summary: "Erase the listed copies of a text, with no way back",
    body: aboutText.extend({ handles: z.array(z.string()).describe("Those of the copies that the person confirmed.") }),
    response: copiesSchema,
    handle: async ({ cortex, body }) => ({
      items: await runBulk(cortex, "eraseCopies", scopesOf(cortex, body), body.text, body.handles),
    }),
  }),
];
