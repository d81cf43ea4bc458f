import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { CortexError } from "../../system/errors.js";
import { HEAD_TABLES, type HeadTable } from "../revisions.js";
import type { Rebuild } from "../schema/migrate.js";
import { UPGRADES } from "../schema/upgrades.js";
import type { Db } from "../store.js";
import { explain, SqliteConnection } from "./connection.js";
import { backupsOf, listedPurges, predatesPurge, repairPaths } from "./copies.js";
import { markPresent } from "./file.js";
import { integrityFaults } from "./inspect.js";
import { Refill, type Refilled } from "./refill.js";
import { type Row, Salvage } from "./salvage.js";
import { openSqliteStore } from "./store.js";

export interface TableOutcome extends Refilled {
  /** The rows that are known to be lost, with what the indexes said of them. */
  lost: Row[];
  /** Whether other rows may be lost too. */
  uncounted: boolean;
}

export interface Repaired {
  tables: Record<string, TableOutcome>;
  backups: string[];
  foreignBackups: string[];
  /** Where the damaged file is now, if there was one. */
  kept?: string;
}

export interface RepairSteps {
  /** Makes heads and revisions agree again. `lost` is what is known of the heads that are missing. */
  mendHeads(db: Db, table: HeadTable, lost: Row[]): Promise<void>;
  /** Logs every row again, for when the change log has gaps. */
  relog(db: Db): Promise<void>;
  rebuilds: readonly Rebuild[];
  /** A backup to try before those in the home. */
  from?: string;
}

/** The log goes first, so that a kill in between never leaves it beside another database. */
function move(from: string, to: string): void {
  for (const suffix of ["-wal", ""]) if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
  rmSync(`${from}-shm`, { force: true });
}

function remove(file: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
}

/** A head's place, from the change that logged one of its revisions. */
function loggedHeads({ native }: SqliteConnection, table: HeadTable): Row[] {
  const { revisions, owner } = HEAD_TABLES[table];
  const query = `SELECT past.${owner} AS id, changes.uuid, scope_key FROM changes
    CROSS JOIN ${revisions} AS past ON past.uuid = revision_uuid
    WHERE past.${owner} NOT IN (SELECT id FROM ${table})
      AND changes.uuid NOT IN (SELECT uuid FROM changes WHERE op = 'purge') ORDER BY changes.id`;
  return native.prepare(query).all() as Row[];
}

async function fill(draft: SqliteConnection, db: Db, refill: Refill, damaged: Salvage, steps: RepairSteps) {
  const isDamaged = (table: string): boolean => refill.tables.get(table)?.damaged === true;
  for (const table of Object.keys(HEAD_TABLES) as HeadTable[]) {
    if (!isDamaged(table) && !isDamaged(HEAD_TABLES[table].revisions)) continue;
    const lost = new Map(loggedHeads(draft, table).map((row) => [row.id, row]));
    for (const row of refill.missing(table)) lost.set(row.id, { ...lost.get(row.id), ...row });
    await steps.mendHeads(db, table, [...lost.values()]);
  }
  refill.settleScopes();
  if (isDamaged("changes")) await steps.relog(db);
  refill.settle();
  const taken = [...damaged.rows("cortex_steps")].map(({ name }) => name);
  for (const { name, rows } of UPGRADES) if (!taken.includes(name)) await rows?.(db);
  for (const rebuild of steps.rebuilds) await rebuild.run(db);
}

async function build(file: string, paths: { damaged: string; draft: string }, steps: RepairSteps): Promise<Repaired> {
  await (await openSqliteStore(paths.draft, { rebuilds: steps.rebuilds })).close();
  const draft = new SqliteConnection(paths.draft, 0);
  const opened: Salvage[] = [];
  try {
    for (const path of [paths.damaged, steps.from ?? [], backupsOf(file).map((backup) => backup.path)].flat()) {
      opened.push(new Salvage(path));
    }
    const [damaged, ...backups] = opened as [Salvage, ...Salvage[]];
    const refill = new Refill(draft.native, damaged, backups, (backup) => predatesPurge(file, backup));
    // Nobody else has the draft, and it is thrown away after a failure, so it needs no log.
    draft.native.exec("PRAGMA foreign_keys = OFF; PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON");
    await draft.transaction("BEGIN IMMEDIATE", (db) => {
      refill.run(listedPurges(file));
      return fill(draft, db, refill, damaged, steps);
    });
    const tables = [...refill.tables].map(([table, counts]): [string, TableOutcome] => {
      const lost = counts.damaged ? refill.missing(table) : [];
      return [table, { ...counts, lost, uncounted: counts.damaged && !damaged.register(table).whole }];
    });
    return { tables: Object.fromEntries(tables), backups: [...refill.used], foreignBackups: [...refill.foreign] };
  } finally {
    for (const each of opened) each.close();
    await draft.close();
  }
}

/**
 * Replaces the database by a new one with all that can be read of it. Call with the runtime's lock. The file is moved
 * aside first, so other processes stop writing to it. After a failure it is back, and after a kill the next call goes on.
 */
export async function repairDatabase(file: string, steps: RepairSteps): Promise<Repaired> {
  const paths = repairPaths(file);
  markPresent(file);
  // Left by a kill between the last two steps, or from before someone put another database here.
  if (existsSync(file) && existsSync(paths.damaged)) move(paths.damaged, `${paths.kept}-earlier`);
  move(file, paths.damaged);
  let repaired: Repaired;
  try {
    remove(paths.draft);
    repaired = await build(file, paths, steps);
    const faults = integrityFaults(paths.draft);
    if (faults.length > 0) throw new CortexError("unavailable", `the new file is damaged too: ${faults.join("; ")}`);
    const descriptor = openSync(paths.draft, "r+");
    fsyncSync(descriptor);
    closeSync(descriptor);
  } catch (error) {
    remove(paths.draft);
    move(paths.damaged, file);
    throw explain(error, file);
  }
  renameSync(paths.draft, file);
  const kept = ["", "-wal"].some((suffix) => existsSync(paths.damaged + suffix)) ? paths.kept : undefined;
  move(paths.damaged, paths.kept);
  return { ...repaired, kept };
}
