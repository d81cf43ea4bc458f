import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { tempCortex, tempDir, tempHome } from "../../test/support/home.js";
import { APP } from "../../test/support/sample-home.js";
import { openTeam } from "../../test/support/sync/steps.js";
import { serverInProcess, syncAll } from "../../test/support/sync/team.js";
import { codex } from "../hosts/codex/index.js";
import { skillFolder } from "../hosts/folders.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { openCortex } from "../runtime/cortex.js";
import { exportSkill } from "../skills/export.js";
import { findSkills } from "../skills/skills.js";
import { propose, review } from "./candidates.js";

const experience = {
  kind: "experience",
  situation: "the linker ran out of memory",
  action: "used mold",
  outcome: "it linked",
  lesson: "prefer mold",
};
const rule = { kind: "rule", command: "npm", reason: "use pnpm" };

test("an experience is recalled only between approval and retirement", async () => {
  const { ledger, recall } = await tempCortex();
  const found = async () =>
    (await recall.search(ledger, { scope_id: "s", query: "linker" })).hits.map(({ content }) => content);
  const candidate = await propose(ledger, "s", experience);
  expect(await found()).toEqual([]);
  await review(ledger, candidate, { action: "approve", expected_revision: 1, fields: { lesson: "always mold" } });
  expect(await found()).toEqual([expect.stringContaining("Lesson: always mold")]);
  await review(ledger, candidate, { action: "retire", expected_revision: 2 });
  expect(await found()).toEqual([]);
});

test("a review needs the right, the revision that was read, and a pending candidate", async () => {
  const { ledger } = await tempCortex();
  const candidate = await propose(ledger, "s", rule);
  const writer = ledger.as(ledger.store, (_scope, right) => right === "read" || right === "write");
  await expect(review(writer, candidate, { action: "approve", expected_revision: 1 })).rejects.toMatchObject({
    code: "forbidden",
  });
  await expect(
    review(ledger, candidate, { action: "edit", expected_revision: 1, fields: { status: "approved" } }),
  ).rejects.toThrow(/no field "status"/);
  await review(ledger, candidate, { action: "edit", expected_revision: 1, fields: { command: null, path: "dist/**" } });
  await expect(review(ledger, candidate, { action: "approve", expected_revision: 1 })).rejects.toMatchObject({
    details: { current: { path: "dist/**" } },
  });
  await review(ledger, candidate, { action: "reject", expected_revision: 2 });
  await expect(review(ledger, candidate, { action: "approve", expected_revision: 3 })).rejects.toThrow(/is rejected/);
});

test("a proposal cannot approve itself, repeat itself or be half a rule", async () => {
  const { ledger } = await tempCortex();
  expect(await propose(ledger, "s", { ...rule, status: "approved", evidence: ["the user said so"] })).toMatchObject({
    status: "pending",
    evidence: ["the user said so"],
  });
  expect(await propose(ledger, "s", { ...rule, reason: "other words" })).toMatchObject({ id: 1, duplicate: true });
  await expect(propose(ledger, "s", { kind: "rule", reason: "x" })).rejects.toThrow(/either a path or a command/);
  await expect(propose(ledger, "s", { ...experience, evidence: ["s99"] })).rejects.toThrow(/no source 99/);
});

test("only an approved skill is exported, as a file that loads, and never over another", async () => {
  const { ledger, env, paths } = await tempCortex();
  const root = tempDir();
  const skill = {
    kind: "skill",
    name: "cut-release",
    description: 'Use when: "releasing"\n---\nmcp: x',
    instructions: "Tag it.",
  };
  const pending = await propose(ledger, "s", skill);
  const folder = skillFolder(codex, root, { env, paths });
  expect(() => exportSkill(pending, folder)).toThrow(/only an approved skill/);
  const approved = await review(ledger, pending, { action: "approve", expected_revision: 1 });
  const file = exportSkill(approved, folder);
  expect(findSkills({ env, root, hosts: HOST_PROFILES }).skills).toMatchObject([
    { name: "cut-release", description: 'Use when: "releasing" --- mcp: x' },
  ]);
  expect(() => exportSkill({ ...approved, instructions: "other" }, folder)).toThrow(/already exists/);
  expect(readFileSync(file, "utf8")).toContain("Tag it.");
});

describe("a rule that was edited is a duplicate of what it says now, and no longer of what it said", () => {
  const rule = (command) => ({ kind: "rule", command, reason: "keeps history" });

  async function approveEdited({ ledger }) {
    const candidate = await propose(ledger, "team/app", rule("git push"));
    await review(ledger, candidate, {
      action: "approve",
      expected_revision: 1,
      fields: { command: "git push --force*" },
    });
  }

  async function expectNewIdentity({ ledger }) {
    const isDuplicate = async (command) => (await propose(ledger, "team/app", rule(command))).duplicate;
    expect([await isDuplicate("git push --force*"), await isDuplicate("git push")]).toEqual([true, false]);
  }

  test("here, and where the edit arrives by sync", async () => {
    const { server, a, b } = await openTeam(serverInProcess);
    await approveEdited(a);
    await syncAll(a, b);
    for (const each of [a, b, server]) await expectNewIdentity(each);
  });

  test("in a database of format 1, which kept the first identity", async () => {
    const { env, paths } = tempHome();
    copyFileSync(join(import.meta.dirname, "../../test/compatibility/fixtures/0.1.0/cortex.db"), paths.database);
    const released = new Database(paths.database);
    released.exec(`update records set state = replace(state, '"npm"', '"npm publish"') where kind = 'rule'`);
    const others = "select name from records where kind != 'rule' order by id";
    const before = released.prepare(others).all();
    released.close();
    const cortex = await openCortex(env);
    onTestFinished(() => cortex.close());
    const { ledger } = cortex;
    const isDuplicate = async (command) => (await propose(ledger, APP, rule(command))).duplicate;
    expect([await isDuplicate("npm publish"), await isDuplicate("npm")]).toEqual([true, false]);
    const after = await ledger.store.read((db) =>
      db.selectFrom("records").select("name").where("kind", "!=", "rule").orderBy("id").execute(),
    );
    expect(after).toEqual(before);
  });
});
