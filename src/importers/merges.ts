import type { Ledger } from "../memory/ledger.js";
import { scopeIdsFor } from "../memory/scopes.js";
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
export async function mergeOffers(ledger: Ledger, report: ImportReport, here: string): Promise<MergeOffer[]> {
  const withData = await scopeIdsFor(ledger);
  const known = [...withData, here].filter(isGit);
  const offers: MergeOffer[] = [];
  for (const [from, directories] of report.projects) {
    if (/^(?:git|local):/.test(from) || !withData.includes(from)) continue;
    const visited: string[] = [];
    for (const directory of directories) visited.push(await scopeOf(ledger, { directory }));
    const isNamesake = (id: string): boolean => isGit(id) && id.toLowerCase().endsWith(`/${from.toLowerCase()}`);
    const matches = [visited.filter(isNamesake), known.filter(isNamesake), visited.filter(isGit)];
    for (const into of new Set(matches.find((ids) => ids.length > 0))) offers.push({ from, into });
  }
  return offers;
}
