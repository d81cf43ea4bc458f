import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../../test/support/home.js";
import { jsonl, tempImports } from "../../../test/support/imports.js";

const at = (minute) => `2026-03-02T10:0${minute}:00.000Z`;
const header = (id, minute, rest) => ({
  type: "session",
  version: 3,
  id,
  cwd: "/shop",
  timestamp: at(minute),
  ...rest,
});
const message = (minute, role, content, rest) => ({
  type: "message",
  parentId: null,
  timestamp: at(minute),
  message: { role, content, ...rest },
});

test("keeps what was typed and said, a fork's own part only, and no call that was refused", async () => {
  const first = [
    message(1, "user", '<skill name="pdf" location="/s/SKILL.md">\nLong text\n</skill>\n\nsplit it'),
    { type: "custom_message", customType: "cortex", content: "Recalled", timestamp: at(1) },
    message(2, "assistant", [
      { type: "thinking", thinking: "Hm" },
      { type: "toolCall", id: "c", name: "bash", arguments: { command: "rm a" } },
    ]),
    message(2, "toolResult", [{ type: "text", text: "Refused by rule c1" }], { toolCallId: "c", isError: true }),
    message(3, "assistant", [{ type: "text", text: "It is split." }]),
  ];
  const folder = tempDir();
  writeFiles(folder, {
    "1_a.jsonl": jsonl(header("a", 0), ...first),
    "2_b.jsonl": jsonl(
      header("b", 4, { parentSession: join(folder, "1_a.jsonl") }),
      ...first,
      message(5, "user", "Now merge"),
    ),
  });
  const { run, sources } = await tempImports();
  expect(await run(folder, { scope: "s" })).toMatchObject({ formats: { pi: 2 }, problems: [] });
  expect((await sources("s")).map(({ session_id, content }) => `${session_id}: ${content}`)).toEqual([
    "a: /skill:pdf split it",
    "a: It is split.",
    "b: Now merge",
  ]);
});
