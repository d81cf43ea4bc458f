import { backupImporter, exportImporter } from "./cortex/importer.js";
import type { Importer } from "./importer.js";
import { claudeMemImporter } from "./memories/claude-mem.js";
import { engramImporter, goCortexImporter } from "./memories/engram.js";
import { claudeCodeImporter } from "./transcripts/claude-code.js";
import { codexImporter } from "./transcripts/codex.js";
import { openCodeFilesImporter, openCodeImporter } from "./transcripts/opencode.js";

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
