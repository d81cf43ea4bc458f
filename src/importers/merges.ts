import { basename } from "node:path";
import { foldersOfSessions, scopesOfSessions } from "../memory/imported/sessions.js";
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
const isResolved = (scopeId: string): boolean => /^(?:git|local):/.test(scopeId);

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
 * Offers the scopes that have a project's sessions, or else the repositories in which they ran, or else those with its
 * name or a folder of its name, among the scopes with data and `here`. A project with several offers is ambiguous.
 */
export async function mergeOffers(ledger: Ledger, report: ImportReport, here: Folder): Promise<MergeOffer[]> {
  const withData = await scopeIdsFor(ledger);
  const known = [...withData, here.scope_id].filter(isGit);
  const folders = [...(await foldersOfSessions(ledger)), here].filter(({ scope_id }) => isGit(scope_id));
  const offers = await folderOffers(ledger, report, here);
  /** A folder's own scope that is about to be merged counts as its repository's. */
  const settled = (id: string): string[] => {
    const homes = offers.filter(({ from, guess }) => from === id && !guess);
    return homes.length > 0 ? homes.map(({ into }) => into) : [id];
  };

  async function homesOfProject(name: string): Promise<string[]> {
    const { directories = [], sessions = [], parent } = report.projects.get(name) ?? {};
    const visited: string[] = [];
    for (const directory of directories) visited.push(await scopeOf(ledger, { directory }));
    const isNamesake = (id: string): boolean => isGit(id) && id.toLowerCase().endsWith(`/${name.toLowerCase()}`);
    const inFolder = folders.filter(({ directory }) => basename(directory) === name).map(({ scope_id }) => scope_id);
    const matches = [
      (await scopesOfSessions(ledger, sessions)).filter(isResolved).flatMap(settled),
      visited.filter(isNamesake),
      known.filter(isNamesake),
      visited.filter(isGit),
      inFolder,
    ];
    return matches.find((ids) => ids.length > 0) ?? (parent ? homesOfProject(parent) : []);
  }

  for (const from of report.projects.keys()) {
    if (isResolved(from) || !withData.includes(from)) continue;
    for (const into of new Set(await homesOfProject(from))) offers.push({ from, into });
  }
  return offers;
}
