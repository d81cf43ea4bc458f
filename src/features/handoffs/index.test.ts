import { describe, expect, test, vi } from "vitest";
import { git, writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { saveHandoff } from "../../memory/handoffs.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { purgeSession } from "../../memory/purge.js";
import { listRecords } from "../../memory/records.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { handoffHooks } from "./index.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });
const OBJECTIVE = "move the billing module to the new API";

async function setUp() {
  const rig = await hookRig([sessionTracker, ...handoffHooks]);
  const { send, root, scopeId, cortex } = rig;
  git(root, "commit", "--allow-empty", "-m", "first");
  return {
    ...rig,
    list: (family) => listRecords(family, cortex.ledger, scopeId, {}),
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
