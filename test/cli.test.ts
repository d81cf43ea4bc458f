import { existsSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { git, tempRepo } from "./support/home.js";

const ID = "git:example.com/org/repo";

test("a memory is saved, found, edited, retired, restored and purged", async () => {
  const { run, json } = tempCli();
  const cwd = tempRepo("https://example.com/org/repo");
  const saved = await json(["save", "Runner", "-", "--type", "decision", "--personal"], {
    cwd,
    input: "We use vitest \u001b]0;x\u0007",
  });
  expect(saved).toMatchObject({ id: 1, scope_id: ID, scope: "personal", type: "decision" });
  expect((await run(["search", "vitest"], { cwd })).stdout).toMatch(/#1 Runner \(decision.*\n {2}We use vitest \uFFFD/);
  expect(await json(["edit", "1", "--content", "We use jest"])).toMatchObject({ revision: 2, scope: "personal" });
  expect((await run(["edit", "1", "--title", "late", "--revision", "1"])).code).toBe(1);
  await json(["retire", "1"]);
  expect(await json(["context", "jest"], { cwd })).toMatchObject({ status: "empty" });
  await json(["restore", "1"]);
  expect((await json(["history", "1"])).map(({ reason }) => reason)).toEqual(["restore", "retire", "update", "create"]);
  expect((await run(["purge", "--all"], { cwd })).stderr).toContain("--yes");
  expect((await run(["purge", "1"], { cwd })).stderr).toContain("--yes");
  expect(await json(["purge", "1", "--yes"])).toEqual({ memories: 1, sources: 0 });
  expect(await json(["list"], { cwd })).toEqual([]);
});

test("what was saved before the folder had a remote is named, and a merge brings it over", async () => {
  const { run, json, paths } = tempCli();
  const cwd = tempRepo();
  const { scope_id: before } = await json(["scope"], { cwd });
  expect(existsSync(paths.database)).toBe(false);
  await json(["save", "Queue", "We use rabbitmq"], { cwd });
  git(cwd, "remote", "add", "origin", "git@example.com:org/repo.git");
  expect((await run(["search", "rabbitmq"], { cwd })).stdout).toBe(
    `Nothing was ever written to scope ${ID}. Similar scopes with data: ${before} (${basename(cwd)}).\nTo join them: cortex scope merge ${before} ${ID}\n`,
  );
  await json(["scope", "merge", before], { cwd });
  expect((await json(["search", "rabbitmq"], { cwd })).hits).toHaveLength(1);
  expect(await json(["scope", "bind", "stream"], { cwd })).toMatchObject({ scope_id: "stream", rule: "binding" });
  expect(await json(["scope", "--scope", "flag"], { cwd, env: { CORTEX_SCOPE_ID: "variable" } })).toMatchObject({
    scope_id: "flag",
    rule: "explicit",
  });
});

test("wrong usage is 2, a failure is 1, and neither prints a result", async () => {
  const { run, json } = tempCli();
  const cases = [
    [["serach"], {}, 2, /Did you mean search/],
    [["save", "t", "c", "--type", "x"], {}, 2, /type/],
    [["save", "t", "c"], { CORTEX_SCOPE_ID: " " }, 2, /blank/],
    [["show", "7"], {}, 1, /not found/],
  ];
  for (const [args, env, code, message] of cases) {
    expect(await run(args, { env })).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  }
  expect(await json(["scope", "--remote", "C:/work"])).toMatchObject({ scope_id: null });
});

test("doctor reports a broken config and a damaged database together", async () => {
  const { run, paths } = tempCli();
  writeFileSync(paths.configFile, "{ oops");
  writeFileSync(paths.database, "garbage".repeat(100));
  const { code, stdout } = await run(["doctor", "--json"], { env: { CORTEX_HTTP_PORT: "0" } });
  const failed = JSON.parse(stdout).findings.filter(({ status }) => status === "fail");
  expect([code, failed.map(({ area }) => area)]).toEqual([1, expect.arrayContaining(["config", "database"])]);
});
