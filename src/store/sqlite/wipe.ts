// Removes what deleted rows left behind on disk. A step's row in `wipes` goes only once the step is done.
import { statSync } from "node:fs";
import Database from "better-sqlite3";
import type { Scrubbed, ScrubOptions } from "../store.js";
import { whenFree } from "./connection.js";
import { deleteCopies, listPurges } from "./copies.js";
import { MAX_PAGES, zeroSlack } from "./slack.js";

const PATIENCE_MS = 10_000;

const busy = (): Error => new Database.SqliteError("the log is still in use", "SQLITE_BUSY");

function emptyLog(native: Database.Database): void {
  const [result] = native.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
  if (result?.busy) throw busy();
}

export async function wipe(native: Database.Database, file: string, options: ScrubOptions): Promise<Scrubbed> {
  const { onlyDue = false, patienceMs = PATIENCE_MS } = options;
  const setting = (name: string): number => native.pragma(name, { simple: true }) as number;
  const retrying = (attempt: () => unknown): Promise<unknown> => whenFree(attempt, patienceMs);
  const rows = native.prepare("SELECT id, step FROM wipes ORDER BY id").all() as { id: number; step: string }[];
  const isDue = (step: string): boolean => rows.some((row) => row.step === step);
  // A purge that commits meanwhile keeps its rows.
  const done = (step: string): unknown =>
    native.prepare("DELETE FROM wipes WHERE step = ? AND id <= ?").run(step, rows.at(-1)?.id ?? 0);

  let scrubbed: Scrubbed = {};
  if (!onlyDue || isDue("copies")) {
    // First, because that makes room for the rest.
    scrubbed = deleteCopies(file);
    listPurges(native, file);
    await retrying(() => done("copies"));
  }
  if (onlyDue && !isDue("pages")) return scrubbed;

  const isPlain = setting("auto_vacuum") === 0 && setting("page_count") <= MAX_PAGES;
  if (options.shrink || isDue("rewrite") || !isPlain) {
    await retrying(() => native.exec("VACUUM"));
    await retrying(() => done("rewrite"));
  }
  await retrying(() => {
    emptyLog(native);
    // Pages that this connection remembers would be written back with their slack. The commit below makes every other
    // connection forget its own.
    native.pragma("shrink_memory");
    native.exec("BEGIN IMMEDIATE");
    try {
      if (statSync(`${file}-wal`).size > 0) throw busy();
      if (isPlain) zeroSlack(file, setting("page_size"));
      native.exec("INSERT INTO wipes (step) VALUES ('pages'); DELETE FROM wipes WHERE id = last_insert_rowid()");
      done("pages");
      native.exec("COMMIT");
    } finally {
      if (native.inTransaction) native.exec("ROLLBACK");
      native.pragma("shrink_memory");
    }
  });
  return scrubbed;
}
