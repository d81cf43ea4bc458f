import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { tempCortex, tempDir } from "../../../test/support/home.js";
import { purgeSource } from "../../../test/support/purge-source.js";
import { storeContract } from "../../../test/support/store-contract.js";
import { saveMemory, updateMemory } from "../../memory/memories.js";
import { purgeMemory, purgeScope, purgeSession } from "../../memory/purge.js";
import { addPrompt, createSession } from "../../memory/sessions.js";
import { appendSources, listSources } from "../../memory/sources.js";
import { FORMAT_VERSION } from "../schema/migrate.js";
import { openSqliteStore } from "./store.js";

describe("contract", () => storeContract((paths) => openSqliteStore(paths.database)));

test.each([
  [
    "a newer format",
    `PRAGMA application_id = 0x43727478; PRAGMA user_version = ${FORMAT_VERSION + 1}`,
    /newer version/,
  ],
  ["another program's database", "CREATE TABLE observations (id)", /another program/],
])("%s is refused untouched", async (_name, sql, message) => {
  const file = join(tempDir(), "cortex.db");
  new Database(file).exec(sql).close();
  const before = readFileSync(file);
  await expect(openSqliteStore(file)).rejects.toThrow(message);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a file that is no database is named", async () => {
  const file = join(tempDir(), "cortex.db");
  writeFileSync(file, "not a database, but long enough to have a header".repeat(10));
  await expect(openSqliteStore(file)).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining(file),
  });
});

test("only the owner can read the database and its log", async () => {
  const { ledger, paths } = await tempCortex();
  await saveMemory(ledger, "s", { title: "t", content: "c" });
  for (const suffix of ["", "-wal"]) expect(statSync(paths.database + suffix).mode & 0o077).toBe(0);
});

test("a write waits for another process without blocking reads", async () => {
  const { ledger, paths } = await tempCortex();
  const rival = new Database(paths.database).exec("BEGIN IMMEDIATE");
  const saving = saveMemory(ledger, "s", { title: "t", content: "c" });
  expect(await listSources(ledger, "s", { limit: 1 })).toEqual([]);
  rival.exec("COMMIT").close();
  expect((await saving).status).toBe("created");
});

test.each(["memory", "source", "session", "scope"])("a purged %s leaves no byte in any file", async (what) => {
  const { ledger, paths } = await tempCortex();
  const filler = (from) =>
    Array.from({ length: 300 }, (_, n) => ({
      source_id: `f${from + n}`,
      content: `filler ${from + n} ${"x".repeat(n)}`,
    }));
  await appendSources(ledger, "s", filler(0));
  await createSession(ledger, "s", { id: "talk", directory: "/x" });
  let target = {};
  if (what !== "source") {
    target = await saveMemory(ledger, "s", { title: "zqmarker", content: "zqmarker first", session_id: "talk" });
    await updateMemory(ledger, target, { title: "clean", content: "a later revision" });
  }
  if (what !== "memory") {
    await addPrompt(ledger, "s", { session_id: "talk", content: "a prompt with zqmarker" });
    [target] = await listSources(ledger, "s", { limit: 1 });
  }
  await appendSources(ledger, "s", filler(300));
  const holders = () =>
    readdirSync(paths.dataDir).filter(
      (name) =>
        name.startsWith("cortex.db") &&
        !name.endsWith("-shm") &&
        readFileSync(join(paths.dataDir, name)).includes("zqmark"),
    );
  expect(holders()).not.toEqual([]);

  await {
    memory: () => purgeMemory(ledger, target),
    source: () => purgeSource(ledger, target),
    session: () => purgeSession(ledger, "s", "talk"),
    scope: () => purgeScope(ledger, "s"),
  }[what]();
  expect(holders()).toEqual([]);
});
