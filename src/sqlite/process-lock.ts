import { codeOf } from "../system/errors.js";
import { openDatabase } from "./driver.js";

/**
 * Takes an operating-system lock on `file`, which even `kill -9` releases; Node has none of its own.
 * Returns the function that releases it, or `undefined` when another process holds it.
 */
export function tryProcessLock(file: string): (() => void) | undefined {
  const lock = openDatabase(file, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    // A reserved lock has exactly one winner, where two racing exclusive locks can both fail.
    lock.exec("BEGIN IMMEDIATE");
    return () => void lock.close();
  } catch (error) {
    lock.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
