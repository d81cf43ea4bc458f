import { Pages } from "../../sqlite/pages.js";
import { CortexError } from "../../system/errors.js";
import type { Store } from "../store.js";
import { explain, SqliteConnection } from "./connection.js";
import { ensureFile, watchFile } from "./file.js";
import { stampsOf } from "./stamps.js";
import { migrateInMemory, prepareFile, type UpgradeOptions } from "./upgrade.js";
import { wipe } from "./wipe.js";

/** Opens the database, creating or migrating it. Any number of processes may do so at once. */
export async function openSqliteStore(file: string, options: UpgradeOptions = {}): Promise<Store> {
  let writer: SqliteConnection | undefined;
  try {
    ensureFile(file);
    writer = new SqliteConnection(file, 0);
    await prepareFile(writer, file, options);
    return sqliteStore(file, writer, new SqliteConnection(file, 5000));
  } catch (error) {
    writer?.native.close();
    throw explain(error, file);
  }
}

/**
 * Reads the database into memory, for where it cannot be written: to read one in place, SQLite has to make its log
 * files. Every write throws `refusal`.
 */
export async function openSqliteSnapshot(file: string, refusal: CortexError, options: UpgradeOptions): Promise<Store> {
  const pages = new Pages(file);
  try {
    const copy = new SqliteConnection(file, 0, pages.image());
    await migrateInMemory(copy, file, options);
    const refuse = (): Promise<never> => Promise.reject(refusal);
    return {
      tenant: "",
      ids: "integer",
      location: file,
      read: (work) => copy.transaction("BEGIN", work),
      write: refuse,
      scrub: refuse,
      close: () => copy.close(),
    };
  } catch (error) {
    throw error instanceof RangeError
      ? new CortexError("too_large", `${refusal.message} It is too large to read in memory.`)
      : explain(error, file);
  } finally {
    pages.close();
  }
}

function sqliteStore(file: string, writer: SqliteConnection, reader: SqliteConnection): Store {
  reader.native.pragma("query_only = ON");
  const checkFile = watchFile(file);
  return {
    tenant: "",
    ids: "integer",
    location: file,
    read: (work) => reader.transaction("BEGIN", work),
    async write(work) {
      checkFile();
      return writer.transaction("BEGIN IMMEDIATE", work);
    },
    ...stampsOf(writer),
    scrub: (options = {}) => writer.alone(() => wipe(writer.native, file, options)),
    close: async () => {
      await reader.close();
      await writer.close();
    },
  };
}
