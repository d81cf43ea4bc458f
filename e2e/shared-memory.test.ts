import { expect, test } from "vitest";
import { createWorld, HOSTS, mcp } from "./harness/index.js";

const QUESTION = "Which port does the staging database listen on?";
const CITED = /<cortex-history>[^<]*\[s\d+ [\d-]+ user\][^\n]*listens on port 6543[^<]*<\/cortex-history>/;

// Each host tells the next, so every one is shown both telling and recalling.
const pairs = HOSTS.map((from, index) => ({ from, to: HOSTS[(index + 1) % HOSTS.length] }));

test.each(pairs)("a fact told to $from.label reaches $to.label, in that repository only", async ({ from, to }) => {
  const world = await createWorld({ homeName: `o'brien's "home" $x` });
  const [teller, asker] = [from.drive(world), to.drive(world)];
  await teller.setup();
  await asker.setup();
  const shop = world.repo("shop", { "src/index.ts": "" });

  const told = await teller.run({
    cwd: shop,
    prompt: "For the record, our staging database listens on port 6543. <private>The password is swordfish.</private>",
    script: [
      mcp("cortex", "cortex_save", { title: "Backups", content: "Staging database backups run at dawn." }),
      "Noted.",
    ],
  });
  expect(told.last.results.join()).toMatch(/saved|created/i);

  const asked = await asker.run({ cwd: `${shop}/src`, prompt: QUESTION });
  expect(asked.requests[0].text).toMatch(CITED);
  expect(asked.requests[0].text).toContain("backups run at dawn");
  expect(asked.requests[0].text).not.toContain("swordfish");

  const elsewhere = await asker.run({ cwd: world.repo("blog"), prompt: QUESTION });
  expect(elsewhere.last.text).not.toMatch(/port 6543|at dawn/);
});
