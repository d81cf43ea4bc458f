import { memoryById } from "../store/memories.js";
import { sourceById, sourcesBySourceId } from "../store/sources.js";
import { CortexError } from "../system/errors.js";
import { parseHandle } from "./ids.js";
import type { Visit } from "./kinds/kind.js";
import type { ScopeWrite } from "./ledger.js";

/** Throws unless `PATH:FROM-TO` names lines that exist. Only a caller with a working tree has one. */
export type CheckCode = (spec: string) => unknown;

const HANDLE = /^\[?[#sm]?(\d+|[0-9a-f]{8}-[0-9a-f-]{27})\]?$/i;
const CODE = /^\S.*:\d+(-\d+)?$/;

/**
 * A citation as it is typed (`#12`, `s12`, a source id, `PATH:FROM-TO`) in the form that stays true on another
 * machine: `memory:UUID`, `source:SOURCE_ID` or `code:PATH:FROM-TO`. `undefined` for text that is no citation;
 * one that names nothing in this scope is an error.
 */
export async function checkedCitation(
  { db, scope, store }: ScopeWrite,
  text: string,
  checkCode?: CheckCode,
): Promise<string | undefined> {
  const typed = text.trim();
  const [source] = await sourcesBySourceId(db, scope.id, [typed, typed.replace(/^source:/, "")]);
  if (source) return `source:${source.source_id}`;
  const handle = typed.replace(/^memory:/, "");
  if (HANDLE.test(handle)) {
    const { kind, id } = parseHandle(handle);
    const row = await (kind === "source" ? sourceById : memoryById)(db, id);
    if (row?.scope_key !== scope.id || (typeof id === "number" && store.ids === "uuid")) {
      throw new CortexError("validation", `evidence: this scope has no ${kind} ${id}`);
    }
    return "source_id" in row ? `source:${row.source_id}` : `memory:${row.uuid}`;
  }
  if (!checkCode || !CODE.test(typed) || /\s/.test(typed.split("/")[0] ?? "")) return undefined;
  const spec = typed.replace(/^code:/, "");
  checkCode(spec);
  return `code:${spec}`;
}

/** Passes the source or memory that a stored citation names through `visit`. Any other text stays as it is. */
export const visitCitation = (text: string, visit: Visit): string =>
  text.replace(/^(source|memory):(.+)$/s, (_all, kind, id) => `${kind}:${visit(kind, id)}`);
