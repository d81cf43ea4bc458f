import { expect, test } from "vitest";
import { tempCortex } from "../../../test/support/home.js";
import { agent, edited, recordSession, user } from "../../../test/support/sessions.js";
import { askedTime } from "./asked-time.js";
import { recentWork } from "./recent.js";

/** A day of March 2026 in local time. The 11th is a Wednesday. */
const march = (day, hour = 10) => new Date(2026, 2, day, hour);
const NOW = march(11, 15);
const task = (name) => [user(`Rework the ${name}`), edited(`${name}.ts`, "a", "b"), agent(`The ${name} now streams.`)];

async function history() {
  const where = { cortex: await tempCortex(), scopeId: "app", root: "/work/app" };
  await recordSession(where, "friday", task("mailer"), march(6));
  await recordSession(where, "monday", task("parser"), march(9, 23));
  await recordSession(where, "tuesday", [...task("exporter"), ...task("scheduler")], march(10, 0));
  await recordSession(where, "today", task("uploader"), march(11, 9));
  await recordSession(where, "asked", [user("What did we do yesterday?"), agent("The exporter streams.")], march(11));
  return where;
}

test("a question about time gets the episodes of that time", async () => {
  const { cortex } = await history();
  const told = async (query, rest = {}) => {
    const context = await recentWork(cortex.ledger, { scope_id: "app", query, ...rest }, 4000, NOW);
    return context?.items.map(({ content }) => content.split(" ")[1]).join(" ");
  };
  const cases = {
    "What did we do yesterday?": "scheduler exporter",
    "what did i work on yesterday, keep it short": "scheduler exporter",
    "Can you remind me what we got done yesterday? Use bullets and plain prose.": "scheduler exporter",
    "Summarize yesterday's work": "scheduler exporter",
    "What did we change in the exporter yesterday?": "exporter",
    "what was the last thing we worked on?": "uploader",
    "Where did we leave off?": "uploader",
    "what have we done today": "uploader",
    "What happened on Monday?": "parser",
    "what did we do two days ago": "parser",
    "What did we ship last week?": "mailer",
    "what did we do on March 6th?": "mailer",
    "What changed since Tuesday?": "uploader scheduler exporter",
    "What did we do last month?": undefined,
  };
  for (const [query, expected] of Object.entries(cases)) expect(await told(query), query).toBe(expected);
  expect(await told("what was the last thing we did?", { session: { id: "today" } })).toBeUndefined();
  expect(await told("what did we do last session?", { session: { id: "today" } })).toBe("scheduler exporter");
});

test.each([
  "what should we do today?",
  "what did you just do?",
  "What changed in the last commit?",
  "continue",
  "The deploy failed yesterday, fix it",
  "Add a filter for orders from last week",
])("%j is no question about past work", (prompt) => expect(askedTime(prompt, NOW)).toBeUndefined());

test("a busy day stays within the budget and says how much is left out", async () => {
  const where = { cortex: await tempCortex(), scopeId: "app", root: "/work/app" };
  const steps = Array.from({ length: 20 }, (_, index) => task(`widget${"abcdefghijklmnopqrst"[index]}x`)).flat();
  await recordSession(where, "busy", steps, new Date(Date.now() - 2 * 3_600_000));
  const request = { scope_id: "app", query: "what did we do in the last 3 days?", max_bytes: 1500 };
  const { content, items } = await where.cortex.recall.context(where.cortex.ledger, request);
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(1500);
  expect(items.length).toBeGreaterThan(2);
  expect(content).toContain(`And ${20 - items.length} more.`);
});
