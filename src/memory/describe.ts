// Memories and sources as plain text, for the terminal and for tool results.

import { handleOf } from "../model/fields.js";
import type { Memory } from "../model/memory.js";
import type { Source } from "../model/source.js";
import { parseHandle } from "./ids.js";
import type { Ledger } from "./ledger.js";
import { getMemory } from "./memories.js";
import { getSource } from "./sources.js";
import { readAcrossVisits } from "./visits.js";

/** One line. */
export function memoryHeadline({ id, type, updated_at, title, personal, retired_at, written_by }: Memory): string {
  const marks = [
    type,
    updated_at.slice(0, 10),
    written_by && `by ${written_by}`,
    personal && "personal",
    retired_at && "retired",
  ].filter(Boolean);
  return `${handleOf("memory", id)} ${title.replace(/\s+/g, " ")} (${marks.join(", ")})`;
}

export function describeMemory(memory: Memory): string {
  const facts = {
    revision: memory.revision,
    topic: memory.topic_key,
    tags: memory.tags.join(", "),
    cites: memory.citations.map(({ path, from, to }) => `${path}:${from}-${to}`).join(", "),
    evidence: memory.evidence.join(", "),
  };
  const given = Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return `${memoryHeadline(memory)}\n${given.join("; ")}\n\n${memory.content}`;
}

export function sourceHeadline({ id, author, occurred_at, written_by }: Source): string {
  return `${handleOf("source", id)} ${author ?? "source"} (${occurred_at.slice(0, 10)}${written_by ? `, by ${written_by}` : ""})`;
}

/** The memory, retired or not, or the source that a handle names. */
export async function showItem(
  ledger: Ledger,
  handle: string | number,
  scope_id?: string,
): Promise<{ item: Memory | Source; text: string }> {
  const { kind, id } = parseHandle(handle);
  const find = <T extends Memory | Source>(read: (within?: string) => Promise<T>): Promise<T> =>
    scope_id === undefined ? read() : readAcrossVisits(ledger, scope_id, read);
  if (kind === "memory") {
    const item = await find((within) => getMemory(ledger, { id, scope_id: within }, { retired: true }));
    return { item, text: describeMemory(item) };
  }
  const item = await find((within) => getSource(ledger, { id, scope_id: within }));
  return { item, text: `${sourceHeadline(item)}\n\n${item.content}` };
}
