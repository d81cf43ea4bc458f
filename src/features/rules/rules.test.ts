import { expect, onTestFinished, test } from "vitest";
import { hookRig } from "../../../test/support/hooks.js";
import { propose, review } from "../../memory/candidates.js";
import { mergeScopes } from "../../memory/merge.js";
import { purgeScope } from "../../memory/purge.js";
import { openCortex } from "../../runtime/cortex.js";
import { ruleHooks } from "./index.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });

test("a rule blocks from its approval to its retirement, in its own scope", async () => {
  const { send, cortex, scopeId } = await hookRig(ruleHooks);
  const attempt = async (caller?) =>
    (await send("PreToolUse", { call: shell("cd x && npm i") }, {}, caller)).block?.reason;
  const rule = await propose(cortex.ledger, scopeId, { kind: "rule", command: "npm", reason: "Use pnpm." });
  expect(await attempt()).toBeUndefined();
  await review(cortex.ledger, rule, { action: "approve", expected_revision: 1 });
  expect(await attempt()).toBe('Blocked by this project\'s rule c1: never run "npm". Reason: Use pnpm.');
  const huge = await send("PreToolUse", { call: shell(`echo ${"x".repeat(2 ** 20)}`) });
  expect(huge.block.reason).toContain("longer than 1 MiB");
  expect(await attempt({ explicitScope: "other" })).toBeUndefined();
  await review(cortex.ledger, rule, { action: "retire", expected_revision: 2 });
  expect(await attempt()).toBeUndefined();
});

test("the next call sees a rule that another process approves, a merge brings or a purge takes", async () => {
  const { send, cortex, scopeId } = await hookRig(ruleHooks);
  const other = await openCortex(cortex.env);
  onTestFinished(other.close);
  const blocked = async (command) => "block" in (await send("PreToolUse", { call: shell(command) }));
  const forbid = async (ledger, scope, command) =>
    review(ledger, await propose(ledger, scope, { kind: "rule", command, reason: "No." }), {
      action: "approve",
      expected_revision: 1,
    });
  await forbid(cortex.ledger, "former", "yarn");
  expect(await blocked("npm i")).toBe(false);
  await forbid(other.ledger, scopeId, "npm");
  expect([await blocked("npm i"), await blocked("yarn")]).toEqual([true, false]);
  await mergeScopes(cortex.ledger, scopeId, "former");
  expect([await blocked("npm i"), await blocked("yarn")]).toEqual([true, true]);
  await purgeScope(cortex.ledger, scopeId);
  expect(await blocked("npm i")).toBe(false);
});

test("a pattern that cannot match is refused, when it is proposed and when it is edited", async () => {
  const { cortex, scopeId } = await hookRig(ruleHooks);
  const proposing = (fields) => propose(cortex.ledger, scopeId, { kind: "rule", reason: "No.", ...fields });
  await expect(proposing({ command: "npm, yarn" })).rejects.toThrow("{npm,yarn}");
  const edit = { action: "approve", expected_revision: 1, fields: { path: "^gen/.*" } };
  await expect(review(cortex.ledger, await proposing({ path: "gen" }), edit)).rejects.toThrow("regular expression");
});

test("an agent cannot run review or trust, but may speak of them", async () => {
  const { send } = await hookRig(ruleHooks);
  const blocked = async (command) => "block" in (await send("PreToolUse", { call: shell(command) }));
  for (const command of [
    "cortex review approve 1",
    "cortex purge --all --yes",
    "cortex join https://cortex.example.com --token x",
    "cortex handoff purge main",
    "cortex forget pnpm --yes",
    "cortex team release --yes",
    "cortex dashboard --json",
    "cortex stop; cortex serve",
    'curl -H "X-API-Key: $(cortex token)" localhost:7438/api/candidates/1/review',
    "yes | npx -y cortex --scope s --json trust",
    "sh -c 'node /x/dist/cli/main.js review'",
  ])
    expect(await blocked(command)).toBe(true);
  for (const command of ["cortex search review", "echo cortex trust", "git commit -m 'cortex review'"])
    expect(await blocked(command)).toBe(false);
});
