// Upgrades a database in a process of its own. With "die", it is killed in the middle of the transaction.
import { openSqliteStore } from "../../src/store/sqlite/store.js";

const [file = "", mode] = process.argv.slice(2);

async function run(db) {
  await db
    .insertInto("scope_folders")
    .values({ folder: `pid ${process.pid}`, scope_id: "rebuilt" })
    .execute();
  if (mode !== "die") return;
  // More than SQLite's cache holds, so that uncommitted pages reach the disk.
  await db
    .updateTable("sources")
    .set({ content: "x".repeat(10_000_000) })
    .execute();
  process.kill(process.pid, "SIGKILL");
}

await (await openSqliteStore(file, { rebuilds: [{ name: "test", run }] })).close();
