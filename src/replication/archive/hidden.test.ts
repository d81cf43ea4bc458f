import { join } from "node:path";
import { expect, test } from "vitest";
import { exported, imported } from "../../../test/support/export.js";
import { tempCortex, tempDir } from "../../../test/support/home.js";
import { APP, fillHome } from "../../../test/support/sample-home.js";
import { ImportReport } from "../../importers/importer.js";
import { exportMarkdown } from "../../memory/markdown.js";
import { saveMemory } from "../../memory/memories.js";
import { appendSources } from "../../memory/sources.js";
import { hideMatching, listHidden, unhide } from "../../recall/forget/hide.js";
import { copyDatabase } from "../../store/sqlite/backup.js";
import { exportEnvelope } from "./envelope.js";
import { backupImporter } from "./importer.js";

const HIDDEN = ["Acme login", "Move the region", "Where do we deploy", "Cache the build"];

async function homeWithHidden() {
  const home = await tempCortex();
  await fillHome(home.ledger);
  await saveMemory(home.ledger, APP, { title: "Acme login", content: "The Acme login is bob" });
  await appendSources(home.ledger, APP, [{ source_id: "acme", content: "The Acme login is bob" }]);
  for (const text of HIDDEN) await hideMatching(home.ledger, [APP], text);
  return home;
}
const found = async ({ recall, ledger }, scope_id = APP) =>
  (await recall.search(ledger, { scope_id, query: "Acme" })).hits.length;

test("what was hidden arrives hidden from an export or a backup, and can be brought back", async () => {
  const home = await homeWithHidden();
  const file = await exported(home);
  const backup = join(tempDir(), "backup.db");
  copyDatabase(home.paths.database, backup);
  const [viaExport, viaBackup] = [await tempCortex(), await tempCortex()];
  await imported(viaExport, file);
  await backupImporter.run(backup, { ledger: viaBackup.ledger, report: new ImportReport() });
  for (const copy of [viaExport, viaBackup]) {
    expect(await found(copy)).toBe(0);
    expect(await exported(copy)).toBe(file);
    const hidden = await listHidden(copy.ledger, [APP]);
    expect(hidden.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["memory", "prompt", "handoff"]));
    await unhide(copy.ledger, [APP], hidden.find(({ text }) => text.includes("Acme")).handle);
    await imported(copy, file);
    expect(await found(copy)).toBe(2);
  }
  await imported(home, await exported(home, APP), { scope: "fork" });
  expect(await found(home, "fork")).toBe(0);
});

test("the exports that cannot mark an item as hidden leave it out", async () => {
  const home = await homeWithHidden();
  for (const shown of [
    await exported(home, APP, exportMarkdown),
    JSON.stringify(await exportEnvelope(home.ledger, APP)),
  ]) {
    expect(shown).toContain("Retries");
    for (const text of HIDDEN) expect(shown).not.toContain(text);
  }
});
