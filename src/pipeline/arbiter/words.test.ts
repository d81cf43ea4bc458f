import { expect, it } from "vitest";
import { whyWaiting, wishOf } from "./words.js";

it.each([
  [
    "stop",
    [
      "stop",
      "STOP!",
      "No, do not run it",
      "No.",
      "ok, stop here for today",
      '"please stop"',
      "Hold off on that",
      "Write the todos but don’t start yet",
      "ulw plan the migration. Don't start.",
      "Do step 1 and then stop",
      "Just make a plan",
      "Don't change anything",
      "Don't deploy yet",
      "That's enough for now",
      "Stop working on this",
      "List the steps and wait for my go",
      "thats enough for today",
      "hang on a sec",
      "wait a sec",
      "先别开始",
      "Стоп",
    ],
  ],
  [
    "resume",
    [
      "continue",
      "Yes, go ahead.",
      "yes please",
      "ulw",
      "ulw continue",
      "Finish the remaining todos",
      "Pick up where you left off",
      "/ralph-loop fix it and then stop",
      "继续",
    ],
  ],
  [
    undefined,
    [
      "Stop the server and rerun the tests",
      "Fix it and don't stop until the tests pass",
      "Don't start the server, use the mock",
      "No, use pnpm",
      "Wait, add a test too",
      'Label the button "Stop"',
      "Why does `continue` skip the row?",
      "The file is generated, so don't touch it",
      "What time is it?",
      "fix it, dont wait for me",
      "dont wait until i reply",
      "hang on to the old config",
      "The loop does not stop",
    ],
  ],
])("reads prompts as %s", (wish, prompts) => {
  expect(prompts.filter((prompt) => wishOf(prompt) !== wish)).toEqual([]);
});

it.each([
  [
    "question",
    [
      "Let me know which one you prefer.",
      "I'll wait for your confirmation before running it.",
      "The plan is ready. Say the word and I will start.",
      "Please confirm the target database.",
      "Waiting for approval.",
      "Tell me which:\n1. SQLite\n2. PostgreSQL",
      "I need your go-ahead for production.\n\nNothing was changed.",
      "I won't run it until you say so.",
      "I need the API key to continue.",
      "Once you've added the token, I can continue.",
      "I can't continue without access to the database.",
      "Ready when you are.",
      "Could you paste the error output.",
      "请确认后我再继续。",
    ],
  ],
  [
    undefined,
    [
      "Done. Let me know if you have any questions.",
      "I'll wait for the build to finish.",
      "The form now says `Please confirm`.",
      "Next I will write the tests.",
      'The dialog now says "Are you sure?"',
      'The form shows "Please provide a name" when it is empty.',
      "I need to fix the types to continue.",
      "It waits for the lock.",
    ],
  ],
])("reads replies as %s", (reason, replies) => {
  expect(replies.filter((reply) => whyWaiting(reply) !== reason)).toEqual([]);
});

it("an agent that only says that it waits may be woken with news of its task, but not one that waits for the user", () => {
  expect([whyWaiting("I will wait."), whyWaiting("I will wait.", true)]).toEqual(["question", undefined]);
  expect(whyWaiting("I'll wait for you to decide.", true)).toBe("question");
});
