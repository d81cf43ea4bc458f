import { expect, test } from "vitest";
import { toolRig } from "../../../test/support/tool-calls.js";
import { questionLabelTruncator } from "./question-label-truncator.js";

test("shortens long labels, keeps them apart and loses no text", async () => {
  const { before, call } = await toolRig([questionLabelTruncator]);
  const ask = (...labels) =>
    before(
      call("question", {
        kind: "question",
        questions: [{ question: "?", options: labels.map((label) => ({ label })) }],
      }),
    );
  const long = "Use the existing database with ";
  expect(await ask("👨‍👩‍👧".repeat(30))).toEqual({});
  expect((await ask("No", `${long}a`, `${long}b`)).rewriteInput.patch.questions[0].options).toEqual([
    { label: "No" },
    { label: "Use the existing database w...", description: `${long}a` },
    { label: "Use the existing database... 3", description: `${long}b` },
  ]);
});
