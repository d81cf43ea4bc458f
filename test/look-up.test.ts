import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../src/plugin-kit/connect.js";
import { tempCli } from "./support/cli.js";
import { tempRepo, writeFiles } from "./support/home.js";

test("search and context print the same with the runtime up, and then load no database", async () => {
  const { run, json, home, paths } = tempCli({ no_such_key: 1 });
  const cwd = tempRepo("https://git.example/team/app.git");
  await json(["save", "Package manager", "We use pnpm here"], { cwd });
  await json(["save", "Habit", "I like pnpm everywhere", "--global"], { cwd });
  await json(["save", "Elsewhere", "They dropped pnpm", "--scope", "other"], { cwd });
  const answerable = [
    { args: ["search", "pnpm"] },
    { args: ["--scope=other", "search", "--limit", "1", "dropped", "pnpm"] },
    { args: ["context", "which package manager, pnpm?"], env: { CORTEX_RECALL_MAX_BYTES: "900" } },
    { args: ["search", "pnpm"], env: { CORTEX_SCOPE_ID: "other" } },
  ];
  const wrong = [{ args: ["search", "pnpm", "--limit", "1e1"] }, { args: ["context", "pnpm", "--explain", "--json"] }];
  const runAll = (cases, more = {}) =>
    Promise.all(cases.map(({ args, env }) => run(args, { cwd, env: { ...env, ...more } })));

  const [answers, refusals] = await Promise.all([runAll(answerable), runAll(wrong)]);
  expect(answers[0].stdout).toMatch(/pnpm here[\s\S]*pnpm everywhere|pnpm everywhere[\s\S]*pnpm here/);
  expect(answers[0].stderr).toContain("no_such_key");
  expect(answers[3].stdout).toContain("They dropped");
  expect(refusals.map(({ code }) => code)).toEqual([2, 2]);

  await json(["ensure"]);
  writeFiles(home, { "no-addons.cjs": "process.dlopen = () => process.exit(9);" });
  expect(await runAll(answerable, { NODE_OPTIONS: `--require ${join(home, "no-addons.cjs")}` })).toEqual(answers);
  expect(await runAll(wrong)).toEqual(refusals);

  writeFileSync(paths.configFile, "{ broken");
  expect(await run(["search", "pnpm"], { cwd })).toMatchObject({ code: 1, stdout: "" });
});

test("the API token does not open the route that reads the user's own scope", async () => {
  const { json, home, paths } = tempCli();
  await json(["ensure"]);
  const runtime = await connect(paths, 10_000);
  const body = { question: { command: "search", query: "pnpm" }, directory: home, env: {} };
  await expect(runtime.call("POST", "/look-up", { body })).rejects.toMatchObject({ code: "not_found" });
});
