// Who wrote what. A team server takes that from the token, and never from what a client says.
import type { Author } from "../model/author.js";
import type { Authored } from "../store/authors.js";
import type { ScopeWrite } from "./ledger.js";

/** Before a token's id, marks a teammate's work that the token only handed back to a server which had lost it. */
export const RESENT = "resent:";

export const isResent = ({ writer_id }: Authored): boolean => writer_id?.startsWith(RESENT) ?? false;

/** The author of what this write makes. A laptop has none until the server has answered. */
export function authorOf({ writer, now }: ScopeWrite, resent = false): Author | undefined {
  if (!writer) return undefined;
  if (!resent) return { ...writer, written_at: now };
  const written_by = `unknown (resent by ${writer.written_by})`;
  return { writer_id: RESENT + writer.writer_id, written_by, written_at: now };
}

/** All three columns, so that copying them also clears an earlier author. */
export const authorColumns = ({ written_by, writer_id, written_at }: Authored = {}): Required<Authored> => ({
  written_by: written_by ?? null,
  writer_id: writer_id ?? null,
  written_at: written_at ?? null,
});

/** For an entry. */
export const authorIn = ({ written_by, writer_id, written_at }: Authored): { writer?: Author } =>
  written_by && writer_id && written_at ? { writer: { written_by, writer_id, written_at } } : {};

/** For a view. */
export const writtenBy = ({ written_by }: Authored): { written_by?: string } => (written_by ? { written_by } : {});
