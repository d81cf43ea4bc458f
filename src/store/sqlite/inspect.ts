import { openDatabase } from "../../sqlite/driver.js";

/** What SQLite's own check finds wrong with the file, read without changing it. Empty when it is sound. */
export function integrityFaults(file: string): string[] {
  const database = openDatabase(file, { readonly: true });
  try {
    const rows = database.pragma("quick_check(5)") as { quick_check: string }[];
    return rows.map((row) => row.quick_check).filter((line) => line !== "ok");
  } finally {
    database.close();
  }
}
