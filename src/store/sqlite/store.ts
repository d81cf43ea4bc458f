import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import type { Store } from "../store.js";
import { explain, SqliteConnection, whenFree } from "./connection.js";
import { stampsOf } from "./stamps.js";
import { prepareFile, type UpgradeOptions } from "./upgrade.js";

/** `secure_delete` would miss copies that page splits leave behind, so the file is rewritten and its log emptied. */
async function scrub({ native }: SqliteConnection): Promise<void> {
  await whenFree(() => native.exec("VACUUM"));
  await whenFree(() => {
    const [result] = native.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
    if (result?.busy) throw new Database.SqliteError("a reader still needs the log", "SQLITE_BUSY");
  });
}

/** Opens the database, creating or migrating it. Any number of processes may do so at once. */
export async function openSqliteStore(file: string, options: UpgradeOptions = {}): Promise<Store> {
  let writer: SqliteConnection | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // SQLite gives its log files the mode of the database. Closing an open one would drop this process's locks.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    writer = new SqliteConnection(file, 0);
    await prepareFile(writer, file, options);
    return sqliteStore(file, writer, new SqliteConnection(file, 5000));
  } catch (error) {
    writer?.native.close();
    throw explain(error, file);
  }
}

function sqliteStore(file: string, writer: SqliteConnection, reader: SqliteConnection): Store {
  reader.native.pragma("query_only = ON");
  return {
    tenant: "",
    ids: "integer",
    location: file,
    read: (work) => reader.transaction("BEGIN", work),
    write: (work) => writer.transaction("BEGIN IMMEDIATE", work),
    ...stampsOf(writer),
    scrub: () => writer.alone(() => scrub(writer)),
    close: async () => {
      await reader.close();
      await writer.close();
    },
  };
}
