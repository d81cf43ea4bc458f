import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { git, writeFiles } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { purgeSource } from "../../../test/support/purge-source.js";
import { respondToHandoff, saveHandoff } from "../../memory/handoffs.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { purgeSession } from "../../memory/purge.js";
import { listRecords, readRecord } from "../../memory/records.js";
import { listSources } from "../../memory/sources.js";
import { sessionTracker } from "../../pipeline/session/tracker.js";
import { capture } from "../memory/capture.js";
import { memoryHooks } from "../memory/index.js";
import { handoffHooks } from "./index.js";

const shell = (command) => ({ id: "1", name: "Bash", args: {}, kind: "shell", command });
const OBJECTIVE = "move the billing module to the new API";

async function setUp() {
  const rig = await hookRig([sessionTracker, capture, ...handoffHooks]);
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

  test("a written handoff starts from the checkpoint, and goes with a purge of the prompt that it copied", async () => {
    const { cortex, scopeId, list } = await cutOff();
    expect(await saveHandoff(cortex.ledger, scopeId, { branch: "main" })).toMatchObject({
      objective: OBJECTIVE,
      todos: ["webhooks"],
      automatic: false,
    });
    await saveHandoff(cortex.ledger, scopeId, { branch: "main", objective: "write the release notes" });
    expect(await purgeSession(cortex.ledger, scopeId, "s1")).toMatchObject({ handoffs: 1 });
    expect(await list(HANDOFFS)).toMatchObject([{ objective: "write the release notes" }]);
  });

  test("a question that changes nothing leaves none", async () => {
    const { send, list } = await setUp();
    await send("Message", { text: "what does this function do?" });
    await send("Stop", { reply: "It adds." });
    expect(await list(HANDOFFS)).toEqual([]);
  });
});

