import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { jsonl, tempImports } from "../../../test/support/imports.js";
import { listSources } from "../../memory/sources.js";

async function imported(path) {
  const home = await tempImports();
  const run = () => home.run(path, { scope: "s" });
  await run();
  await run();
  return (await listSources(home.ledger, "s", { limit: 100, actions: true })).reverse();
}
const textsIn = async (files) => (await imported(writeFiles(tempDir(), files))).map(({ content }) => content);

test.each(["gemini", "qwen"])("%s: a recorded session is stored once, without the host's text", async (host) => {
  const sources = await imported(`src/hosts/${host}/fixtures/transcripts`);
  expect(sources.filter(({ action }) => !action).map(({ content }) => content)).toEqual([
    ...["Fix the total in @a.txt please", "Let me look.", "First stop.", "Second stop.", "/ralph-loop more"],
    ...(host === "gemini" ? ["Done."] : []),
  ]);
  expect(sources.flatMap(({ action }) => action ?? [])).toMatchObject([
    { exit: 3, failed: true, errors: ["KeyError: vat"] },
    { command: "pwd", exit: 0 },
    { path: "a.txt", op: "modify" },
    { path: "b.txt", op: "write" },
    { command: "true" },
    ...(host === "gemini" ? [{ command: "echo after" }] : []),
  ]);
});

test("Gemini CLI: a session of an older version, which is one JSON document", async () => {
  const messages = [
    { id: "1", type: "user", content: "<hook_context>Recalled.</hook_context>\n\nWhich port?" },
    { id: "2", type: "info", content: "Request cancelled." },
    { id: "3", type: "gemini", content: "6543." },
  ];
  const session = JSON.stringify({ sessionId: "a", projectHash: "b", messages }, null, 2);
  expect(await textsIn({ "chats/session-a.json": session })).toEqual(["Which port?", "6543."]);
});

test("Qwen Code: thoughts, notifications and a branch's copies are left out, and a message in mid-turn is kept", async () => {
  const line = (type, text, more = {}) => ({
    uuid: text,
    sessionId: "a",
    type,
    message: { parts: [{ text }] },
    ...more,
  });
  const session = jsonl(
    line("user", "Copied", { forkedFrom: { sessionId: "b" } }),
    line("user", "Which port?"),
    line("user", "A task has ended", { subtype: "notification" }),
    line("user", "Of staging, I mean", { subtype: "mid_turn_user_message" }),
    line("assistant", "", { uuid: "u", message: { parts: [{ text: "Hmm.", thought: true }, { text: "6543." }] } }),
  );
  expect(await textsIn({ "a.jsonl": session })).toEqual(["Which port?", "Of staging, I mean", "6543."]);
});
