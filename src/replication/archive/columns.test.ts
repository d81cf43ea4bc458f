// Holds the export to the schema: every column either survives an export and an import, or is listed here.
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { exported, imported } from "../../../test/support/export.js";
import { tempCortex } from "../../../test/support/home.js";
import { fillHome } from "../../../test/support/sample-home.js";

const LEFT_OUT = {
  "*.id": "local numbers",
  "scopes.last_position": "the log is numbered again, in the same order",
  "sources.position": "the same",
  "cursors.position": "the same",
  "records.rivals": "follows from the revisions",
  "records.contested": "follows from the revisions",
  "*.hidden_at": "the sample hides nothing; hidden.test.ts exports it",
  "*.written_by": "only a team server sets it; test/support/sync/authors.ts exports it",
  "*.writer_id": "the same",
  "*.written_at": "the same",
  "changes.*": "the import logs its own writes; tombstones are exported",
  "search_entries.*": "an index",
  "search_segments.*": "an index",
  "search_blocks.*": "an index",
  "search_vectors.*": "an index",
  "cited_paths.*": "an index",
  "distinct_scopes.*": "warnings that were dismissed in this database",
  "scope_folders.*": "this machine's folders",
  "checkouts.*": "the same",
  "visits.*": "the same",
  "imported_files.*": "this machine's files",
  "followed_files.*": "the same",
  "hook_state.*": "this machine's running sessions",
  "hook_traces.*": "this machine's diagnostics",
  "activity.*": "this machine's counts",
  "purged_texts.*": "hashes of purged text stay on this machine",
  "pruned.*": "this machine's retention",
  "wipes.*": "this machine's files",
  "machine.*": "this machine's name",
  "extraction_calls.*": "this machine's spending",
  "sync_scopes.*": "this machine's place with its server",
  "sync_refusals.*": "the same",
  "sync_runs.*": "the same",
  "removals.*": "a team server's own records",
};

/** A column that holds another row's number is compared by that row's name. */
const NAMED_BY = {
  scope_key: "scope_id FROM scopes",
  merged_into: "scope_id FROM scopes",
  source_row: "uuid FROM sources",
  memory_row: "uuid FROM memories",
  from_row: "uuid FROM memories",
  to_row: "uuid FROM memories",
  record_row: "uuid FROM records",
};

function open({ paths }) {
  const database = new Database(paths.database, { readonly: true });
  onTestFinished(() => void database.close());
  return database;
}

test("every column survives an export and an import, or is left out on purpose", async () => {
  const [from, into] = [await tempCortex(), await tempCortex()];
  await fillHome(from.ledger);
  await imported(into, await exported(from));
  const [before, after] = [open(from), open(into)];
  const columns = before
    .prepare(
      "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'",
    )
    .raw()
    .all();
  const spellings = ([table, column]) => [`${table}.${column}`, `${table}.*`, `*.${column}`];
  expect(columns.flatMap(spellings)).toEqual(expect.arrayContaining(Object.keys(LEFT_OUT)));

  const kept = columns.filter((column) => !spellings(column).some((name) => name in LEFT_OUT));
  for (const table of new Set(kept.map(([name]) => name))) {
    const names = kept.flatMap(([name, column]) => (name === table ? column : []));
    const values = names.map((name) =>
      name in NAMED_BY ? `(SELECT ${NAMED_BY[name]} WHERE id = item."${name}") AS "${name}"` : `"${name}"`,
    );
    const query = `SELECT ${values} FROM ${table} item ORDER BY ${names.map((_, index) => index + 1)}`;
    const rows = before.prepare(query).all();
    const advice = "export it and give it a value in test/support/sample-home.ts, or add it to LEFT_OUT";
    for (const name of names)
      expect(
        rows.some((row) => row[name]),
        `${table}.${name}: ${advice}`,
      ).toBe(true);
    expect(after.prepare(query).all(), `${table}: ${advice}`).toEqual(rows);
  }
});
