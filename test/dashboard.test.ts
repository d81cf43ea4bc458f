// What the dashboard works out without a browser. The pages are tested in e2e/dashboard.
import { expect, test } from "vitest";
import { piecesOf } from "../dashboard/src/markdown.js";
import { timelineOf } from "../dashboard/src/timeline.js";

const at = (ms) => new Date(ms).toISOString();

test.each([
  ["at the same time", { A: 10, B: 50 }, [10, 50], "A 1 B 2"],
  ["just after its hooks ran", { A: 12, B: 52 }, [10, 50], "A 1 B 2"],
  ["just before its hooks ran", { A: 8, B: 48 }, [10, 50], "A 1 B 2"],
  ["once though it was repeated", { A: 10, B: 50 }, [10, 45, 50], "A 1 2 B 3"],
])("what a turn was given follows its prompt, which was stored %s", (_, prompts, times, order) => {
  const sources = Object.entries(prompts).map(([content, ms]) => ({ content, author: "user", occurred_at: at(ms) }));
  const turns = [5, ...times].map((ms, turn) => ({ turn, time: at(ms), bytes: 1, given: [], blocked: [] }));
  const names = timelineOf(sources, turns).map((entry) => entry.source?.content ?? entry.turn.turn);
  expect(names.join(" ")).toBe(`0 ${order}`);
});

test.each([
  ["## Fix\nIn `a.py`, **twice**.", "strong:Fix|plain:\nIn |code:a.py|plain:, |strong:twice|plain:."],
  ["Run:\n```sh\n# all\nls `pwd`\n```\nDone", "plain:Run:\n|block:# all\nls `pwd`|plain:Done"],
  ["```py\nx = 1\ny…", "block:x = 1\ny…"],
  ["f(**a, **b), 2**3**4, #12 and a ` alone", "plain:f(**a, **b), 2**3**4, #12 and a ` alone"],
])("the reply %j is styled and loses no word", (text, expected) => {
  const pieces = piecesOf(text);
  expect(pieces.map((each) => `${each.style}:${each.text}`).join("|")).toBe(expected);
  for (const each of pieces) expect(text.startsWith(each.text, each.start)).toBe(true);
});
