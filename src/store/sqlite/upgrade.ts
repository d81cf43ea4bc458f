import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type Database from "better-sqlite3";
import { CortexError, messageOf } from "../../system/errors.js";
import { dueMigration, FORMAT_VERSION, type Migration, type Rebuild, refuseNewerFormat } from "../schema/migrate.js";
import { CREATE_WRITER_CHECK, DROP_WRITER_CHECK, sqliteBackend } from "../schema/sqlite.js";
import type { Db } from "../store.js";
import { copyDatabase } from "./backup.js";
import { explain, type SqliteConnection, whenFree } from "./connection.js";

/** "Crtx", in the file's header: tells this database from the Go program's, which has the same name. */
const APPLICATION_ID = 0x43727478;

export interface UpgradeOptions {
  rebuilds?: readonly Rebuild[];
  /** Called when an existing database needs a migration, before anything is written. A throw leaves it as it is. */
  beforeUpgrade?(): Promise<void>;
}

const copyOf = (file: string): string => `${file}.before-upgrade`;
const unfinishedCopyOf = (file: string): string => `${copyOf(file)}.partial`;

function checkedFormat(native: Database.Database, file: string): number {
  const header =
    "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) AS objects FROM sqlite_schema)";
  const found = native.prepare(header).get() as { application_id: number; user_version: number; objects: number };
  if (found.objects > 0 && found.application_id !== APPLICATION_ID) {
    throw new CortexError("config", `${file} belongs to another program; set CORTEX_HOME to a folder of its own`);
  }
  refuseNewerFormat(found.user_version, file);
  return found.user_version;
}

/** The copy gets its name only when it is whole, so a kill never leaves half a database under that name. */
function keepCopy(file: string): void {
  const unfinished = unfinishedCopyOf(file);
  try {
    rmSync(`${unfinished}-journal`, { force: true });
    writeFileSync(unfinished, "", { mode: 0o600 });
    copyDatabase(file, unfinished);
    renameSync(unfinished, copyOf(file));
  } finally {
    rmSync(unfinished, { force: true });
  }
}

async function migrate({ native }: SqliteConnection, migration: Migration): Promise<void> {
  native.exec(DROP_WRITER_CHECK);
  await migration.run();
  native.exec(CREATE_WRITER_CHECK);
  native.pragma(`application_id = ${APPLICATION_ID}`);
  native.pragma(`user_version = ${FORMAT_VERSION}`);
}

export function migrateInMemory(copy: SqliteConnection, file: string, options: UpgradeOptions): Promise<void> {
  return copy.transaction("BEGIN", async (db) => {
    const migration = await dueMigration(
      db,
      sqliteBackend(db),
      checkedFormat(copy.native, file),
      options.rebuilds ?? [],
    );
    if (migration) await migrate(copy, migration);
  });
}

/** Creates the tables or migrates them, in one transaction. A process that is killed meanwhile has changed nothing. */
export async function prepareFile(writer: SqliteConnection, file: string, options: UpgradeOptions): Promise<void> {
  const { native } = writer;
  const due = async (db: Db): Promise<Migration | undefined> =>
    dueMigration(db, sqliteBackend(db), await whenFree(() => checkedFormat(native, file)), options.rebuilds ?? []);
  const expected = await writer.transaction("BEGIN", due);
  const isUpgrade = expected !== undefined && expected.from > 0;
  if (isUpgrade) await options.beforeUpgrade?.();
  await whenFree(() => native.pragma("journal_mode = WAL"));
  // In WAL mode, NORMAL keeps every commit through the death of the process; a power cut can lose the last ones.
  native.pragma("synchronous = NORMAL");
  native.pragma(`journal_size_limit = ${64 * 1024 * 1024}`);
  if (expected) {
    try {
      await writer.transaction("BEGIN IMMEDIATE", async (db) => {
        // Another process may have migrated while this one waited.
        const migration = await due(db);
        if (migration && migration.from > 0) keepCopy(file);
        if (migration) await migrate(writer, migration);
      });
    } catch (error) {
      if (!isUpgrade) throw error;
      const copy = existsSync(copyOf(file)) ? ` A copy of it is in ${copyOf(file)}.` : "";
      const cause = explain(error, file);
      const { code, details } = cause instanceof CortexError ? cause : { code: "unavailable" as const, details: {} };
      const message = `${file} could not be upgraded, and is unchanged.${copy} The cause: ${messageOf(cause)}`;
      throw new CortexError(code, message, details);
    }
  }
  // No purge reaches the copy, so it must not outlive the migration, even one that was killed just after its commit.
  rmSync(copyOf(file), { force: true });
}
