import type { Ledger } from "../memory/ledger.js";
import { readableScopes } from "../memory/scopes.js";
import type { ImportReport } from "./importer.js";
import { scopeOf } from "./transcripts/scope.js";

/** A scope that is named after another tool's project, and a repository's scope that seems to be the same project. */
export interface MergeOffer {
  from: string;
  into: string;
}

const isGit = (scopeId: string): boolean => scopeId.startsWith("git:");

/**
 * Offers the repositories in which a project's sessions ran, or else those with its name among the scopes with data
 * and `here`. A project with several offers is ambiguous.
 */
export function mergeOffers(ledger: Ledger, report: ImportReport, here: string): Promise<MergeOffer[]> {
  return ledger.store.read(async (db) => {
    const known = [...(await readableScopes(ledger, db)).map((scope) => scope.scope_id), here].filter(isGit);
    const offers: MergeOffer[] = [];
    for (const [from, directories] of report.projects) {
      if (/^(?:git|local):/.test(from) || (await ledger.find(db, from))?.scope_id !== from) continue;
      const visited: string[] = [];
      for (const directory of directories) visited.push(await scopeOf(db, { directory }));
      const isNamesake = (id: string): boolean => isGit(id) && id.toLowerCase().endsWith(`/${from.toLowerCase()}`);
      const matches = [visited.filter(isNamesake), known.filter(isNamesake), visited.filter(isGit)];
      for (const into of new Set(matches.find((ids) => ids.length > 0))) offers.push({ from, into });
    }
    return offers;
  });
}
