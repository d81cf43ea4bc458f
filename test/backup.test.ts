import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { tempServer } from "./support/server.js";

test("a backup taken during writes holds whole batches, and restores by being copied into a home", async () => {
  const { api, env } = await tempServer();
  let batches = 0;
  const write = async () => {
    const sources = Array.from({ length: 50 }, (_, n) => ({ source_id: `${batches}.${n}`, content: `pelican ${n}` }));
    expect((await api("POST", "/api/sources", { scope_id: "app", sources })).status).toBe(200);
    batches++;
  };
  await write();
  const restored = tempCli();
  let backup: { path: string; bytes: number } | undefined;
  const taking = restored.json(["backup"], { env }).then((result) => {
    backup = result;
  });
  await Promise.all([
    taking,
    (async () => {
      while (!backup && batches < 400) await write();
    })(),
  ]);

  expect(statSync(backup.path)).toMatchObject({ size: backup.bytes, mode: 0o100600 });
  expect(readdirSync(dirname(backup.path))).toHaveLength(1);
  copyFileSync(backup.path, restored.paths.database);
  const [{ sources }] = await restored.json(["scope", "list"]);
  expect(sources).toBeGreaterThan(0);
  expect(sources % 50).toBe(0);
  expect((await restored.json(["search", "pelican", "--scope", "app"])).hits).not.toEqual([]);
});

test("a backup replaces a file only with --force, never the database, and leaves nothing when it fails", async () => {
  const { run, json, home, paths } = tempCli();
  const refusal = async (...args) => {
    const { code, stderr } = await run(["backup", ...args]);
    return `${code} ${stderr}`;
  };
  expect(await refusal()).toMatch(/^1 .*no database yet/);
  await json(["save", "Birds", "A heron"]);
  const file = join(home, "copy.db");
  writeFileSync(file, "mine");
  expect(await refusal(file)).toMatch(/^1 .*already exists/);
  expect(readFileSync(file, "utf8")).toBe("mine");
  expect(await refusal(paths.database, "--force")).toMatch(/^1 .*the database itself/);
  const { bytes } = await json(["backup", file, "--force"]);

  writeFileSync(paths.database, "no longer a database".repeat(50));
  expect(await refusal(file, "--force")).toMatch(/^1 .*cannot copy/);
  expect(statSync(file).size).toBe(bytes);
  expect(readdirSync(home).filter((name) => name.startsWith("copy"))).toEqual(["copy.db"]);
});

test("prune leaves no trace of an old source in the file", async () => {
  const { api, env, paths } = await tempServer();
  const sources = [{ source_id: "old", content: "zanzibar", occurred_at: "2001-01-01" }];
  await api("POST", "/api/sources", { scope_id: "app", sources });
  const pruned = await tempCli().json(["prune"], { env: { ...env, CORTEX_RETENTION_SOURCE_DAYS: "30" } });
  expect(pruned).toEqual({ sources: 1, cited: 0, traces: 0 });
  for (const file of [paths.database, `${paths.database}-wal`])
    expect(readFileSync(file).includes("zanzibar")).toBe(false);
});

test("an export, in a file or piped, and a backup each import into another home", async () => {
  const [from, viaExport, viaBackup] = [tempCli(), tempCli(), tempCli()];
  await from.json(["save", "Birds", "A heron"]);
  const { stdout } = await from.run(["export"]);
  const { path } = await from.json(["export", "all.jsonl"]);
  expect(readFileSync(path, "utf8")).toBe(stdout);
  expect(readFileSync((await from.json(["export", "-o", "notes.md"])).path, "utf8")).toContain("### Birds\n");

  for (const [into, file] of [
    [viaExport, path],
    [viaBackup, (await from.json(["backup"])).path],
  ]) {
    expect(await into.json(["import", file])).toMatchObject({ imported: 1, skipped: 0 });
    expect((await into.run(["export"])).stdout).toBe(stdout);
  }
});
