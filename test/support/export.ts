import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inputFiles } from "../../src/importers/files.js";
import { ImportReport } from "../../src/importers/importer.js";
import { exportText } from "../../src/replication/archive/export.js";
import { importFiles } from "../../src/runtime/importers.js";
import { tempDir, writeFiles } from "./home.js";

export const exported = ({ ledger }, scopeId?, format = exportText) =>
  ledger.store.read((db) => text(format(ledger, db, scopeId)));

/** Imports `content` as the file `export.jsonl`, and returns the report. */
export async function imported({ ledger }, content, options = {}) {
  const file = join(writeFiles(tempDir(), { "export.jsonl": content }), "export.jsonl");
  const report = new ImportReport();
  await importFiles(inputFiles(file, report), { ledger, report, ...options });
  return report;
}
