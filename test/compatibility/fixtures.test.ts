// Each folder of fixtures/ holds what one version wrote. `npm run fixture` adds this version's.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { VERSION } from "../../src/config/package.js";
import { readTurns } from "../../src/memory/activity.js";
import { followedFiles } from "../../src/memory/followed-files.js";
import { saveMemory } from "../../src/memory/memories.js";
import { asUser } from "../../src/memory/user-scope.js";
import { visitedBy } from "../../src/memory/visits.js";
import { listHidden, unhide } from "../../src/recall/forget/hide.js";
import { openCortex } from "../../src/runtime/cortex.js";
import { integrityFaults } from "../../src/store/sqlite/inspect.js";
import { exported, imported } from "../support/export.js";
import { tempCortex, tempHome } from "../support/home.js";
import { APP } from "../support/sample-home.js";
import { FIXTURES, linesOf, VERSIONS } from "./fixtures.js";

/** As the command runs, which also reaches the global scope. */
const asOwner = (cortex) => ({ ...cortex, ledger: asUser(cortex.ledger) });

function schemaOf({ paths }) {
  const database = new Database(paths.database, { readonly: true });
  onTestFinished(() => void database.close());
  // An added column comes last in a migrated table, so tables are compared column by column.
  return [
    `SELECT t.name AS owner, c.name, c.type, c."notnull", c.dflt_value, k."table", k.on_delete
     FROM sqlite_schema t, pragma_table_info(t.name) c
     LEFT JOIN pragma_foreign_key_list(t.name) k ON k."from" = c.name ORDER BY 1, 2`,
    "SELECT name, replace(sql, 'if not exists ', '') FROM sqlite_schema WHERE type <> 'table' ORDER BY name",
  ].map((query) => database.prepare(query).all());
}

test("this version has a fixture", () => expect(VERSIONS).toContain(VERSION));

describe.for(VERSIONS)("what %s wrote", (version) => {
  const file = readFileSync(join(FIXTURES, version, "export.jsonl"), "utf8");

  async function opened() {
    const { env, paths } = tempHome();
    copyFileSync(join(FIXTURES, version, "cortex.db"), paths.database);
    const cortex = await openCortex(env);
    onTestFinished(() => cortex.close());
    return asOwner(cortex);
  }

  test("its database opens whole, with the schema of a new one", async () => {
    const cortex = await opened();
    expect(schemaOf(cortex), "a change to a released table needs an entry in UPGRADES").toEqual(
      schemaOf(await tempCortex()),
    );
    expect(integrityFaults(cortex.paths.database)).toEqual([]);
    expect(linesOf(await exported(cortex))).toMatchObject(linesOf(file));
  });

  test("its index answers, and takes a write", async () => {
    const { ledger, recall } = await opened();
    const found = async (query) =>
      (await recall.search(ledger, { scope_id: APP, query })).hits.map((hit) => hit.content).join();
    expect(await found("deploying")).toContain("We deploy to Frankfurt");
    expect(await found("東京")).toContain("To Frankfurt.");
    const saved = await saveMemory(ledger, APP, {
      title: "Region",
      content: "We deploy to Oslo",
      topic_key: "deploy/region",
    });
    expect(saved.revision).toBe(2);
    expect(await found("deploying")).toContain("Oslo");
    expect(await found("deploying")).not.toContain("We deploy to Frankfurt");
  });

  test.skipIf(version === "0.1.0")(
    "what only a laptop holds is still there, and what was forgotten stays hidden",
    async () => {
      const { ledger, recall } = await opened();
      expect((await recall.search(ledger, { scope_id: APP, query: "Quokka" })).hits).toEqual([]);
      expect(JSON.stringify(await listHidden(ledger, [APP]))).toContain("Quokka");
      expect(await visitedBy(ledger, "only-a-session")).toEqual([APP]);
      expect(await followedFiles(ledger)).toMatchObject([{ path: "/work/notes/MEMORY.md", scope_id: APP }]);
      expect(JSON.stringify(await readTurns(ledger, "monday"))).toContain("Bash");
    },
  );

  test("its export is imported whole", async () => {
    const cortex = asOwner(await tempCortex());
    expect(await imported(cortex, file)).toMatchObject({ skipped: 0, problems: [] });
    expect(linesOf(await exported(cortex))).toMatchObject(linesOf(file));
  });
});

test("what was forgotten is still hidden after an import, unless it has been brought back here", async () => {
  const file = readFileSync(join(FIXTURES, "0.2.0", "export.jsonl"), "utf8");
  const cortex = asOwner(await tempCortex());
  const { ledger, recall } = cortex;
  const found = async () =>
    (await recall.search(ledger, { scope_id: APP, query: "Quokka" })).hits.map((hit) => hit.kind).sort();
  await imported(cortex, file);
  expect(await found()).toEqual([]);
  await unhide(ledger, [APP]);
  await imported(cortex, file);
  expect(await found()).toEqual(["memory", "source"]);
});
