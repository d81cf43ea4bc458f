import type { Importer } from "../importers/importer.js";
import { claudeMemImporter } from "../importers/memories/claude-mem.js";
import { engramImporter, goCortexImporter } from "../importers/memories/engram.js";
import { claudeCodeImporter } from "../importers/transcripts/claude-code.js";
import { codexImporter } from "../importers/transcripts/codex.js";
import { openCodeFilesImporter, openCodeImporter } from "../importers/transcripts/opencode.js";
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
