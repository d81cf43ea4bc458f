import { randomUUID } from "node:crypto";
import { logActivity } from "../../src/memory/activity.js";
import { propose, review } from "../../src/memory/candidates.js";
import { saveCheckpoint } from "../../src/memory/checkpoints.js";
import { markFollowed } from "../../src/memory/followed-files.js";
import { respondToHandoff, saveHandoff } from "../../src/memory/handoffs.js";
import { putItem } from "../../src/memory/items/items.js";
import { HANDOFFS } from "../../src/memory/kinds/handoff.js";
import { MEMORIES } from "../../src/memory/kinds/memory.js";
import { linkMemories } from "../../src/memory/links.js";
import { retireMemory, saveMemory, updateMemory } from "../../src/memory/memories.js";
import { mergeScopes } from "../../src/memory/merge.js";
import { purgeMemory, purgeSession } from "../../src/memory/purge.js";
import { replicate } from "../../src/memory/revisions.js";
import { addPrompt, createSession, endSession } from "../../src/memory/sessions.js";
import { advanceCursor, appendActions, appendSources } from "../../src/memory/sources.js";
import { saveStated } from "../../src/memory/stated.js";
import { asUser } from "../../src/memory/user-scope.js";
import { noteVisit } from "../../src/memory/visits.js";
import { EMPTY_HANDOFF } from "../../src/model/handoff.js";
import { hideMatching } from "../../src/recall/forget/hide.js";
import { USER_SCOPE } from "../../src/scope/id.js";
import { revisionsByUuid } from "../../src/store/revisions.js";
import { rowsByUuid } from "../../src/store/rows.js";

export const APP = "git:git.example/team/app";

/** Adds what another replica would have made of the row's newest revision: a sibling that says something else. */
function addRival(ledger, kind, uuid, changes) {
  return ledger.write(APP, async (write) => {
    const [head] = await rowsByUuid(write.db, kind.table, [uuid]);
    const [{ id, owner, ...newest }] = await revisionsByUuid(write.db, kind.table, [head.revision_uuid]);
    const state = JSON.stringify({ ...JSON.parse(newest.state), ...changes });
    await replicate(write, kind, [{ ...newest, uuid: randomUUID(), state, of: head }]);
  });
}

/** Writes one of everything that a home can hold. "Zanzibar" is in what it purges, and nowhere else. */
export async function fillHome(ledger) {
  await createSession(ledger, APP, { id: "monday", directory: "/work/café", host: "codex" });
  await addPrompt(ledger, APP, { session_id: "monday", content: "Where do we deploy?" });
  await endSession(ledger, "monday", "Chose a region");
  await createSession(ledger, "only-a-session", { id: "tuesday", directory: "/work/empty" });
  await appendSources(ledger, APP, [
    { source_id: "gone", content: "Zanzibar", session_id: "regretted" },
    {
      source_id: "reply",
      content: "To Frankfurt.\r\n```\n東京 \u2028 🙂\n```",
      author: "assistant",
      session_id: "monday",
      ...{ branch: "move-region", commit_id: "0a1b2c3" },
    },
    { source_id: "log", content: "Started with password=hunter22", occurred_at: "2024-02-29T12:00:00+01:00" },
  ]);
  await purgeSession(ledger, APP, "regretted");
  const failure = { kind: "command", command: "make", exit: 2, failed: true, errors: ["error: no region"] };
  await appendActions(
    ledger,
    APP,
    { session_id: "monday", occurred_at: "2026-01-05T09:00:00.000Z" },
    { key: "call", actions: [failure] },
  );
  await ledger.write(APP, (write) => advanceCursor(write, "extraction", 0, 3));

  const save = (title, content, more = {}) => saveMemory(ledger, APP, { title, content, ...more });
  const old = await save("Old region", "We deploy to Dublin");
  await appendSources(ledger, "app", [{ source_id: "before", content: "From before the remote was added" }]);
  await saveMemory(ledger, "Other project", { title: "Linter", content: "Biome" });
  const region = await save("Region", "We deploy to Frankfurt", {
    ...{ type: "decision", topic_key: "deploy/region", confidence: 0.75, origin: "ai", session_id: "monday" },
    ...{ tags: ["ops"], evidence: ["reply"], citations: [{ path: "deploy.ts", from: 1, to: 2, anchor: "opaque" }] },
  });
  const link = { type: "supersedes", weight: 2.5, confidence: 0.5, origin: "ai", reasoning: "Moved" };
  await linkMemories(ledger, region, old.id, link);
  if (ledger.store.tenant === "") await save("Editor", "I like tabs", { personal: true });
  await retireMemory(ledger, await save("Cache", "We use Redis"));
  await purgeMemory(ledger, await save("Mistake", "Zanzibar"));
  await putItem(ledger, APP, { namespace: ["users"], key: "ada" }, '{"id": 9007199254740993}');
  await mergeScopes(ledger, "app", APP);

  const disputed = await save("Timeout", "It is 10 s");
  await updateMemory(ledger, disputed, { content: "It is 20 s" });
  await addRival(ledger, MEMORIES, disputed.uuid, { content: "It is 30 s" });
  const settled = await save("Retries", "Three");
  await addRival(ledger, MEMORIES, settled.uuid, {});
  await updateMemory(ledger, settled, { content: "Four" });

  const handoff = await saveHandoff(ledger, APP, {
    objective: "Move the region",
    progress: [`Chosen @ #${region.uuid}`],
  });
  await addRival(ledger, HANDOFFS, handoff.uuid, {});
  await respondToHandoff(ledger, handoff, { action: "ask", note: "When?" });
  const checkpoint = { ...EMPTY_HANDOFF, objective: "Tidy up", files: ["a.ts"] };
  await saveCheckpoint(ledger, APP, { sessionId: "monday", state: checkpoint, finished: false });
  const lesson = { situation: "A slow build", action: "Cached it", outcome: "Fast", lesson: "Cache the build" };
  for (const proposal of [
    { kind: "rule", command: "npm", reason: "We use pnpm", evidence: ["reply"] },
    { kind: "experience", ...lesson },
  ]) {
    await review(ledger, await propose(ledger, APP, proposal), { action: "approve", expected_revision: 1 });
  }
  await propose(ledger, APP, { kind: "skill", name: "release", description: "Cuts one", instructions: "Tag, push" });
}

/** Adds to `fillHome` what a team server never holds. "Quokka" is in what it hides, and nowhere else. */
export async function fillLaptop(ledger) {
  await saveMemory(asUser(ledger), USER_SCOPE, { title: "Spelling", content: "I write British English" });
  await ledger.write(APP, (write) =>
    saveStated(write, { content: "Always squash commits", type: "preference", evidence: [], session_id: "monday" }),
  );
  await saveMemory(ledger, APP, { title: "Codename", content: "The codename is Quokka" });
  await appendSources(ledger, APP, [{ source_id: "aside", content: "We call it Quokka" }]);
  await hideMatching(ledger, [APP], "Quokka");
  await noteVisit(ledger, { scope_id: "only-a-session", session_id: "tuesday", visited: APP, path: "app" });
  await markFollowed(ledger, { path: "/work/notes/MEMORY.md", scope_id: APP, keeper: "claude-code", stamp: "absent" });
  const turn = { scope_id: APP, session_id: "monday", host: "codex", created_at: "2026-01-05T09:00:00.000Z" };
  await logActivity(ledger, [{ ...turn, what: "block", bytes: 0, hook: "rules", tool: "Bash" }]);
}
