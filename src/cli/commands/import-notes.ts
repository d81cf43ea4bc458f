// The part of `import` and `init` that brings in a host's notes and the user's own instruction files.

import { instructionFiles, notesBelow, notesKeeper } from "../../features/remember/notes/find.js";
import type { Notes } from "../../features/remember/notes/import.js";
import { HOST_PROFILES } from "../../hosts/registry.js";
import { followedFiles } from "../../memory/followed-files.js";
import { contains } from "../../system/real-path.js";
import { shellWord } from "../../text/shell-word.js";
import type { Cli } from "../command.js";

/** The notes at or below these absolute paths, and no instruction files. */
export function notesAt(cli: Cli, places: readonly string[]): Notes {
  const keeper = notesKeeper(HOST_PROFILES, cli);
  if (!keeper) return { files: [], instructions: [], keeper: "" };
  const files = [...new Set(places.flatMap((place) => notesBelow(place, keeper.folder)))];
  const projects = places.some((place) => contains(place, keeper.folder)) ? keeper.folder : undefined;
  return { files, instructions: [], keeper: keeper.name, projects };
}

export const ownInstructions = (cli: Cli): string[] => instructionFiles(HOST_PROFILES, cli);

export const offerOf = (file: string): string =>
  `Give your instructions in ${file} to your other hosts, in all projects`;

/**
 * The instruction files that `import` takes: those that were named or are already followed, and those that the user
 * accepts. Nothing else may write to the user's own scope, so without a terminal the others are only pointed out.
 */
export async function chosenInstructions(cli: Cli, named: readonly string[]): Promise<string[]> {
  const near = ownInstructions(cli).filter((file) => named.length === 0 || named.some((path) => contains(path, file)));
  const followed = near.length > 0 ? await followedFiles((await cli.cortex()).ledger) : [];
  const chosen: string[] = [];
  for (const file of near) {
    if (named.includes(file) || followed.some(({ path }) => path === file)) chosen.push(file);
    else if (!cli.interactive || cli.options.json) cli.progress(`${offerOf(file)}: cortex import ${shellWord(file)}`);
    else if (await cli.ask(`${offerOf(file)}?`, false)) chosen.push(file);
  }
  return chosen;
}
