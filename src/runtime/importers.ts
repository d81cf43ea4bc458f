import { claudeCodeImporter } from "../hosts/claude-code/transcripts.js";
import { codexImporter } from "../hosts/codex/transcripts.js";
import { openCodeFilesImporter, openCodeImporter } from "../hosts/opencode/transcripts.js";
import { type FilesRead, type InputFile, importFilesWith } from "../importers/files.js";
import type { Importer, ImportJob } from "../importers/importer.js";
import { claudeMemImporter } from "../importers/memories/claude-mem.js";
import { engramImporter, goCortexImporter } from "../importers/memories/engram.js";
import { backupImporter, exportImporter } from "../replication/archive/importer.js";

/** The first that recognises a file reads it. */
export const IMPORTERS: readonly Importer[] = [
  exportImporter,
  backupImporter,
  claudeCodeImporter,
  codexImporter,
  openCodeImporter,
  openCodeFilesImporter,
  claudeMemImporter,
  goCortexImporter,
  engramImporter,
];

export const importFiles = (files: readonly InputFile[], job: ImportJob): Promise<FilesRead> =>
  importFilesWith(files, IMPORTERS, job);
