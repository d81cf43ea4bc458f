import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempRepo } from "../../../test/support/home.js";
import { hookRig } from "../../../test/support/hooks.js";
import { review } from "../../memory/candidates.js";
import { saveMemory } from "../../memory/memories.js";
import { appendSources, gitColumns } from "../../memory/sources.js";
import { findCheckout } from "../../scope/checkout.js";
import { readHead } from "../../scope/git.js";
import { memoryHooks } from "../memory/index.js";
import { forgetHooks } from "./index.js";

async function reversed() {
  const made = await hookRig([...forgetHooks, ...memoryHooks]);
  const { ledger, recall } = made.cortex;
  await saveMemory(ledger, made.scopeId, { title: "Job queue", content: "The job queue uses Redis", type: "decision" });
  const say = (text) => made.send("Message", { text }, { id: "a" });
  const { notify } = await say("Scrap Redis, go with pg-boss");
  let sessions = 0;
  const served = async () => [
    (await made.send("SessionStart", { source: "startup" }, { id: `s${sessions++}` })).inject.text,
    (await recall.context(ledger, { scope_id: made.scopeId, query: "Add retries to the job queue" })).content,
  ];
  const decide = (action, expected_revision = 1) => review(ledger, { id: 1 }, { action, expected_revision });
  return { notify, say, served, decide };
}

test("a reversed decision comes with the later statement, until review supersedes it", async () => {
  const { notify, served, decide } = await reversed();
  expect(notify.join()).toContain("proposed c1 to supersede #1");
  for (const text of await served())
    expect(text).toMatch(
      /REVERSED] Job queue: The job queue uses Redis\n\[s1 \S+ user, later] Scrap Redis, go with pg-boss/,
    );
  await decide("approve");
  for (const text of await served()) {
    expect(text).toContain("The job queue uses pg-boss");
    expect(text).not.toMatch(/uses Redis|REVERSED/);
  }
  await decide("retire", 2);
  for (const text of await served()) expect(text).toContain("REVERSED");
});

test("rejecting the offer lets the decision stand", async () => {
  const { served, decide } = await reversed();
  await decide("reject");
  for (const text of await served()) expect(text).toContain("decision] Job queue");
});

test("a second change is told too, and going back ends the mark", async () => {
  const { say, served } = await reversed();
  await say("Replace pg-boss with SQS");
  for (const text of await served()) expect(text).toMatch(/go with pg-boss\n.*with SQS/);
  await say("Ditch SQS, go back to Redis");
  for (const text of await served()) expect(text).toContain("decision] Job queue");
});

test.each([
  ["a merge", [["merge", "--no-edit", "try"]]],
  [
    "a squash",
    [
      ["merge", "--squash", "try"],
      ["commit", "-m", "Squashed"],
      ["branch", "-D", "try"],
    ],
  ],
])("what was said on a branch is labelled and ranked down until %s", async (_how, steps) => {
  const {
    cortex: { ledger, recall },
    scopeId,
  } = await hookRig([]);
  const directory = tempRepo("https://example.com/org/api");
  const env = { PATH: process.env.PATH, HOME: directory };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd: directory,
      env,
      stdio: "pipe",
    });
  function commit(...lines) {
    writeFileSync(join(directory, "routes.txt"), `${lines.join("\n")}\n`);
    git("add", "routes.txt");
    git("commit", "-m", "Routes");
  }
  const say = (source_id, content) =>
    appendSources(ledger, scopeId, [
      { source_id, content, author: "user", session_id: source_id, ...gitColumns(readHead(findCheckout(directory))) },
    ]);
  const request = { scope_id: scopeId, query: "is the users endpoint deleted", directory };
  const branches = async () =>
    (await recall.search(ledger, request)).hits.map((hit) => [hit.source_id, hit.unmerged_branch]);

  git("checkout", "-B", "main");
  commit("users", "a", "b", "c", "orders");
  await say("before", "Nothing behind the users endpoint is ever deleted by the nightly job.");
  git("checkout", "-b", "try");
  await say("tried", "The users endpoint is deleted.");
  commit("a", "b", "c", "orders");
  expect(await branches()).toEqual([
    ["tried", undefined],
    ["before", undefined],
  ]);

  git("checkout", "main");
  commit("users", "a", "b", "c", "orders", "carts");
  expect(await branches()).toEqual([
    ["before", undefined],
    ["tried", "try"],
  ]);
  expect((await recall.context(ledger, request)).content).toContain(
    "on branch try, NOT MERGED here] The users endpoint",
  );

  for (const step of steps) git(...step);
  commit("a", "b", "c", "orders", "baskets");
  expect(await branches()).toEqual([
    ["tried", undefined],
    ["before", undefined],
  ]);
});