describe("tasks", () => {
  const LEFT = "Routes and webhooks remain; a view deadlocks";
  const CODEX = { id: "s2", host: "codex" };

  async function conversing() {
    const rig = await setUp();
    return {
      ...rig,
      /** One turn, with the files that it edits. Returns what the model was told. */
      async turn(text, files, reply, session?) {
        const { inject } = await rig.send("Message", { text }, session);
        for (const file of files) await rig.edit(file, session);
        await rig.send("Stop", { reply }, session);
        return inject?.text;
      },
      open: async () => (await rig.list(HANDOFFS)).filter(({ status }) => status !== "closed"),
    };
  }

  async function halfDone() {
    const rig = await conversing();
    await rig.turn(OBJECTIVE, ["src/bill.ts"], LEFT);
    return rig;
  }

  test("work without todos reaches another host, also in a session that was already open", async () => {
    const { turn, opening } = await conversing();
    await opening("s2");
    await turn(OBJECTIVE, ["src/bill.ts"], LEFT);
    for (const told of [await turn("continue where we left off", [], "Looking.", CODEX), await opening("s3")])
      expect(told).toContain(`Objective: ${OBJECTIVE}\nLast reply: ${LEFT}\nIt changed: src/bill.ts`);
  });

  test("a long reply is told with what is left", async () => {
    const { turn, opening } = await conversing();
    await turn(OBJECTIVE, ["a.ts"], `${"I ported one more table. ".repeat(400)}\n\n**Remaining:**\n- refunds`);
    expect(await opening("s2")).toMatch(/Last reply: I ported.*Remaining:.*refunds/);
  });

  test.each([
    "yes, but use the second approach",
    "Use the ledger client rather than raw SQL",
    "don't touch the generated folder",
  ])("%j does not become the objective", async (steer) => {
    const { turn, open } = await conversing();
    await turn(OBJECTIVE, [], "I see two approaches. Which do you prefer?");
    await turn(steer, ["src/bill.ts"], LEFT);
    expect(await open()).toMatchObject([{ objective: OBJECTIVE }]);
  });

  test.each([
    ["We need to split the invoice module in two", "We need to split the invoice module in two"],
    ["fix it", "why is the invoice module slow?"],
  ])("after a question, %j leaves the objective %j", async (prompt, objective) => {
    const { turn, open } = await conversing();
    await turn("why is the invoice module slow?", [], "It renders and stores each PDF, and the two are not split.");
    await turn(prompt, ["src/bill.ts"], LEFT);
    expect(await open()).toMatchObject([{ objective }]);
  });

  test.each(["fix the typo in the README", "commit this", "continue the login page redesign"])(
    "a session that begins with %j closes nothing",
    async (prompt) => {
      const { turn, open, opening } = await halfDone();
      await opening("s2");
      await turn(prompt, ["README.md"], "Done.", CODEX);
      expect(await open()).toMatchObject([{ objective: OBJECTIVE, session_id: "s1", reply: LEFT }]);
    },
  );

  test.each(["go on", "Finish the webhooks", "Now do the routes and webhooks", "continúa", "继续", "pick up h1"])(
    "%j takes the work up",
    async (prompt) => {
      const { turn, open } = await halfDone();
      await turn(prompt, ["src/routes.ts"], "Webhooks remain.", CODEX);
      expect(await open()).toMatchObject([
        { objective: OBJECTIVE, session_id: "s2", reply: "Webhooks remain.", files: ["src/bill.ts", "src/routes.ts"] },
      ]);
    },
  );

  test("a side question or a commit leaves the work as it is, and it can be finished afterwards", async () => {
    const { turn, open } = await halfDone();
    await turn("commit this", [], "Committed.");
    await turn("what is the capital of Peru?", [], "Lima.");
    expect(await open()).toMatchObject([{ objective: OBJECTIVE, reply: LEFT }]);
    await turn("ok, continue", ["src/routes.ts"], "The routes and webhooks are ported.");
    expect(await open()).toEqual([]);
  });

  test("a new objective inherits nothing, and the earlier work stays open", async () => {
    const { turn, send, ran, open } = await conversing();
    await send("Message", { text: OBJECTIVE });
    await send("Todos", { todos: [{ text: "webhooks", status: "pending" }] });
    await ran("npm test", "1 failed", true);
    await turn("go on", ["src/bill.ts"], LEFT);
    await turn("Add a dark theme to the settings page", ["theme.css"], "The toggle is not wired yet.");
    expect(await open()).toMatchObject([
      { objective: "Add a dark theme to the settings page", files: ["theme.css"], todos: [], tests: [] },
      { objective: OBJECTIVE, files: ["src/bill.ts"], todos: ["webhooks"] },
    ]);
  });

  test("taking up a written handoff refreshes its todos and tests, without a revision that sync would send", async () => {
    const { turn, send, ran, cortex, scopeId, opening, open } = await conversing();
    const list = (routes) => ({
      todos: [
        { text: "routes", status: routes },
        { text: "webhooks", status: "pending" },
      ],
    });
    await send("Message", { text: OBJECTIVE });
    await send("Todos", list("pending"));
    await ran("npm test", "1 failed", true);
    await send("Stop", { reply: LEFT });
    const written = await saveHandoff(cortex.ledger, scopeId, { branch: "main" });

    await send("Message", { text: "continue" }, CODEX);
    await send("Todos", list("completed"), CODEX);
    await ran("npm test", "ok", false, CODEX);
    await send("Stop", { reply: "Routes are in." }, CODEX);
    expect(await readRecord(HANDOFFS, cortex.ledger, written)).toMatchObject({
      revision: 1,
      todos: ["webhooks"],
      tests: [{ result: expect.not.stringMatching("failed") }],
    });
    expect((await opening("s3")).match(/Objective:/g)).toHaveLength(1);

    await turn("go on", ["hooks.ts"], "The webhooks are ported.", { id: "s3", host: "codex" });
    expect(await opening("s4")).toBeUndefined();
    expect(await open()).toMatchObject([{ id: written.id, todos: [], looks_finished: true }]);
  });

  test("the session that writes a handoff does not finish it by ending its turn", async () => {
    const { send, edit, cortex, scopeId, opening, open } = await halfDone();
    await send("Message", { text: "go on" });
    await edit("src/routes.ts");
    const written = await saveHandoff(cortex.ledger, scopeId, { branch: "main", next_step: "refunds" });
    await send("Stop", { reply: "Saved the handoff." });
    expect(await opening("s2")).toContain("Next step: refunds");
    await respondToHandoff(cortex.ledger, written, { action: "close" });
    expect(await open()).toEqual([]);
  });

  test("a purged prompt does not survive as the objective of a session that said go on", async () => {
    const { turn, cortex, scopeId, opening, settle } = await halfDone();
    await turn("go on", ["src/routes.ts"], "Webhooks remain.", CODEX);
    await settle();
    const prompt = (await listSources(cortex.ledger, scopeId, { limit: 9 })).find((s) => s.content === OBJECTIVE);
    await purgeSource(cortex.ledger, prompt);
    expect(await opening("s3")).toContain("Objective: (not recorded)\nLast reply: Webhooks remain.");
    expect(readFileSync(cortex.paths.database, "latin1")).not.toContain(OBJECTIVE);
  });
});

test("a prompt that takes work up is not also told of a later errand", async () => {
  const { send } = await hookRig([sessionTracker, ...memoryHooks, ...handoffHooks]);
  await send("Message", { text: OBJECTIVE });
  await send("Stop", { reply: "Routes remain." });
  await send("Message", { text: "fix the typo in the README" }, { id: "errand" });
  await send("Stop", { reply: "Fixed the typo in the second paragraph." }, { id: "errand" });
  const { inject } = await send("Message", { text: "continue where we left off" }, { id: "next" });
  expect(inject.text).toContain(OBJECTIVE);
  expect(inject.text).not.toContain("typo");
});
