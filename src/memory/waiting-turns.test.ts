import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempHome } from "../../test/support/home.js";
import { purgeSource } from "../../test/support/purge-source.js";
import { openCortex } from "../runtime/cortex.js";
import { purgeScope, purgeSession } from "./purge.js";
import { listSources, turnSource } from "./sources.js";
import { keepTurn, storeWaitingTurns } from "./waiting-turns.js";

const turn = (text, session_id = "s1", ago = 5000) => ({
  scope_id: "shop",
  source: turnSource({ session_id, author: "user", text, occurred_at: new Date(Date.now() - ago).toISOString() }),
});

async function home() {
  const { env, paths } = tempHome();
  const { ledger, close } = await openCortex(env);
  onTestFinished(close);
  const folder = `${paths.database}.waiting`;
  const full = ledger.as({ ...ledger.store, write: () => Promise.reject(new Error("I/O error")) }, ledger.access);
  return {
    ledger,
    paths,
    folder,
    files: () => readdirSync(folder).map((name) => join(folder, name)),
    setAside: (kept) => expect(keepTurn(full, kept)).rejects.toThrow("I/O error"),
    stored: async () => (await listSources(ledger, "shop", { limit: 10 })).map(({ content }) => content).reverse(),
  };
}

test("a turn does not wait for another process's lock, and is stored when that is gone", async () => {
  const { ledger, paths, files, stored } = await home();
  const writer = new Database(paths.database).exec("BEGIN IMMEDIATE");
  await keepTurn(ledger, turn("first <private>hush</private>"));
  const [file] = files();
  expect(readFileSync(file, "utf8")).not.toContain("hush");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  writer.close();
  await vi.waitUntil(() => files().length === 0, 10_000);
  expect(await stored()).toEqual([expect.stringContaining("first")]);
});

test("turns that wait are stored once, oldest first, before the next one and in spite of a damaged file", async () => {
  const { ledger, folder, files, setAside, stored } = await home();
  await setAside(turn("second", "s1", 2000));
  await setAside(turn("first", "s1", 3000));
  writeFileSync(join(folder, "0.json"), "{");
  await Promise.all([keepTurn(ledger, turn("third", "s1", 0)), storeWaitingTurns(ledger)]);
  await storeWaitingTurns(ledger);
  expect([await stored(), files()]).toEqual([["first", "second", "third"], []]);
});

test.each([
  ["its session", (ledger) => purgeSession(ledger, "shop", "s1"), ["other"]],
  ["its scope", (ledger) => purgeScope(ledger, "shop"), []],
])("a purge of %s reaches a turn that waits, and one that arrives late", async (_, purge, left) => {
  const { ledger, files, setAside, stored } = await home();
  await setAside(turn("secret"));
  await setAside(turn("other", "s2"));
  await purge(ledger);
  expect(files()).toEqual([]);
  await keepTurn(ledger, turn("late"));
  await keepTurn(ledger, turn("new", "s1", 0));
  expect(await stored()).toEqual([...left, "new"]);
});

test("a purged source does not come back from its waiting copy", async () => {
  const { ledger, setAside, stored } = await home();
  await keepTurn(ledger, turn("secret"));
  await setAside(turn("secret"));
  await purgeSource(ledger, { id: 1 });
  await storeWaitingTurns(ledger);
  expect(await stored()).toEqual([]);
});
