import type Database from "better-sqlite3";
import { openDatabase } from "../../sqlite/driver.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { explain, isDamage } from "./connection.js";
import { integrityFaults } from "./inspect.js";

function damaged(file: string, fault: string): CortexError {
  const fix = `If it is this machine's database, run "cortex repair".`;
  return new CortexError("unavailable", `cannot copy ${file}, which is damaged (${fault}). ${fix}`, {
    fault: "damaged",
  });
}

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
    if (isDamage(error)) throw damaged(file, messageOf(error));
    const explained = explain(error, target);
    if (explained instanceof CortexError && explained.code === "disk_full") throw explained;
    throw new CortexError("unavailable", `cannot copy ${file}: ${messageOf(error)}`);
  } finally {
    database?.close();
  }
  const faults = integrityFaults(target);
  if (faults.length > 0) throw damaged(file, faults.join("; "));
}
