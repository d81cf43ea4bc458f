import { statSync } from "node:fs";
import { resolve } from "node:path";
import { loadUsableConfig } from "../../config/load.js";
import type { Repaired, TableOutcome } from "../../memory/repair.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, integer, type Output, table } from "../command.js";
import { refuseTeamServer } from "./archive.js";

/** The tables that hold what a user would miss, with how their ids are written. */
const SHOWN: Record<string, { name: string; prefix?: string }> = {
  sources: { name: "sources", prefix: "s" },
  memories: { name: "memories", prefix: "#" },
  memory_revisions: { name: "revisions of memories" },
  links: { name: "links" },
  records: { name: "handoffs and candidates" },
  record_revisions: { name: "revisions of those" },
  sessions: { name: "sessions" },
  user_prompts: { name: "prompts of /api/prompts" },
};
const MAX_RANGES = 12;

function ranges(ids: number[], prefix: string): string {
  const runs: number[][] = [];
  for (const id of ids.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.at(-1) === id - 1) run.push(id);
    else runs.push([id]);
  }
  const shown = runs.map((run) => `${prefix}${run[0]}${run.length > 1 ? ` to ${prefix}${run.at(-1)}` : ""}`);
  return [...shown.slice(0, MAX_RANGES), ...(shown.length > MAX_RANGES ? ["and more"] : [])].join(", ");
}

function lossIn({ name, prefix }: (typeof SHOWN)[string], { lost }: TableOutcome): string {
  const times = lost
    .flatMap((row) => row.occurred_at ?? row.created_at ?? row.started_at ?? [])
    .map(String)
    .sort();
  const [first, last] = [times[0], times.at(-1)].map((time) => time?.slice(0, 16).replace("T", " "));
  const ids =
    prefix === undefined
      ? ""
      : ` (${ranges(
          lost.map(({ id }) => id),
          prefix,
        )})`;
  return `Lost ${name}: ${lost.length}${ids}${first ? `, from ${first} to ${last} UTC` : ""}.`;
}

function describe(file: string, { tables, backups, foreignBackups, kept }: Repaired): string {
  const shown = Object.entries(SHOWN).map(([key, label]) => ({ label, outcome: tables[key] as TableOutcome }));
  const rows = shown.flatMap(({ label, outcome: { salvaged, from_backup, lost, uncounted } }) => {
    const count = uncounted ? `${lost.length ? `${lost.length} or more` : "unknown"}` : lost.length;
    return salvaged + from_backup + lost.length > 0 ? [[label.name, salvaged, from_backup, count]] : [];
  });
  const losses = shown.flatMap(({ label, outcome }) => (outcome.lost.length > 0 ? lossIn(label, outcome) : []));
  const unsure = shown.some(({ outcome }) => outcome.uncounted);
  const since = backups[0] && statSync(backups[0]).mtime.toISOString().slice(0, 16).replace("T", " ");
  const lines = [
    rows.length > 0 ? `Repaired ${file}.` : `Nothing could be read, and no backup helped. ${file} is new and empty.`,
    rows.length > 0 && table([["", "Salvaged", "From a backup", "Lost"], ...rows]),
    backups.length > 0 && `Filled in from ${backups.join(", ")}.`,
    ...losses,
    unsure &&
      `Part of the file was gone without a trace, so ${since ? `what was stored after ${since} UTC` : "more"} may be lost.`,
    !unsure && losses.length === 0 && "No source, memory, handoff or session was lost.",
    tables.scopes?.uncounted && 'A scope whose name was lost is called recovered-N; see "cortex scope list".',
    (unsure || losses.length > 0) &&
      '"cortex import" brings back the turns that the hosts\' transcripts still have, and "cortex sync" what a team server has.',
    foreignBackups.length > 0 && `Not used, as they are of another database: ${foreignBackups.join(", ")}.`,
    kept && `The damaged file is kept as ${kept}, until you delete it or purge something.`,
    "Restart any open host.",
  ];
  return lines.filter(Boolean).join("\n");
}

async function repair(cli: Cli, options: { yes?: boolean; from?: string }): Promise<Output> {
  refuseTeamServer(cli);
  const { damageOf, repairLocalStore } = await import("../../runtime/repair.js");
  const file = cli.paths.database;
  const from = options.from === undefined ? undefined : resolve(options.from);
  if (from && !statSync(from, { throwIfNoEntry: false })?.isFile())
    throw new CortexError("not_found", `${from} is no file`);
  const damage = damageOf(cli.paths, { thorough: true });
  if (!damage) return { json: { repaired: false }, text: `Nothing is wrong with ${file}, so nothing was changed.` };
  cli.progress(`${file} ${damage}`);
  if (!options.yes) await cli.confirm("Stop the runtime and rebuild the database? The damaged file is kept.");
  const repaired = await repairLocalStore(cli.paths, from);
  const tables = Object.entries(repaired.tables).map(([name, { salvaged, from_backup, lost, uncounted }]) => {
    return [name, { salvaged, from_backup, lost: lost.length, lost_ids: lost.map(({ id }) => id), uncounted }];
  });
  const json = { repaired: true, tables: Object.fromEntries(tables), backups: repaired.backups, kept: repaired.kept };
  return { json, text: describe(file, repaired) };
}

export const repairCommands: CommandGroup = (program) => {
  program
    .command("repair")
    .description("rebuild a damaged or vanished database from what can be read of it and from the backups")
    .option("--from <backup>", "also fill in from this file of cortex backup")
    .option("-y, --yes", "do not ask")
    .examples("cortex repair", "cortex repair --from /mnt/backups/nightly.db --yes")
    .run(repair);

  // For the runtime.
  program.command("take-backup <writes>", { hidden: true }).run(async (cli, writes: string) => {
    const { takeBackup } = await import("../../runtime/backups.js");
    return void takeBackup(cli.paths, integer(writes), loadUsableConfig(cli.env).config.retention.backups);
  });
};
