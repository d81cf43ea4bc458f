import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { writeFiles } from "./support/home.js";

test("a person saves for all projects, searches all scopes, and is asked before their instructions are taken", async () => {
  const { home, run, json } = tempCli();
  await json(["save", "Commits", "Write conventional commits", "--global"]);
  await json(["save", "Commits", "Squash commits on merge", "--scope", "blog"]);
  const found = async (...options) => (await json(["search", "commits", ...options])).hits;
  expect(await found()).toMatchObject([{ content: "Write conventional commits" }]);
  expect((await found("--all-scopes")).map(({ scope_id }) => scope_id).sort()).toEqual(["blog", "cortex:global"]);

  writeFiles(home, { ".claude/CLAUDE.md": "Answer briefly" });
  expect((await run(["import"])).stderr).toMatch(/cortex import \S+CLAUDE\.md/);
  expect(await json(["list", "--global"])).toHaveLength(1);
  writeFiles(home, {
    ".claude/CLAUDE.md": Array.from({ length: 60 }, (_, n) => `- Follow house rule number ${n} at all times\n`).join(
      "",
    ),
  });
  expect((await json(["import", `${home}/.claude/CLAUDE.md`])).imported).toBeGreaterThan(5);
  expect((await run(["doctor"])).stdout).toContain("outgrown the brief");
});
