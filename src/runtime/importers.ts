import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { resolvePaths } from "../config/paths.js";
import { homeOf } from "../hosts/folders.js";
import { HOSTS } from "../hosts/registry.js";
import { type FilesRead, type InputFile, importFilesWith } from "../importers/files.js";
import type { Importer, ImportJob } from "../importers/importer.js";
import type { Environment } from "../system/environment.js";
import { attempt } from "../system/errors.js";
import { isRecord, readJsonc } from "../system/files.js";

/** The first that recognises a file reads it. */
export async function allImporters(): Promise<Importer[]> {
  const { backupImporter, exportImporter } = await import("../replication/archive/importer.js");
  const { claudeMemImporter } = await import("../importers/memories/claude-mem.js");
  const { engramImporter, goCortexImporter } = await import("../importers/memories/engram.js");
  const ofHosts = await Promise.all(HOSTS.map(({ transcripts }) => transcripts?.importers() ?? []));
  const transcripts = ofHosts.flat().map((importer) => ({ ...importer, isTranscript: true }));
  return [exportImporter, backupImporter, ...transcripts, claudeMemImporter, goCortexImporter, engramImporter];
}

export const importFiles = (files: readonly InputFile[], job: ImportJob): Promise<FilesRead> =>
  importFilesWith(files, allImporters, job);

/** Its settings stay in the default folder when they move the data, and older ones have them under `env`. */
function claudeMemFolder(env: Environment, userHome: string): string {
  const usual = join(userHome, ".claude-mem");
  // claude-mem too passes over a damaged file.
  const settings = attempt(() => readJsonc(join(usual, "settings.json")));
  const folder = [env, settings, settings?.env]
    .map((table) => isRecord(table) && table.CLAUDE_MEM_DATA_DIR)
    .find((value) => value && typeof value === "string");
  return folder ? String(folder).replace(/^~(?=$|[\\/])/, () => userHome) : usual;
}

/**
 * The programs that have a history on this machine, and where. The hosts come first, so that their repositories are
 * known by the time that the memory tools' projects are matched to them.
 */
export function findHistory(env: Environment): { program: string; paths: string[] }[] {
  const machine = { env, paths: resolvePaths(env) };
  const inHome = (folder: string): string => join(machine.paths.userHome, folder);
  const places: Record<string, string[]> = {
    ...Object.fromEntries(
      HOSTS.map(({ title, profiles, transcripts }) => [
        title,
        transcripts?.places({ ...machine, home: homeOf(profiles[0], machine) }) ?? [],
      ]),
    ),
    Engram: [join(env.ENGRAM_DATA_DIR || inHome(".engram"), "engram.db")],
    "the Go Cortex": [inHome(".cortex/cortex.db")],
    "claude-mem": [join(claudeMemFolder(env, machine.paths.userHome), "claude-mem.db")],
  };
  return Object.entries(places)
    .map(([program, paths]) => ({ program, paths: paths.map((path) => resolve(path)).filter(existsSync) }))
    .filter(({ paths }) => paths.length > 0);
}
