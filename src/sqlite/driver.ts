import { createRequire } from "node:module";
import Database from "better-sqlite3";
import { PACKAGE_ROOT } from "../config/package.js";
import { CortexError, codeOf, messageOf } from "../system/errors.js";

/**
 * Opens a SQLite file, naming the cause when the driver does not fit this Node. npm picks a version that does, but
 * another package manager may not, and the user may change Node afterwards.
 */
export function openDatabase(file: string | Buffer, options: Database.Options): Database.Database {
  const { version } = createRequire(import.meta.url)("better-sqlite3/package.json") as { version: string };
  const driver = `better-sqlite3 ${version}`;
  // Loading it would end the process with a segmentation fault.
  if (Number.parseInt(version, 10) >= 13 && Number.parseInt(process.versions.node, 10) < 22) {
    const fix = "Use a newer Node, or install Cortex again with this Node's npm";
    throw new CortexError("config", `${driver} needs Node 22 or newer, and this is ${process.version}. ${fix}.`);
  }
  try {
    // On macOS a plain sync leaves the data in the drive's cache, and a power cut could damage the file.
    return new Database(file, options).exec("PRAGMA fullfsync = ON");
  } catch (error) {
    if (codeOf(error) !== "ERR_DLOPEN_FAILED" && !messageOf(error).includes("bindings file")) throw error;
    throw new CortexError(
      "config",
      `${driver} is not built for Node ${process.version}: its install script was skipped, or ran under another Node. ` +
        `Run "npm rebuild better-sqlite3 --ignore-scripts=false" in ${PACKAGE_ROOT}.`,
    );
  }
}
