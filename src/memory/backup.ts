import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { copyDatabase } from "../store/sqlite/backup.js";
import { openSqliteStore } from "../store/sqlite/store.js";
import type { Db } from "../store/store.js";
import type { Ledger } from "./ledger.js";

/** Reads a backup with the caller's rights. Opening a database may migrate it, so a temporary copy is opened. */
export async function readBackup<T>(
  caller: Ledger,
  path: string,
  work: (backup: Ledger, db: Db) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "cortex-import-"));
  try {
    copyDatabase(path, join(folder, "copy.db"));
    const store = await openSqliteStore(join(folder, "copy.db"));
    return await store.read((db) => work(caller.as(store, caller.access), db)).finally(() => store.close());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
