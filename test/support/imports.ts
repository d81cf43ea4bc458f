import { join } from "node:path";
import Database from "better-sqlite3";
import { inputFiles } from "../../src/importers/files.js";
import { ImportReport } from "../../src/importers/importer.js";
import { listMemories } from "../../src/memory/memories.js";
import { listSources } from "../../src/memory/sources.js";
import { importFiles } from "../../src/runtime/importers.js";
import { tempCortex, tempDir } from "./home.js";

/** A throw-away home to import into. `sources` and `memories` list a scope, oldest first. */
export async function tempImports() {
  const cortex = await tempCortex();
  const { ledger } = cortex;
  return {
    cortex,
    ledger,
    async run(path, options = {}) {
      const report = new ImportReport();
      return Object.assign(report, await importFiles(inputFiles(path, report), { ledger, report, ...options }));
    },
    sources: async (scopeId) =>
      (await listSources(ledger, scopeId, { limit: 10_000 }))
        .reverse()
        .sort((a, b) => a.occurred_at.localeCompare(b.occurred_at)),
    memories: async (scopeId) => (await listMemories(ledger, scopeId, { limit: 10_000 })).reverse(),
  };
}

export const jsonl = (...entries) =>
  entries.map((entry) => `${typeof entry === "string" ? entry : JSON.stringify(entry)}\n`).join("");

/** A line of a Claude Code transcript. */
export const said = (type, content, more = {}) => ({
  type,
  sessionId: "s1",
  cwd: "/example/shop",
  timestamp: "2025-03-01T10:00:00.000Z",
  message: { role: type, content },
  ...more,
});

/** A SQLite file with a table for each list of rows, which has the columns that they use. */
export function databaseOf(tables, path = join(tempDir(), "other.db")) {
  const database = new Database(path);
  for (const [name, rows] of Object.entries(tables)) {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    database.exec(`CREATE TABLE ${name} (${columns})`);
    const insert = database.prepare(`INSERT INTO ${name} VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(columns.map((column) => row[column] ?? null));
  }
  database.close();
  return path;
}
