import { existsSync } from "node:fs";
import { join } from "node:path";
import { CortexError } from "../../diagnostics/errors.js";
import { action, type Cli, type CommandGroup, examples, type Output } from "../action.js";
import { outputPath, writeOutputFile } from "../output-file.js";

const sizeOf = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

async function backup(cli: Cli, path: string | undefined, { force }: { force?: boolean }): Promise<Output> {
  const { paths } = cli;
  if (cli.project().config.database.url !== undefined) {
    throw new CortexError("config", "this is a team server; back its database up with pg_dump (docs/team-server.md)");
  }
  if (!existsSync(paths.database)) throw new CortexError("not_found", `there is no database yet at ${paths.database}`);
  const { copyDatabase } = await import("../../store/sqlite/backup.js");
  const target = outputPath(path ?? join(paths.dataDir, "backups/"), "db");
  const bytes = await writeOutputFile(target, { paths, force }, (file) => copyDatabase(paths.database, file));
  return { json: { path: target, bytes }, text: `Wrote ${target} (${sizeOf(bytes)}).` };
}

async function pruneNow(cli: Cli, { dryRun }: { dryRun?: boolean }): Promise<Output> {
  if (cli.options.scope !== undefined) {
    throw new CortexError("invalid_request", 'retention covers every scope; to empty one, use "cortex purge --all"');
  }
  const { prune } = await import("../../memory/retention.js");
  const { ledger, config } = await cli.cortex();
  const pruned = await prune(ledger, config.retention, { dryRun });
  if (!dryRun) await ledger.store.scrub();
  const lines = [
    `${dryRun ? "Would delete" : "Deleted"} sources: ${pruned.sources}, traces: ${pruned.traces}.`,
    pruned.cited > 0 && `Old sources that stay because something cites them: ${pruned.cited}.`,
    config.retention.source_days === 0 && "Sources are kept for ever; retention.source_days sets a limit.",
  ];
  return { json: pruned, text: lines.filter(Boolean).join("\n") };
}

export const archiveCommands: CommandGroup = (program) => {
  program
    .command("backup [path]")
    .description("copy the whole database to a file or into a folder, also while the runtime runs")
    .option("--force", "replace the file if it exists")
    .addHelpText("after", examples("cortex backup", "cortex backup /mnt/backups/", "cortex backup nightly.db --force"))
    .action(action(backup));

  program
    .command("prune")
    .description("delete now what is older than the retention settings allow, and shrink the database")
    .option("--dry-run", "count, and delete nothing")
    .addHelpText("after", examples("cortex prune", "CORTEX_RETENTION_SOURCE_DAYS=90 cortex prune --dry-run"))
    .action(action(pruneNow));
};
