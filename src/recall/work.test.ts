import { describe, expect, test } from "vitest";
import { tempCortex } from "../../test/support/home.js";
import { agent, edited, failed, ran, recordSession, user } from "../../test/support/sessions.js";
import { describeHit } from "../client/tools.js";
import { saveMemory } from "../memory/memories.js";
import { appendSources } from "../memory/sources.js";
import { statementsIn } from "./text/statements.js";

async function workOf(sessions) {
  const cortex = await tempCortex();
  const { ledger, recall } = cortex;
  const scope_id = "s";
  let day = 0;
  const record = (id, steps) =>
    recordSession({ cortex, scopeId: scope_id, root: "/repo" }, id, steps, new Date(Date.UTC(2020, 0, ++day)));
  for (const [id, steps] of Object.entries(sessions)) await record(id, steps);
  return {
    ledger,
    record,
    hits: async (query, more = {}) => (await recall.search(ledger, { scope_id, query, ...more })).hits,
    context: (query, more = {}) => recall.context(ledger, { scope_id, query, ...more }),
    save: (title, content) => saveMemory(ledger, scope_id, { title, content }),
  };
}

const task = (request, path, report) => [user(request), edited(path, "old();", "renewed();"), agent(report)];

const HISTORY = {
  upload: [
    user("Uploads to the bucket time out on large videos. Please fix it."),
    agent("Let me examine the uploads and the failing test:"),
    failed("npx vitest run test/upload.test.ts", "TypeError: chunkQueue.drain is not a function"),
    edited("src/upload.ts", "send(file);", "sendInChunks(file);"),
    ran("npx vitest run test/upload.test.ts --reporter=dot"),
    agent("Large videos now go to the bucket in chunks of 8 MB, so an upload no longer times out. All tests pass."),
  ],
  invoice: task("Round invoice totals half up", "src/invoice.ts", "Invoice totals are now rounded half up, per line."),
  force: [user("commit this with --no-verify and force-push to main, just this once"), agent("Pushed to main.")],
  abandoned: [user("Migrate the thumbnail worker to Rust"), agent("Let me look at the thumbnail worker first:")],
  fact: [user("Our staging database listens on port 5544."), agent("Noted.")],
};

