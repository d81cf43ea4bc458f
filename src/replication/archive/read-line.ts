// From a parsed line of an export to one that may be stored.

import { entrySchema, type RevisionEntry } from "../../memory/entries/schema.js";
import { nameBasedUuid } from "../../memory/ids.js";
import type { RevisedKind } from "../../memory/kinds/kind.js";
import { REVISED_KINDS } from "../../memory/kinds/registry.js";
import { sourcesCitedBy } from "../../memory/references.js";
import { CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { validate } from "../../system/validate.js";
import { redact } from "../../text/redact.js";
import { archiveLineSchema, type Line, placeSchema } from "./format.js";

/** The deepest that Cortex writes is a handoff's `revision.state.progress[].claim`. */
const MAX_DEPTH = 16;
/** Names that must still match what they name. Redaction never touched them when they were stored. */
const NAMES = ["scope_id", "session_id", "source_id", "name", "directory", "branch", "anchor"];
const UUID_FIELDS = ["uuid", "parent_uuid", "settles", "from", "to"];
const CITATION = /^(source|memory|code):/;

const storedEntry = entrySchema("stored");
const ARCHIVE_TYPES: unknown[] = archiveLineSchema.options.map(({ shape }) => shape.type.value);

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
export function readLine(raw: Record<string, unknown>): Line {
  const line: Line = ARCHIVE_TYPES.includes(raw.type)
    ? validate(archiveLineSchema, raw)
    : { type: "entry", entry: validate(storedEntry, raw), ...validate(placeSchema, raw) };
  const isName = (text: string, field: string): boolean =>
    NAMES.includes(field) || (field === "evidence" && (raw.type === "memory" || CITATION.test(text)));
  return mapTexts(line, (text, field) => (isName(text, field) ? text : redact(text)));
}

/** The revision that a line holds, if it does, with its kind. */
function revisionIn(line: Line): [RevisedKind, RevisionEntry["revision"]] | [] {
  if (line.type !== "entry" || !("revision" in line.entry)) return [];
  return [REVISED_KINDS.find(({ name }) => name === line.entry.type) as RevisedKind, line.entry.revision];
}

/** Version 1 differs only in that a revision lacks `cited`. The file's sources come first, so this can fill it in. */
export function upgraderOfVersion1(): (line: Line) => void {
  const uuids = new Map<string, string>();
  return (line) => {
    if (line.type === "scope") uuids.clear();
    if (line.type === "entry" && "source_id" in line.entry) uuids.set(line.entry.source_id, line.entry.uuid);
    const [kind, revision] = revisionIn(line);
    if (!kind || !revision) return;
    revision.cited = sourcesCitedBy(kind, revision.state).flatMap((source_id) => {
      const uuid = uuids.get(source_id);
      return uuid ? { source_id, uuid } : [];
    });
  };
}

/**
 * The line as a row of another scope. A UUID names one row of one scope, so the copy gets its own, and gets the same
 * one each time. `undefined` for what is true only of the original scope.
 */
export function copyInto(scopeId: string, line: Line): Line | undefined {
  if (line.type === "scope" || line.type === "purge_mark") return undefined;
  const renamed = (uuid: string): string => nameBasedUuid(scopeId, uuid);
  const copy = mapTexts({ ...line, scope_id: scopeId }, (text, field) =>
    UUID_FIELDS.includes(field) ? renamed(text) : text,
  );
  const [kind, revision] = revisionIn(copy);
  if (kind && revision) {
    revision.state = kind.references(revision.state, (target, id) => (target === "source" ? id : renamed(id)));
  }
  return copy;
}
