import type Database from "better-sqlite3";
import { openDatabase } from "../../sqlite/driver.js";
import { codeOf, messageOf } from "../../system/errors.js";
import { isDamage } from "./connection.js";

const TEXT_TABLES = [
  "sources",
  "user_prompts",
  "sessions",
  "memories",
  "memory_revisions",
  "records",
  "record_revisions",
];

/** SQLite does not notice when the last page of a long row is zeroed. Stored text never holds a NUL. */
function zeroedText(database: Database.Database): string[] {
  return TEXT_TABLES.flatMap((table) => {
    const columns = database.prepare("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'").pluck().all(table);
    const holdsNul = ["0", ...columns.map((column) => `instr(CAST("${column}" AS blob), x'00')`)].join(" OR ");
    const id =
      columns.length > 0 && database.prepare(`SELECT id FROM ${table} WHERE ${holdsNul} LIMIT 1`).pluck().get();
    return id ? `row ${id} of ${table} is partly zeroed` : [];
  });
}

/** What is wrong with the file, read without changing it. Empty when it is sound. `thorough` also compares the indexes. */
export function integrityFaults(file: string, { thorough = false } = {}): string[] {
  const database = openDatabase(file, { readonly: true });
  try {
    const lines = database
      .prepare(`PRAGMA ${thorough ? "integrity" : "quick"}_check(3)`)
      .pluck()
      .all() as string[];
    const faults = lines.flatMap((line) => line.split("\n")).filter((line) => line !== "ok" && !line.startsWith("***"));
    return faults.length > 0 ? faults : zeroedText(database);
  } catch (error) {
    // A header that makes no sense gives a plain error, such as "unsupported file format".
    if (isDamage(error) || codeOf(error) === "SQLITE_ERROR") return [messageOf(error)];
    throw error;
  } finally {
    database.close();
  }
}