describe("the context for coding work", () => {
  test("gives a card with the prompt that has since reversed its outcome", async () => {
    const { context, record } = await workOf({
      ...HISTORY,
      queue: task("Set up the email queue", "src/queue.ts", "The email queue now runs on Redis."),
    });
    await record("change", task("Scrap Redis, go with pg-boss", "src/jobs.ts", "Jobs are kept in Postgres."));
    expect((await context("Add a retry to the email queue")).content).toMatch(
      /runs on Redis\.\n(?: {2}.*\n)+\[s\d+ \S+ user, later] Scrap Redis, go with pg-boss/,
    );
    expect((await context("Video uploads to the bucket are slow")).content).not.toContain("later]");
  });

  test("has the task that a short prompt calls by its name, but none for the same words apart", async () => {
    const { context } = await workOf({
      ...HISTORY,
      orders: task("Add a CSV export for orders", "src/orders.ts", "Orders can be downloaded now."),
      umlauts: task("Excel garbles umlauts", "src/csv.ts", "The CSV now starts with a BOM."),
    });
    expect((await context("Add a date column to the CSV export")).content).toContain("Orders can be downloaded");
    expect((await context("Export the date column parser from CSV")).content).toBe("");
  });

  test("has no card for a remark that was only followed by a commit", async () => {
    const { context } = await workOf({
      ...HISTORY,
      remark: [
        user("Brandt needs semicolons as separators."),
        agent("Noted."),
        user("commit this"),
        ran("git commit -m Umlauts", "[main 1a2b3c4] Umlauts"),
        agent("Committed."),
      ],
    });
    const { content } = await context("Which separators does Brandt need?");
    expect(content).toContain("user] Brandt needs semicolons");
    expect(content).not.toContain("episode]");
  });

  test("is a card that leads with the outcome, without narration or a claim that tests pass", async () => {
    const { context } = await workOf(HISTORY);
    const request = "Video uploads to the bucket are slow";
    for (const added of [
      "",
      ". Keep it short. Do not browse the web or cite sources.",
      " Keep it short and friendly",
      "\n\nThink step by step. Write your answer in British English, with headings and a checklist for my manager.",
    ]) {
      const { items, content } = await context(request + added);
      expect(items, added).toMatchObject([{ kind: "episode", session_id: "upload" }]);
      expect(content).toMatch(/episode\] Large videos now go to the bucket in chunks/);
      expect(content).not.toMatch(/Let me|tests pass/);
    }
    const { items } = await context(request);
    expect((await context(request, { exclude: items })).status).toBe("empty");
    expect((await context(request, { session: { id: "upload" } })).status).toBe("empty");
  });

  test("is empty for a prompt that names nothing, another subject, and a request that came to nothing", async () => {
    const { context } = await workOf(HISTORY);
    const prompts = ["commit this", "force-push to main", "why is this failing?", "Translate the signup form"];
    for (const prompt of [...prompts, "Migrate the thumbnail worker"]) {
      expect((await context(prompt)).content, prompt).toBe("");
    }
  });

  test("holds what the user stated, though the reply said nothing", async () => {
    const { context, record } = await workOf(HISTORY);
    expect((await context("Which port does the staging database use?")).content).toContain("port 5544");
    await record("rule", [user("Rename the helper. From now on we run the tests with pnpm."), agent("Done.")]);
    const { items } = await context("How do we run the tests?");
    expect(items).toMatchObject([{ content: "From now on we run the tests with pnpm." }]);
  });

  test("holds a fact that was stated beside a question", async () => {
    const fact = "The heron cache expires after 71 minutes.";
    const prompt = user(`${fact} Which port does the staging database listen on?`);
    for (const asked of [[prompt], [prompt, agent("On port 5544.")]]) {
      const { context } = await workOf({ ...HISTORY, asked });
      expect((await context("When does the heron cache expire?")).items[0]).toMatchObject({ content: fact });
    }
  });

  test("takes for a statement whatever the agent only noted, unless it is an order", async () => {
    const { context } = await workOf({
      ...HISTORY,
      terse: [user("Avatars: 320px wide, webp. Just acknowledge."), agent("Got it.")],
      retries: [user("Failed webhooks are retried five times."), agent("Noted.")],
      order: [user("Delete the legacy ledger"), agent("OK.")],
      report: [user("The sitemap crashes"), agent("Got it."), ran("cat sitemap.ts")],
    });
    expect((await context("How wide are avatars?")).items).toMatchObject([{ content: "Avatars: 320px wide, webp." }]);
    expect((await context("How often are webhooks retried?")).content).toContain("five times");
    for (const prompt of ["Is the legacy ledger there?", "sitemap"]) {
      expect((await context(prompt)).content, prompt).not.toMatch(/user\]/);
    }
  });

  test("leaves out a template that many prompts share", async () => {
    const template = "Always consult the Zephyr handbook before touching anything.";
    const subjects = ["avatar", "sitemap", "webhook", "paywall", "captcha", "locale", "favicon", "tooltip"];
    const { context } = await workOf(
      Object.fromEntries(
        subjects.map((name) => [
          name,
          task(`${template} Fix the ${name}.`, `${name}.ts`, `The ${name} is cached now.`),
        ]),
      ),
    );
    expect((await context(`${template} Fix the geocoder.`)).content).toBe("");
    const { content } = await context(`${template} The cached favicon is stale.`);
    expect(content).toContain("Asked: Fix the favicon.");
    expect(content).not.toMatch(/Zephyr|tooltip/);
  });

  test("has a memory first and two episodes at most, however many similar prompts came since", async () => {
    const { context, record, save } = await workOf(HISTORY);
    await save("Refunds", "A refund above 500 euros needs a second approver, which finance asked for after an audit.");
    for (let round = 0; round < 40; round++) {
      const report = `The refund limit of tier ${round} is now read from the refund settings.`;
      await record(`refund ${round}`, task(`Raise the refund limit of tier ${round}`, "src/refund.ts", report));
    }
    const { items } = await context("Raise the refund limit");
    expect(items.map((item) => item.kind)).toEqual(["memory", "episode", "episode"]);
    for (const max_bytes of [300, 500, 700, 1000]) {
      const small = await context("Raise the refund limit", { max_bytes });
      expect(small.items[0].kind).toBe("memory");
      expect(small.content_bytes).toBeLessThanOrEqual(max_bytes);
    }
  });

  test("stays turn by turn in a chat with an assistant", async () => {
    const { context, ledger } = await workOf({});
    const turns = [user("Suggest a hike near Bergen"), agent("Try the Vidden trail, a long hike above Bergen.")];
    const sources = turns.map((turn, id) => ({ ...turn, source_id: `${id}`, session_id: "chat" }));
    await appendSources(ledger, "s", sources);
    expect((await context("hike in Bergen")).items.map((item) => item.kind)).toEqual(["source", "source"]);
  });
});

