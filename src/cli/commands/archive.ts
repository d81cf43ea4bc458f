import { createWriteStream, existsSync } from "node:fs";
import { join } from "node:path";
import { Option } from "commander";
import { explicitScopeId } from "../../scope/id.js";
import { CortexError, codeOf } from "../../system/errors.js";
import { printable, printableJson } from "../../text/printable.js";
import type { Cli, CommandGroup, Output } from "../command.js";
import { outputPath, writeOutputFile } from "../output-file.js";

function written(path: string, bytes: number): Output {
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  return { json: { path, bytes }, text: `Wrote ${path} (${size}).` };
}

/** These commands would work on this machine's own database, which a team server does not use. */
export function refuseTeamServer(cli: Cli): void {
  if (cli.project().config.database.url === undefined) return;
  throw new CortexError("config", "this is a team server; back its database up with pg_dump (docs/team-server.md)");
}

interface ExportOptions {
  output?: string;
  format?: "jsonl" | "markdown";
  force?: boolean;
}

async function exportData(cli: Cli, named: string | undefined, options: ExportOptions): Promise<Output | undefined> {
  const path = named ?? options.output ?? "-";
  if (path === "-" && cli.options.json) throw new CortexError("invalid_request", "with --json, name a file to write");
  refuseTeamServer(cli);
  const format = options.format ?? (/\.(md|markdown)$/i.test(path) ? "markdown" : "jsonl");
  const scopeId = cli.options.scope === undefined ? undefined : explicitScopeId(cli.options.scope);
  const texts =
    format === "markdown"
      ? (await import("../../memory/markdown.js")).exportMarkdown
      : (await import("../../replication/archive/export.js")).exportText;
  const { ledger } = await cli.cortex();
  const { writeExport } = await import("../../memory/entries/export.js");
  // A file or a pipe ends up on a terminal too.
  const shown = format === "markdown" ? printable : printableJson;
  const writeTo = (destination: NodeJS.WritableStream): Promise<void> =>
    writeExport(ledger, texts, scopeId, destination, shown);

  if (path === "-") {
    await writeTo(process.stdout).catch((error) => {
      if (codeOf(error) !== "EPIPE") throw error;
    });
    return undefined;
  }
  const target = outputPath(path, format === "markdown" ? "md" : "jsonl");
  const place = { paths: cli.paths, force: options.force };
  return written(target, await writeOutputFile(target, place, (file) => writeTo(createWriteStream(file))));
}

async function backup(cli: Cli, path: string | undefined, { force }: { force?: boolean }): Promise<Output> {
  const { paths } = cli;
  refuseTeamServer(cli);
  const { howToRecover, lossOf } = await import("../../memory/copies.js");
  const loss = lossOf(paths.database);
  if (loss) throw new CortexError("unavailable", `${paths.database} ${loss}. ${howToRecover(paths.database)}`);
  if (!existsSync(paths.database)) throw new CortexError("not_found", `there is no database yet at ${paths.database}`);
  const { backUpLocalStore } = await import("../../runtime/open-store.js");
  const target = outputPath(path ?? join(paths.dataDir, "backups/"), "db");
  return written(target, await writeOutputFile(target, { paths, force }, (file) => backUpLocalStore(paths, file)));
}

async function pruneNow(cli: Cli, { dryRun }: { dryRun?: boolean }): Promise<Output> {
  if (cli.options.scope !== undefined) {
    throw new CortexError("invalid_request", 'retention covers every scope; to empty one, use "cortex purge --all"');
  }
  const { prune } = await import("../../memory/retention.js");
  const { ledger, config } = await cli.cortex();
  const pruned = await prune(ledger, config.retention, { dryRun, scrub: !dryRun });
  const lines = [
    `${dryRun ? "Would delete" : "Deleted"} sources: ${pruned.sources}, traces: ${pruned.traces}.`,
    pruned.cited > 0 && `Old sources that stay because something cites them: ${pruned.cited}.`,
    config.retention.source_days === 0 && "Sources are kept for ever; retention.source_days sets a limit.",
  ];
  return { json: pruned, text: lines.filter(Boolean).join("\n") };
}

export const archiveCommands: CommandGroup = (program) => {
  program
    .command("export [path]")
    .description("write every scope, or the one of --scope, to a file or to standard output")
    .addOption(
      new Option("--format <format>", "default: markdown for a .md file, else jsonl").choices(["jsonl", "markdown"]),
    )
    .option("-o, --output <path>", "the same as the argument")
    .option("--force", "replace the file if it exists")
    .examples("cortex export all.jsonl", "cortex export --scope git:example.com/team/app notes.md")
    .run(exportData);

  program
    .command("backup [path]")
    .description("copy the whole database to a file or into a folder, also while the runtime runs")
    .option("--force", "replace the file if it exists")
    .examples("cortex backup", "cortex backup /mnt/backups/", "cortex backup nightly.db --force")
    .run(backup);

  program
    .command("prune")
    .description("delete now what is older than the retention settings allow, and shrink the database")
    .option("--dry-run", "count, and delete nothing")
    .examples("cortex prune", "CORTEX_RETENTION_SOURCE_DAYS=90 cortex prune --dry-run")
    .run(pruneNow);
};
