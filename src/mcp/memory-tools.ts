import { z } from "zod";
import { describeMemory, memoryHeadline, showItem } from "../memory/describe.js";
import { handleOf, parseId } from "../memory/ids.js";
import { listMemories, saveMemory, updateMemory } from "../memory/memories.js";
import { explainEmpty, readScopeStatus } from "../memory/scopes.js";
import type { Memory, MemoryFields } from "../model/memory.js";
import { isPersonal } from "../model/wire.js";
import { citeCode } from "../recall/citations/cite.js";
import { describeHit } from "../recall/describe.js";
import { CortexError, codeOf } from "../system/errors.js";
import { frame } from "../text/frame.js";
import { type Connection, type ToolGroup, tool } from "./tool.js";

export const idInput = z.union([z.int(), z.string()]);

/** Models send a list as often as the one comma-separated string that the schema asks for. */
const commaList = z
  .preprocess((value) => (Array.isArray(value) ? value.join(",") : value), z.string())
  .transform((text) => text.split(",").flatMap((item) => item.trim() || []));

const fields = z.object({
  title: z.string(),
  content: z.string(),
  type: z.string().optional(),
  scope: z.string().optional(),
  topic_key: z.string().optional(),
  tags: commaList.optional(),
  cite: commaList.optional(),
});

function toFields(
  { stdio }: Connection,
  { scope, cite, ...rest }: Partial<z.output<typeof fields>>,
): Partial<MemoryFields> {
  if (cite?.length && !stdio)
    throw new CortexError("invalid_request", "cite needs a project folder, which only `cortex mcp` has");
  return {
    ...rest,
    personal: isPersonal({ scope }),
    citations: cite && stdio && citeCode(stdio.project.checkout.root, cite),
  };
}

export const memoryTools: ToolGroup = (connection) => {
  const { cortex, scopeId: scope_id } = connection;
  const { ledger, searcher } = cortex;
  const directory = connection.stdio?.project.checkout.root;
  return [
    tool({
      name: "cortex_save",
      profile: "core",
      description:
        "Save a lasting fact for later sessions. type: decision|constraint|preference|bugfix|pattern|config|discovery. A repeated topic_key revises. cite: PATH:FROM-TO. scope: project|personal.",
      input: fields.extend({ session_id: z.string().optional(), confidence: z.number().optional() }),
      async run({ session_id, confidence, ...input }) {
        const memory = { ...(toFields(connection, input) as MemoryFields), session_id, confidence, origin: "ai" };
        const { status, id, revision } = await saveMemory(ledger, scope_id, memory);
        const verb = { created: "Saved", updated: "Revised", duplicate: "Already saved as" }[status];
        return `${verb} ${handleOf("memory", id)} (revision ${revision}).`;
      },
    }),
    tool({
      name: "cortex_search",
      profile: "core",
      readOnly: true,
      description: "Search this project's memories and past conversations.",
      input: z.object({
        query: z.string(),
        type: z.string().optional(),
        scope: z.string().optional(),
        limit: z.int().optional(),
      }),
      async run({ scope, limit, ...request }) {
        const found = await searcher.search(ledger, {
          ...request,
          scope_id,
          directory,
          limit: limit && limit > 0 ? limit : undefined,
          personal: isPersonal({ scope }),
        });
        if (found.hits.length === 0) return explainEmpty(scope_id, found.scope);
        return frame(found.hits.map((hit) => describeHit(hit)).join("\n"));
      },
    }),
    tool({
      name: "cortex_get_observation",
      profile: "core",
      readOnly: true,
      description: "Read a memory (12) or a source (s12) in full.",
      input: z.object({ id: idInput }),
      run: async ({ id }) => frame((await showItem(ledger, id, scope_id)).text),
    }),
    tool({
      name: "cortex_update",
      profile: "core",
      description: "Change fields of a memory.",
      input: z.object({ id: idInput, ...fields.partial().shape, expected_revision: z.int().optional() }),
      async run({ id, expected_revision, ...input }) {
        try {
          const memory = await updateMemory(
            ledger,
            { id: parseId(id), scope_id },
            toFields(connection, input),
            expected_revision,
          );
          return `Updated ${handleOf("memory", memory.id)} (revision ${memory.revision}).`;
        } catch (error) {
          if (codeOf(error) !== "conflict") throw error;
          const { message, details } = error as CortexError;
          throw new CortexError("conflict", `${message}\n${frame(describeMemory(details.current as Memory))}`);
        }
      },
    }),
    tool({
      name: "cortex_context",
      profile: "core",
      readOnly: true,
      description: "What is remembered about a query, or the latest memories.",
      input: z.object({ query: z.string().optional(), limit: z.int().optional() }),
      async run({ query, limit = 20 }) {
        if (query) {
          const { content, scope } = await searcher.context(ledger, { scope_id, query, directory });
          return content || explainEmpty(scope_id, scope);
        }
        const latest = await listMemories(ledger, scope_id, {
          state: "recallable",
          limit: Math.min(Math.max(limit, 1), 100),
        });
        if (latest.length > 0) return frame(latest.map(memoryHeadline).join("\n"), "The latest memories");
        return explainEmpty(scope_id, await readScopeStatus(ledger, scope_id), "No memory is saved");
      },
    }),
  ];
};
