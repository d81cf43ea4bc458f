// A session in a plain folder is stored once, in that folder's scope. A visit leads to it from a repository in the folder.
import { aliasesOf, type ScopeRow } from "../store/scopes.js";
import type { Db } from "../store/store.js";
import { insertVisit, type Visit, visitedFrom, visitsTo } from "../store/visits.js";
import { codeOf } from "../system/errors.js";
import type { Ledger } from "./ledger.js";

/** A prompt waits for a search of each, so only the latest count. */
const MAX_FOLDERS = 3;
const MAX_REPOSITORIES = 16;

/** The sessions of one plain folder that worked in a repository, newest first. */
export interface Visitors extends Pick<Visit, "scope_id" | "path"> {
  sessions: Set<string>;
}

export const noteVisit = ({ store }: Ledger, visit: Visit): Promise<void> =>
  store.write((db) => insertVisit(db, visit));

/** Hooks note them, and a team server runs none. */
const hasVisits = ({ store }: Ledger): boolean => store.tenant === "";

const namesOf = async (db: Db, scope: ScopeRow | undefined, scopeId: string): Promise<string[]> =>
  scope ? [scope.scope_id, ...(await aliasesOf(db, scope.id))] : [scopeId];

/** For a plain folder's scope: those of the repositories that its sessions have worked in, the latest first. */
export async function visitedBy(ledger: Ledger, scopeId: string): Promise<string[]> {
  if (!hasVisits(ledger)) return [];
  return ledger.read(scopeId, async (db, scope) => {
    const names = await namesOf(db, scope, scopeId);
    const visited = await visitedFrom(db, names);
    return visited.filter((id) => !names.includes(id) && ledger.access(id, "read")).slice(0, MAX_REPOSITORIES);
  });
}

export async function visitorsOf(ledger: Ledger, scopeId: string): Promise<Visitors[]> {
  if (!hasVisits(ledger)) return [];
  return ledger.read(scopeId, async (db, scope) => {
    const names = await namesOf(db, scope, scopeId);
    const byScope = new Map<string, Visitors>();
    for (const { scope_id, session_id, path } of await visitsTo(db, names)) {
      if (names.includes(scope_id) || !ledger.access(scope_id, "read")) continue;
      const visitors = byScope.get(scope_id) ?? { scope_id, path, sessions: new Set() };
      byScope.set(scope_id, visitors);
      visitors.sessions.add(session_id);
    }
    return [...byScope.values()].slice(0, MAX_FOLDERS);
  });
}

/** Reads from the scope. What is not found there may belong to a session that visited it, or to a scope that it visited. */
export async function readAcrossVisits<T extends { session_id?: string | null }>(
  ledger: Ledger,
  scopeId: string,
  read: (scopeId: string) => Promise<T>,
): Promise<T> {
  try {
    return await read(scopeId);
  } catch (error) {
    if (codeOf(error) !== "not_found") throw error;
    const visited = (await visitedBy(ledger, scopeId)).map((scope_id) => ({ scope_id, sessions: undefined }));
    for (const { scope_id, sessions } of [...(await visitorsOf(ledger, scopeId)), ...visited]) {
      const found = await read(scope_id).catch((other) => {
        if (codeOf(other) !== "not_found") throw other;
      });
      if (found && (sessions?.has(found.session_id ?? "") ?? true)) return found;
    }
    throw error;
  }
}
