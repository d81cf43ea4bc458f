// What a caller may do to the team's rows. On the server its token says so. A laptop goes by what the server last
// told it, and so refuses at once what the server would refuse later.
import { allows, RIGHTS, type Right } from "../../model/rights.js";
import type { Role } from "../../model/team.js";
import type { Authored } from "../../store/authors.js";
import { type HeadRow, lineageOf } from "../../store/revisions.js";
import { idsOf, type ScopedRow } from "../../store/rows.js";
import { findScope } from "../../store/scopes.js";
import { clearRoles, syncScopeOf } from "../../store/sync-state.js";
import { CortexError } from "../../system/errors.js";
import { requireAccess } from "../access.js";
import { isRevised, type Kind, type RevisedKind, type Version } from "../kinds/kind.js";
import type { Ledger, ScopeWrite } from "../ledger.js";

export interface Standing {
  may(right: Right): boolean;
  /** Whether the caller wrote this. On a laptop, so is all that no server has taken. */
  wrote(item: Authored): boolean;
  /** The error for a deed, such as "editing a candidate", that needs this right. */
  refusal(deed: string, right: Right, hint?: string): CortexError;
}

/** Who asks, and where. A read can tell that as well as a write. */
export type Caller = Pick<ScopeWrite, "db" | "scope" | "access" | "writer">;

export async function standingOf({ db, scope, access, writer }: Caller): Promise<Standing> {
  const told = writer ? undefined : await syncScopeOf(db, scope.scope_id);
  const self = (writer ?? told)?.writer_id;
  return {
    may: (right) => access(scope.scope_id, right) && (!told?.access || allows(told.access, right)),
    wrote: ({ writer_id }) => (writer_id ? writer_id === self : !writer),
    refusal(deed, right, hint) {
      const held = told?.access ? `; at the last sync, yours in ${scope.scope_id} was ${told.access}` : "";
      return new CortexError("forbidden", `${deed} needs the ${right} role${held}${told && hint ? `. ${hint}` : ""}`);
    },
  };
}

/** Whether the caller wrote every revision of these rows. */
export async function wroteAlone(
  write: Caller,
  standing: Standing,
  kind: Kind,
  rows: readonly ScopedRow[],
): Promise<boolean> {
  const parts = isRevised(kind) ? await lineageOf(write.db, kind.table, idsOf(rows)) : (rows as readonly Authored[]);
  return parts.every(standing.wrote);
}

const OWN_COPY =
  'A reviewer decides for the team. For a copy that binds only you, run "cortex review approve ID --personal"';

/** Throws unless the caller may give a shared row this revision. */
export async function requireRole(
  write: ScopeWrite,
  kind: RevisedKind,
  head: HeadRow | undefined,
  next: Version,
): Promise<void> {
  const before = head && kind.versionOf(head);
  const deed = kind.needsReview?.({ revision: (head?.revision ?? 0) + 1, ...next }, before);
  // What a reader adds stays on the laptop, and each sync says so.
  if (!deed && (!head || write.writer)) return;
  const standing = await standingOf(write);
  const needed = deed ? "review" : "write";
  if (standing.may(needed)) return;
  const isOpen = head && before && (deed ? kind.authorMay?.(next, before) : true);
  if (isOpen && (await wroteAlone(write, standing, kind, [head])) && (standing.may("write") || !head.writer_id)) return;
  throw standing.refusal(
    deed ?? `changing the team's ${kind.name}`,
    needed,
    next.status === "approved" ? OWN_COPY : undefined,
  );
}

/** The role that decides what the caller may do in a scope. */
export function roleIn(ledger: Ledger, scopeId: string): Promise<Role> {
  const { access, writer } = ledger;
  requireAccess(access, scopeId, "read");
  return ledger.store.read(async (db) => {
    if (writer)
      return { role: RIGHTS.findLast((right) => access(scopeId, right)) as Right, team: true, name: writer.written_by };
    const told = await syncScopeOf(db, (await findScope(db, scopeId))?.scope_id ?? scopeId);
    if (!told?.access) return { role: "admin", team: false };
    return { role: told.access as Right, team: true, name: told.written_by ?? undefined };
  });
}

/** For a laptop that has left its team. A later sync learns the roles again. */
export const forgetRoles = ({ store }: Ledger): Promise<void> => store.write(clearRoles);
