// What the memory tools do. It is the same whether the memory is in this process or behind a `CortexClient`.
import type { z } from "zod";
import { handleOf } from "../model/fields.js";
import type { SavedMemory } from "../model/memory.js";
import type { ContextResult, Hit, SearchQuery, SearchResult } from "../model/recall.js";
import { explainEmpty, type ScopeStatus } from "../model/scope.js";
import { contextTool, type SearchPage, saveTool, searchTool, type ToolDefinition } from "../model/tools.js";
import { isPersonal } from "../model/wire.js";
import { CortexError, messageOf } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { clipBytes } from "../text/clip.js";
import { frame } from "../text/frame.js";
import { maskingNote } from "../text/redact.js";

type NewNote = Omit<z.infer<typeof saveTool.input>, "scope">;

/** One scope's memory, as the tools reach it. */
export interface ToolMemory<Note extends NewNote = NewNote> {
  scopeId: string;
  page: SearchPage;
  /** Whether an empty result names similar scopes. In a service those are other tenants' names. */
  namesSimilarScopes?: boolean;
  search(query: SearchQuery): Promise<SearchResult>;
  context(query: string): Promise<ContextResult>;
  /** Saves it as the work of a model. */
  save(note: Note): Promise<Pick<SavedMemory, "status" | "id" | "revision">>;
}

/** The start of a random UUID is enough to name a session. Other ids may differ only at their end. */
const shortSession = (id: string): string => (/^[\da-f]{8}-[\da-f]{4}-4/.test(id) ? id.slice(0, 8) : clipBytes(id, 64));

/**
 * A hit as a headline and the text that matched, for the terminal and for tool results. Each part is one line, so
 * stored text cannot pass for another hit.
 */
export function describeHit(hit: Hit, maxBytes = 400): string {
  const flat = (text: string): string => text.replace(/\s+/g, " ");
  const session = hit.kind !== "memory" && hit.session_id && `session ${shortSession(flat(hit.session_id))}`;
  const branch = hit.unmerged_branch && `on branch ${flat(hit.unmerged_branch)}, not merged here`;
  const marks = [hit.type, hit.time.slice(0, 10), session, hit.freshness !== "fresh" && hit.freshness, branch].filter(
    Boolean,
  );
  const later = (hit.later ?? []).map(
    ({ id, content }) => `\n  Reversed by ${handleOf("source", id)}: ${flat(content)}`,
  );
  const whole = flat(hit.content);
  const start = clipBytes(whole, maxBytes);
  const passage = flat(hit.passage ?? "");
  const text = start.includes(passage.replace(/^…|…$/g, "")) ? `${start}${start === whole ? "" : "…"}` : passage;
  return `${handleOf(hit.kind, hit.id)} ${flat(hit.title ?? hit.author ?? "source")} (${marks.join(", ")})\n  ${text}${later.join("")}`;
}

const nothingFound = ({ scopeId, namesSimilarScopes }: ToolMemory, status: ScopeStatus): string =>
  explainEmpty(scopeId, namesSimilarScopes ? status : { ...status, similar: [] });

/** A limit out of range is corrected, since refusing it would cost the model a turn. */
export async function runSearch({ limit = 0, ...query }: SearchQuery, memory: ToolMemory): Promise<string> {
  const { page } = memory;
  const { hits, scope } = await memory.search({
    ...query,
    limit: limit > 0 ? Math.min(limit, page.max_hits) : page.hits,
  });
  if (hits.length === 0) return nothingFound(memory, scope);
  return frame(hits.map((hit) => describeHit(hit, page.hit_bytes)).join("\n"));
}

export async function runSave<Note extends NewNote>(
  note: Note & { scope?: string },
  memory: ToolMemory<Note>,
): Promise<string> {
  const { status, id, revision } = await memory.save({ ...note, scope: undefined, personal: isPersonal(note) });
  const verb = { created: "Saved", updated: "Revised", duplicate: "Already saved as" }[status];
  const saved = `${verb} ${handleOf("memory", id)} (revision ${revision}).`;
  return [saved, maskingNote(note.title, note.content)].filter(Boolean).join(" ");
}

export async function runContext({ query }: { query: string }, memory: ToolMemory): Promise<string> {
  const { content, scope } = await memory.context(query);
  return content || nothingFound(memory, scope);
}

export interface MemoryTool<Target = ToolMemory> extends ToolDefinition {
  /** Rejects with a message for the model when it fails, so that a failure never reads as "no match". */
  run: (input: unknown, target: Target) => Promise<string>;
}

export function memoryTool<Input extends z.ZodObject, Target>(
  definition: ToolDefinition<Input>,
  run: (input: z.output<Input>, target: Target) => Promise<string>,
): MemoryTool<Target> {
  return {
    ...definition,
    async run(args, target) {
      try {
        return await run(validate(definition.input, args), target);
      } catch (error) {
        const code = error instanceof CortexError ? error.code : "internal";
        throw new CortexError(code, `Cortex could not ${definition.verb}: ${messageOf(error)}`);
      }
    },
  };
}

export const MEMORY_TOOLS: readonly MemoryTool[] = [
  memoryTool(searchTool, runSearch),
  memoryTool(saveTool, runSave),
  memoryTool(contextTool, runContext),
];
