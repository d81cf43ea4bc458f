// Keeps a database and an export of this version, which every later one must read.
// Usage: npm run fixture, when a version is released. The fixtures of released versions never change.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { VERSION } from "../../src/config/package.js";
import { exportText } from "../../src/replication/archive/export.js";
import { openCortex } from "../../src/runtime/cortex.js";
import { copyDatabase } from "../../src/store/sqlite/backup.js";
import { fillHome } from "../support/sample-home.js";

const folder = join(import.meta.dirname, "fixtures", VERSION);
const home = mkdtempSync(join(tmpdir(), "cortex-fixture-"));
const { ledger, paths, close } = await openCortex({ HOME: home });
try {
  await fillHome(ledger);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  copyDatabase(paths.database, join(folder, "cortex.db"));
  writeFileSync(join(folder, "export.jsonl"), await ledger.store.read((db) => text(exportText(ledger, db))));
  console.log(`Wrote ${folder}`);
} finally {
  await close();
  rmSync(home, { recursive: true });
}
