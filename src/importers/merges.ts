import { foldersOfSessions } from "../memory/imported/sessions.js";
import type { Ledger } from "../memory/ledger.js";
import { scopeIdsFor } from "../memory/scopes.js";
import type { ImportReport } from "./importer.js";
import { scopeOf } from "./transcripts/scope.js";
import { type Folder, homesOf } from "./transcripts/strays.js";

/** A scope of a folder or of another tool's project, and a repository's scope that seems to be the same project. */
export interface MergeOffer {
  from: string;
  into: string;
  /** It rests on a likeness, such as a folder's name, so only a person may accept it. */
  guess?: true;
}

const isGit = (scopeId: string): boolean => scopeId.startsWith("git:");

/** For the folders' own scopes that this import added to. */
async function folderOffers(ledger: Ledger, report: ImportReport, here: Folder): Promise<MergeOffer[]> {
  if (report.folders.size === 0) return [];
  const known = [...(await foldersOfSessions(ledger)), here];
  const offers: MergeOffer[] = [];
  for (const [from, directory] of report.folders) {
    const { homes, sure } = await homesOf(ledger, { scope_id: from, directory }, known);
    offers.push(...homes.map((into) => ({ from, into, ...(!sure && { guess: true as const }) })));
  }
  return offers;
}

/**
 * Offers the repositories in which a project's sessions ran, or else those with its name among the scopes with data
 * and `here`. A project with several offers is ambiguous.
 */
export async function mergeOffers(ledger: Ledger, report: ImportReport, here: Folder): Promise<MergeOffer[]> {
  const withData = await scopeIdsFor(ledger);
  const known = [...withData, here.scope_id].filter(isGit);
  const offers = await folderOffers(ledger, report, here);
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