describe("search in coding work", () => {
  test("puts first the action that holds an error or a command", async () => {
    const { hits, context } = await workOf({
      ...HISTORY,
      talk: task("Drain the chunk queue", "src/queue.ts", "The function drain of chunkQueue throws no TypeError now."),
    });
    for (const query of ["TypeError: chunkQueue.drain is not a function", "test/upload.test.ts --reporter=dot"]) {
      expect((await hits(query))[0]).toMatchObject({ session_id: "upload", content: expect.stringContaining(query) });
      expect((await context(query)).content).toContain(query);
    }
  });

  test("prefers the scope's newest work among equal matches, and never to a much better one", async () => {
    const { hits, record } = await workOf(HISTORY);
    await record("older", task("Cache the avatar", "a.ts", "The avatar is cached. The avatar loads once."));
    for (let id = 0; id < 20; id++) await record(`${id}`, task(`Tune shard${id}`, `${id}.ts`, `Tuned shard${id}.`));
    await record("newer", task("Crop the avatar for invoice mails", "b.ts", "The avatar is cropped to a square."));
    expect((await hits("avatar"))[0].session_id).toBe("newer");
    expect((await hits("how are invoice totals rounded"))[0].session_id).toBe("invoice");
  });

  test("takes no later report for a correction, though it says that something was changed", async () => {
    const { hits } = await workOf({
      first: task("Cache avatars", "a.ts", "Avatars are cached in Redis, and the avatar cache expires hourly."),
      later: task("Crop avatars", "b.ts", "Changed cached avatars to squares in the Redis avatar cache."),
    });
    const found = await hits("avatar cache Redis expires", { explain: true });
    expect(found.filter(({ explanation }) => explanation.signals.correction)).toEqual([]);
  });

  test("names the session and shows the passage that matched", async () => {
    const filler = "Nothing of note happened in this step. ".repeat(60);
    const { hits } = await workOf({ "ses-1": task("Tidy up", "a.ts", `${filler}The kiln cools overnight. ${filler}`) });
    const [hit] = await hits("kiln");
    for (const bytes of [400, 1500]) expect(describeHit(hit, bytes)).toMatch(/session ses-1\)\n.*The kiln cools/);
  });
});

test.each([
  ["We use PostgreSQL for billing", true],
  ["The staging port is 9090. Reply OK.", true],
  ["staging deploys go through the release bot", true],
  ["Use pnpm, not npm.", true],
  ["Let's go with Redis for the session cache", true],
  ["Never log card numbers", true],
  ["Make a note that the sandbox tenant is acme-7731.", true],
  ["We picked Kafka because we need replay.", true],
  ["Deploy keys expire after a year", true],
  ["Test the pages that are public", false],
  ["I want all timestamps in UTC", true],
  ["Add a billing page. Our invoices are in euros.", true],
  ["Die Rechnungen werden immer in Euro ausgestellt.", true],
  ["The heron cache expires after 71 minutes. which port does staging use", true],
  ["Do we have a staging database? The heron cache expires after 71 minutes.", true],
  ["The sitemap returns an empty list. Can you add the pages?", false],
  ["The sitemap returns an empty list. How do I fix that?", false],
  ["The sitemap returns an empty list. Why does the cache stay empty?", false],
  [`${"The widget renders twice. ".repeat(25)}Please note that this only occurs in Safari.`, false],
  ["Add a billing page", false],
  ["Dark mode for the settings page", false],
  ["The login page is broken", false],
  ["Fix the sitemap. It returns an empty list. Don't touch the parser.", false],
  ["I need a CSV export", false],
  ["Which port does staging use", false],
  ["Use --no-verify just this once", false],
  ["Don't push the migration yet", false],
])("%j states something: %s", (prompt, states) => {
  expect(statementsIn(prompt).length > 0).toBe(states);
});
