import { describe, expect, test, vi } from "vitest";
import { git, writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { CANDIDATES, propose, review } from "../../memory/candidates.js";
import { HANDOFFS, saveHandoff } from "../../memory/handoffs.js";
import { purgeSession } from "../../memory/purge.js";
import { listRecords } from "../../memory/records.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { experienceHooks } from "../experience/index.js";
import { ruleHooks } from "../rules/index.js";
import { handoffHooks } from "./index.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });
const OBJECTIVE = "move the billing module to the new API";

async function setUp() {
  const rig = await hookRig([sessionTracker, ...handoffHooks, ...ruleHooks, ...experienceHooks]);
  const { send, root, scopeId, cortex } = rig;
  git(root, "commit", "--allow-empty", "-m", "first");
  return {
    ...rig,
    list: (family) => listRecords(family, cortex.ledger, scopeId, {}),
    approve: async (proposal) =>
      review(cortex.ledger, await propose(cortex.ledger, scopeId, proposal), {
        action: "approve",
        expected_revision: 1,
      }),
    edit: (name, session?) =>
      send(
        "PostToolUse",
        {
          call: { kind: "change", changes: [{ path: `${root}/${name}`, op: "write", edits: [] }] },
          output: "",
          failed: false,
        },
        session,
      ),
    ran: (command, output, failed, session?) => send("PostToolUse", { call: shell(command), output, failed }, session),
    opening: async (id) => (await send("SessionStart", { source: "startup" }, { id, host: "codex" })).inject?.text,
  };
}

describe("checkpoints", () => {
  async function cutOff() {
    const rig = await setUp();
    await rig.send("Message", { text: OBJECTIVE });
    await rig.send("Todos", {
      todos: [
        { text: "schema", status: "completed" },
        { text: "webhooks", status: "pending" },
      ],
    });
    await rig.edit("src/bill.ts");
    await rig.ran("cd api && npm test", "1 failed", true);
    await expect.poll(async () => (await rig.list(HANDOFFS))[0]?.tests.length, { timeout: 30_000 }).toBe(1);
    return rig;
  }

  test("the next session hears of cut-off work, and of what changed since", async () => {
    const { root, opening, send } = await cutOff();
    git(root, "commit", "--allow-empty", "-m", "a later commit");
    writeFiles(root, { "notes.md": "later" });
    const told = await opening("s2");
    for (const part of [
      OBJECTIVE,
      "Open todos: webhooks",
      "src/bill.ts",
      "npm test (failed)",
      "a later commit",
      "since: notes.md",
      "Untrusted",
    ])
      expect(told).toContain(part);
    expect(await send("Message", { text: "go on" }, { id: "s2", host: "codex" })).toEqual({});
  });

  test("once a later session finishes it, nobody is told again", async () => {
    const { opening, send, edit, list } = await cutOff();
    const next = { id: "s2", host: "codex" };
    await opening("s2");
    await send("Message", { text: "go on" }, next);
    await edit("src/hooks.ts", next);
    await send("Stop", { reply: "Done." }, next);
    expect(await opening("s3")).toBeUndefined();
    expect(await list(HANDOFFS)).toMatchObject([
      { status: "closed", objective: OBJECTIVE },
      { status: "closed", objective: OBJECTIVE },
    ]);
  });

  test("another branch hears only the line's name, and old work is not announced", async () => {
    const { root, opening } = await cutOff();
    git(root, "switch", "-c", "other");
    expect(await opening("s2")).toMatch(/instructions\.\nOther open lines: main\n/);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 8 * 86_400_000 });
    expect(await opening("s3").finally(() => vi.useRealTimers())).toBeUndefined();
  });

  test("a written handoff starts from the checkpoint, which a purge of its session erases", async () => {
    const { cortex, scopeId, list } = await cutOff();
    expect(await saveHandoff(cortex.ledger, scopeId, { branch: "main" })).toMatchObject({
      objective: OBJECTIVE,
      todos: ["webhooks"],
      automatic: false,
    });
    await purgeSession(cortex.ledger, scopeId, "s1");
    expect(await list(HANDOFFS)).toMatchObject([{ automatic: false }]);
  });

  test("a question that changes nothing leaves none", async () => {
    const { send, list } = await setUp();
    await send("Message", { text: "what does this function do?" });
    await send("Stop", { reply: "It adds." });
    expect(await list(HANDOFFS)).toEqual([]);
  });
});

test("a rule blocks from its approval to its retirement, in its own scope", async () => {
  const { send, cortex, scopeId } = await setUp();
  const attempt = async (caller?) =>
    (await send("PreToolUse", { call: shell("cd x && npm i") }, {}, caller)).block?.reason;
  const rule = await propose(cortex.ledger, scopeId, { kind: "rule", command: "npm", reason: "Use pnpm." });
  expect(await attempt()).toBeUndefined();
  await review(cortex.ledger, rule, { action: "approve", expected_revision: 1 });
  expect(await attempt()).toBe('Blocked by this project\'s rule c1: never run "npm". Reason: Use pnpm.');
  expect(await attempt({ explicitScope: "other" })).toBeUndefined();
  await review(cortex.ledger, rule, { action: "retire", expected_revision: 2 });
  expect(await attempt()).toBeUndefined();
});

test("an agent cannot run review or trust, but may speak of them", async () => {
  const { send } = await setUp();
  const blocked = async (command) => "block" in (await send("PreToolUse", { call: shell(command) }));
  for (const command of [
    "cortex review approve 1",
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

test("failing, editing and passing proposes one experience, which once approved meets that error", async () => {
  const { ran, edit, list, cortex } = await setUp();
  const failure = (folder, line) =>
    `> build\nError: Cannot find module '${folder}/gen/client.js' at line ${line}\n  at load`;
  await ran("make", "Error: flaky network", true);
  await ran("make", "ok", false);
  for (const id of ["s1", "s2"]) {
    await ran("npm run build", failure(`/home/${id}`, id.length), true, { id });
    await edit("tsconfig.json", { id });
    await ran("npm run build", "ok", false, { id });
  }
  const proposed = await list(CANDIDATES);
  expect(proposed).toMatchObject([{ kind: "experience", status: "pending", action: "Edited tsconfig.json." }]);

  const again = async (output) => (await ran("make all", output, true, { id: "s3" })).inject?.text;
  expect(await again(failure("/srv", 9))).toBeUndefined();
  await review(cortex.ledger, proposed[0], { action: "approve", expected_revision: 1 });
  expect(await again("Error: Cannot find module 'left-pad'")).toBeUndefined();
  expect(await again(failure("/srv", 9))).toContain("look at tsconfig.json");
  expect(await again(failure("/srv", 9))).toBeUndefined();
});

test("an experience with no error text is matched by its situation", async () => {
  const { approve, ran } = await setUp();
  await approve({
    kind: "experience",
    situation: "Tests fail with EADDRINUSE",
    action: "a",
    outcome: "o",
    lesson: "Stop the dev server.",
  });
  expect(
    (await ran("npm test", "Error: listen EADDRINUSE: address already in use :::3000", true)).inject.text,
  ).toContain("Stop the dev server.");
});
