// What a person does to memories on this machine, where their checkouts and their own scope are.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { z } from "zod";
import { recallBudget } from "../../config/sections/recall.js";
import { parseId } from "../../memory/ids.js";
import { getMemory, updateMemory } from "../../memory/memories.js";
import { moveMemory } from "../../memory/move.js";
import { describeScope, foldersOf } from "../../memory/scopes.js";
import { audienceSchema, citedCodeSchema } from "../../model/curating.js";
import type { Memory } from "../../model/memory.js";
import { checkedCitationsSchema, scopeFolderSchema } from "../../model/server.js";
import { observationSchema, rethrowWithObservation, toObservation } from "../../model/wire.js";
import { citeCode } from "../../recall/citations/cite.js";
import type { Cortex } from "../../runtime/cortex.js";
import { CortexError } from "../../system/errors.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

const inCheckout = {
  directory: z.string().optional().describe("A checkout of the scope. Default: the likeliest one that it was used in."),
};
const position = z.coerce.number().int().min(0).describe("Which of the memory's citations, from 0.");

/** These routes show the text of files, so they take no folder but one of the scope's own project. */
async function rootOf({ ledger, projects }: Cortex, scopeId: string, directory: string): Promise<string> {
  if (!isAbsolute(directory)) throw new CortexError("validation", "give the folder's whole path");
  if (!existsSync(directory)) throw new CortexError("validation", `there is no folder ${directory}`);
  const { checkout, scope } = projects.ofFolder(directory);
  if (scope.scope_id === scopeId || (await foldersOf(ledger, scopeId)).includes(checkout.root)) return checkout.root;
  const { scope_id, aliases } = await describeScope(ledger, scopeId);
  if ([scope_id, ...aliases].includes(scope.scope_id)) return checkout.root;
  throw new CortexError("validation", `that folder belongs to ${scope.scope_id}, not to ${scopeId}`);
}

async function withRoot(cortex: Cortex, id: string, directory?: string): Promise<Memory & { root?: string }> {
  const memory = await getMemory(cortex.ledger, { id: parseId(id) }, { retired: true });
  if (directory !== undefined) return { ...memory, root: await rootOf(cortex, memory.scope_id, directory) };
  const folders = await foldersOf(cortex.ledger, memory.scope_id);
  const holding = folders.find((root) => memory.citations.some(({ path }) => existsSync(join(root, path))));
  return { ...memory, root: holding ?? folders[0] };
}

const noCheckout = (): CortexError => new CortexError("validation", "no checkout of this scope is known here");

export const curatingRoutes: Route[] = [
  route({
    method: "GET",
    path: "/api/scopes/folder",
    summary: "Where on this machine a scope's project is",
    query: z.object({ ...scopeFields, ...inCheckout }),
    response: scopeFolderSchema,
    async handle({ cortex, query }) {
      const scopeId = requiredScope(query);
      const known = await foldersOf(cortex.ledger, scopeId);
      const directory = query.directory === undefined ? known[0] : await rootOf(cortex, scopeId, query.directory);
      const { config } = cortex.projects.workspace(directory ?? cortex.paths.userHome);
      return { directory, known, max_bytes: recallBudget(config) };
    },
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}/freshness",
    summary: "Check each citation of a memory against a checkout",
    query: z.object(inCheckout),
    response: checkedCitationsSchema,
    async handle({ cortex, id, query }) {
      const { root, citations } = await withRoot(cortex, id, query.directory);
      if (root === undefined) return { citations: [] };
      const { checkCitations } = await import("../../recall/citations/check.js");
      return { directory: root, citations: await Promise.all(citations.map((each) => checkCitations(root, [each]))) };
    },
  }),
  route({
    method: "GET",
    path: "/api/observations/{id}/code",
    summary: "The code of one citation, as it was cited and as it is now",
    query: z.object({ ...inCheckout, position }),
    response: citedCodeSchema,
    async handle({ cortex, id, query }) {
      const { root, citations, created_at, updated_at } = await withRoot(cortex, id, query.directory);
      const citation = citations[query.position];
      if (!citation) throw new CortexError("not_found", "the memory has no such citation");
      if (root === undefined) throw noCheckout();
      const { thenAndNow } = await import("../../recall/citations/compare.js");
      return thenAndNow(root, citation, [created_at, updated_at]);
    },
  }),
  route({
    method: "POST",
    path: "/api/observations/{id}/cite",
    summary: "Add, replace or remove one citation, and leave the others as they are",
    body: z.object({
      ...inCheckout,
      position: z.int().min(0).optional().describe("Which citation to replace, from 0. Without it, one is added."),
      cite: z.string().optional().describe("`PATH:FROM-TO`. Without it, the citation is removed."),
      expected_revision: z.int(),
    }),
    response: observationSchema,
    async handle({ cortex, id, body: { directory, position, cite, expected_revision } }) {
      const { root, citations: before } = await withRoot(cortex, id, directory);
      if (cite !== undefined && root === undefined) throw noCheckout();
      const made = cite === undefined ? [] : citeCode(root as string, [cite]);
      const citations = before.toSpliced(position ?? before.length, 1, ...made);
      const changed = updateMemory(cortex.ledger, { id: parseId(id) }, { citations }, expected_revision);
      return changed.then(toObservation, rethrowWithObservation);
    },
  }),
  route({
    method: "POST",
    path: "/api/observations/{id}/move",
    summary: "Make a memory personal, the team's or global; only a dashboard session reaches global ones",
    body: z.object({
      to: audienceSchema,
      scope_id: z.string().optional().describe("The project that a global memory goes to."),
      expected_revision: z.int().optional(),
    }),
    response: observationSchema,
    handle: ({ cortex, id, body }) =>
      moveMemory(cortex.ledger, { id: parseId(id) }, body).then(toObservation, rethrowWithObservation),
  }),
];
