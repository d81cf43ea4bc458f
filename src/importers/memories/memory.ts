// Turns another tool's observation into a memory of this one.

import { isCaptured } from "../../memory/memory.js";
import { MAX_MEMORY_BYTES } from "../../model/fields.js";
import { BLANK_STATE, MEMORY_TYPES, type MemoryState, memoryFieldsSchema, ORIGINS } from "../../model/memory.js";
import { clipBytes, oneLine } from "../../text/clip.js";
import { redact } from "../../text/redact.js";

export interface ForeignMemory {
  /** Tells it from the other rows of its tool, together with its session and time. */
  key?: string;
  /** Another name by which links refer to it. */
  alias?: string;
  project?: string;
  session_id?: string;
  title?: string;
  content?: string;
  type?: string;
  personal?: boolean;
  topic_key?: string;
  confidence?: number;
  origin?: string;
  tags?: string[];
  created_at?: string;
  updated_at?: string;
}

const MAX_TITLE_BYTES = 200;
const MAX_TAGS = 64;
/** Redaction runs again on what was cut, and may lengthen it. */
const ROOM = 256;

const startOf = (text: string): string => clipBytes(text.trim().slice(0, MAX_MEMORY_BYTES), MAX_MEMORY_BYTES - ROOM);
const restOf = (text: string): string => text.trim().slice(startOf(text).length);

/** The further memories that hold what `first` lacks of `whole`. */
export function continuationsOf(first: MemoryState, whole: string): MemoryState[] {
  const states: MemoryState[] = [];
  for (let rest = restOf(whole); rest !== ""; rest = restOf(rest)) {
    const title = `${oneLine(first.title, MAX_TITLE_BYTES - 20)} (part ${states.length + 2})`;
    states.push({ ...first, title: redact(title), content: redact(startOf(rest)), topic_key: "" });
  }
  return states;
}

/** The redacted state, and the whole text if the memory holds only its start. `undefined` when it says nothing. */
export function stateFrom(memory: ForeignMemory): { state: MemoryState; whole?: string } | undefined {
  const [heading, body] = [redact(memory.title ?? "").trim(), redact(memory.content ?? "")];
  const title =
    heading.length > MAX_TITLE_BYTES || heading === "" ? oneLine(heading || body, MAX_TITLE_BYTES) : heading;
  if (title === "") return undefined;
  const text = heading.length > MAX_TITLE_BYTES ? `${heading}\n\n${body}` : body.trim() === "" ? heading : body;
  const isTooLong = Buffer.byteLength(text) > MAX_MEMORY_BYTES;
  const given = memory.type?.trim().toLowerCase();
  const type = MEMORY_TYPES.find((known) => known === given);
  const tags = [...(given && !type ? [given] : []), ...(memory.tags ?? [])].map((tag) => oneLine(redact(tag), 128));
  const fields = memoryFieldsSchema.parse({
    title,
    content: isTooLong ? startOf(text) : text,
    type: type ?? BLANK_STATE.type,
    personal: memory.personal || isCaptured({ type }),
    topic_key: redact(memory.topic_key ?? "").slice(0, 1024),
    // The Go Cortex stores 0 for "not given".
    confidence: Math.min(1, Math.max(0, memory.confidence || 1)),
    origin: ORIGINS.find((origin) => origin === memory.origin) ?? "import",
    tags: [...new Set(tags.filter(Boolean))].slice(0, MAX_TAGS),
  });
  return { state: { ...BLANK_STATE, ...fields } as MemoryState, whole: isTooLong ? text : undefined };
}
