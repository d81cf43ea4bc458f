import type { Memory, MemoryFields, MemoryState } from "../model/memory.js";
import { sha256 } from "../scope/id.js";
import type { MemoryRow } from "../store/memories.js";
import { publicId, type Store } from "../store/store.js";
import { maskingNote } from "../text/redact.js";
import { writtenBy } from "./authors.js";

export function stateOf(row: MemoryRow): MemoryState {
  return {
    title: row.title,
    content: row.content,
    type: row.type as MemoryState["type"],
    personal: row.personal === 1,
    topic_key: row.topic_key,
    confidence: row.confidence,
    origin: row.origin as MemoryState["origin"],
    tags: JSON.parse(row.tags),
    citations: JSON.parse(row.citations),
    evidence: JSON.parse(row.evidence),
    retired: row.retired_at !== null,
  };
}

export function toMemory(store: Store, scopeId: string, row: MemoryRow): Memory {
  const { retired: _retired, ...state } = stateOf(row);
  return {
    id: publicId(store, row),
    uuid: row.uuid,
    revision: row.revision,
    ...state,
    scope_id: scopeId,
    session_id: row.session_id,
    created_at: row.created_at,
    updated_at: row.updated_at,
    ...writtenBy(row),
    ...(row.retired_at && { retired_at: row.retired_at }),
  };
}

const spacedAlike = (text: string): string => text.trim().replace(/\s+/g, " ");

type Wording = Pick<MemoryRow, "type" | "title" | "content">;

/** Equal for memories that differ only in letter case or spacing. */
export const fingerprintOf = ({ type, title, content }: Wording): string =>
  sha256([type, title, content].map((text) => spacedAlike(text).toLowerCase()).join("\n")).slice(0, 32);

/** Whether two memories differ in nothing but spacing. */
export const hasSameWords = (a: Wording, b: Wording): boolean =>
  (["type", "title", "content"] as const).every((field) => spacedAlike(a[field]) === spacedAlike(b[field]));

/** A plugin's raw record of what a tool or a sub-agent put out. Nobody chose to share it, so it starts as personal. */
export const isCaptured = ({ type }: { type?: string }): boolean => type === "passive" || type === "tool_use";

/** What to tell whoever saves these fields, if anything in them will be masked. */
export const noteOn = ({ title, content, tags = [] }: Partial<MemoryFields>): string | undefined =>
  maskingNote(title, content, ...tags);
