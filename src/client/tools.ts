// The memory tools of every adapter. None takes a scope: the adapter fixes it, never the model.
import { z } from "zod";
import { CortexError, messageOf } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { frame } from "../text/frame.js";
import type { ContextResult, Hit, NewMemory, SavedMemory, ScopeStatus, SearchResult } from "./types.js";

type Abortable = { signal?: AbortSignal };

export interface ToolTarget {
  /** A `CortexClient`, or the same calls inside the runtime. */
  client: {
    search(scopeId: string, query: string, options: Abortable & { limit: number }): Promise<SearchResult>;
    context(scopeId: string, query: string, options: Abortable): Promise<ContextResult>;
    save(
      scopeId: string,
      memory: NewMemory,
      options: Abortable,
    ): Promise<Pick<SavedMemory, "status" | "id" | "revision">>;
  };
  scopeId: string;
  signal?: AbortSignal;
}

export interface MemoryTool<Target = ToolTarget> {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Rejects with a message for the model when it fails, so that a failure never reads as "no match". */
  run: (input: unknown, target: Target) => Promise<string>;
}

const MAX_HIT_CHARS = 1500;

export function memoryTool<Input extends z.ZodObject, Target extends ToolTarget = ToolTarget>(
  { verb, input, ...about }: { name: string; verb: string; description: string; input: Input },
  run: (input: z.output<Input>, target: Target) => Promise<string>,
): MemoryTool<Target> {
  return {
    ...about,
    input,
    async run(args, target) {
      try {
        return await run(validate(input, args), target);
      } catch (error) {
        target.signal?.throwIfAborted();
        const code = error instanceof CortexError ? error.code : "internal";
        throw new CortexError(code, `Cortex could not ${verb}: ${messageOf(error)}`);
      }
    },
  };
}

/** One line, so that stored text cannot pass for another hit. */
function lineOf({ kind, id, time, type, author, title, content }: Hit): string {
  const text = title ? `${title}: ${content}` : content;
  const shown = text.length > MAX_HIT_CHARS ? `${text.slice(0, MAX_HIT_CHARS).toWellFormed()}…` : text;
  const citation = [`${kind === "source" ? "s" : "#"}${id}`, time.slice(0, 10), type ?? author].filter(Boolean);
  return `[${citation.join(" ")}] ${shown}`.replace(/\s+/g, " ");
}

/** It names no similar scope: those are other tenants'. */
const nothing = (scopeId: string, { known }: ScopeStatus): string =>
  known ? `No match in scope ${scopeId}.` : `Nothing was ever written to scope ${scopeId}.`;

export const MEMORY_TOOLS: readonly MemoryTool[] = [
  memoryTool(
    {
      name: "cortex_search",
      verb: "search",
      description: "Search saved memories and past conversations.",
      input: z.object({ query: z.string(), limit: z.int().min(1).max(20).optional() }),
    },
    async ({ query, limit = 5 }, { client, scopeId, signal }) => {
      const { hits, scope } = await client.search(scopeId, query, { limit, signal });
      return hits.length > 0 ? frame(hits.map(lineOf).join("\n")) : nothing(scopeId, scope);
    },
  ),
  memoryTool(
    {
      name: "cortex_save",
      verb: "save",
      description:
        "Save a lasting fact for later conversations. type: fact|decision|constraint|preference|discovery. A repeated topic_key revises.",
      input: z.object({
        title: z.string(),
        content: z.string(),
        type: z.string().optional(),
        topic_key: z.string().optional(),
      }),
    },
    async (memory, { client, scopeId, signal }) => {
      const { status, id, revision } = await client.save(scopeId, { ...memory, source: "ai" }, { signal });
      const verb = { created: "Saved", updated: "Revised", duplicate: "Already saved as" }[status];
      return `${verb} #${id} (revision ${revision}).`;
    },
  ),
  memoryTool(
    {
      name: "cortex_context",
      verb: "recall",
      description: "What is remembered about a topic, as a short cited digest.",
      input: z.object({ query: z.string() }),
    },
    async ({ query }, { client, scopeId, signal }) => {
      const { content, scope } = await client.context(scopeId, query, { signal });
      return content || nothing(scopeId, scope);
    },
  ),
];
