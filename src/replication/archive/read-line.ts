// From a parsed line of an export to one that may be stored.

import { nameBasedUuid } from "../../memory/ids.js";
import { CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { validate } from "../../system/validate.js";
import { redact } from "../../text/redact.js";
import { type Line, lineSchema } from "./format.js";

/** The deepest that Cortex writes is a handoff's `revision.state.progress[].claim`. */
const MAX_DEPTH = 16;
/** Names that must still match what they name. Redaction never touched them when they were stored. */
const NAMES = ["scope_id", "session_id", "source_id", "name", "directory", "branch", "anchor"];
const UUID_FIELDS = ["uuid", "parent_uuid", "settles", "from", "to"];
const CITATION = /^(source|memory|code):/;
const REFERENCE = /^(memory:|experience\/)([0-9a-f-]{36})$/;

/** Changes every text in `value`. `field` is the key of the text, or of the list that it is in. */
function mapTexts<T>(value: T, change: (text: string, field: string) => string, field = "", depth = 0): T {
  if (depth > MAX_DEPTH) throw new CortexError("too_large", `it is nested more than ${MAX_DEPTH} levels deep`);
  if (typeof value === "string") return change(value, field) as T;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, field, depth + 1)) as T;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, mapTexts(item, change, key, depth + 1)]);
  return Object.fromEntries(entries);
}

/** Checks a line and redacts it, which changes nothing in one that Cortex wrote. Throws for a line that is wrong. */
export function readLine(entry: Record<string, unknown>): Line {
  const line = validate(lineSchema, entry);
  const isName = (text: string, field: string): boolean =>
    NAMES.includes(field) || (field === "evidence" && (line.type === "memory" || CITATION.test(text)));
  return mapTexts(line, (text, field) => (isName(text, field) ? text : redact(text)));
}

/**
 * The line as a row of another scope. A UUID names one row of one scope, so the copy gets its own, and gets the same
 * one each time. `undefined` for what is true only of the original scope.
 */
export function copyInto(scopeId: string, line: Line): Line | undefined {
  if (line.type === "scope" || line.type === "purge_mark") return undefined;
  const renamed = (uuid: string): string => nameBasedUuid(scopeId, uuid);
  return mapTexts({ ...line, scope_id: scopeId }, (text, field) => {
    if (UUID_FIELDS.includes(field)) return renamed(text);
    const [, prefix, uuid] = (field === "evidence" || field === "topic_key" ? REFERENCE.exec(text) : null) ?? [];
    return uuid ? prefix + renamed(uuid) : text;
  });
}
