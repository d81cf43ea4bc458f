import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ImportReport } from "../../src/importers/importer.js";
import { exportText } from "../../src/replication/archive/export.js";
import { importFiles, inputFiles } from "../../src/runtime/import-files.js";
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
