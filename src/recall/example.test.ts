import { expect, test } from "vitest";
import { tempCortex } from "../../test/support/home.js";
import { appendSources } from "../memory/sources.js";
import { exampleRecall } from "./example.js";

test("the example is a prompt that opened a session and finds more than itself, or there is none", async () => {
  const { ledger, recall } = await tempCortex();
  const say = (author, content) =>
    appendSources(ledger, "s", [{ source_id: content, session_id: "a", author, content }]);
  await say("user", "Where is the staging database?");
  expect(await exampleRecall(ledger, recall, "s")).toBeUndefined();
  await say("assistant", "The staging database listens on port 6543.");
  await say("user", "and that staging database port, is it open?");
  expect(await exampleRecall(ledger, recall, "s")).toMatchObject({
    query: "Where is the staging database?",
    content: expect.stringContaining("6543"),
  });
});
