import type Database from "better-sqlite3";
import { openDatabase } from "../../sqlite/driver.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { integrityFaults } from "./inspect.js";

/**
 * Copies one snapshot of a database into the empty file `target`, and checks the copy. Other processes write on
 * meanwhile. The copy is a single file, without the free pages that may hold deleted text.
 */
export function copyDatabase(file: string, target: string): void {
  let database: Database.Database | undefined;
  try {
    database = openDatabase(file, { readonly: true });
    database.prepare("VACUUM INTO ?").run(target);
  } catch (error) {
    throw new CortexError("unavailable", `cannot copy ${file}: ${messageOf(error)}`);
  } finally {
    database?.close();
  }
  const faults = integrityFaults(target);
  if (faults.length > 0) throw new CortexError("unavailable", `the copy of ${file} is damaged: ${faults.join("; ")}`);
}
