import { join } from "node:path";
import { expect, test } from "vitest";
import { inputFiles } from "../../src/importers/files.js";
import { ImportReport } from "../../src/importers/importer.js";
import { importFiles } from "../../src/runtime/importers.js";
import { tempCli } from "../../test/support/cli.js";
import { tempDir, tempRepo, writeFiles } from "../../test/support/home.js";
import { jsonl, said } from "../../test/support/imports.js";
import { apiAt } from "../../test/support/server.js";
import { browserForFile } from "./browser.js";
import { serverWith } from "./server.js";

const SCOPE = "git:example.com/acme/shop";
const open = browserForFile();

async function setUp() {
  const server = await serverWith(SCOPE);
  const cwd = tempRepo("https://example.com/acme/shop.git");
  return {
    ...server,
    hook: (hook_event_name, fields) =>
      server.api("POST", "/api/hooks/claude-code", { hook_event_name, session_id: "live", cwd, ...fields }),
    /** Imports a Claude Code transcript whose lines are a second apart. */
    async imported(sessionId, day, lines) {
      const folder = tempDir();
      const stamped = lines.map(([type, content], index) => {
        const timestamp = new Date(Date.parse(day) + 1000 * index).toISOString();
        return said(type, content, { sessionId, cwd, timestamp, gitBranch: "fix/refunds", uuid: sessionId + index });
      });
      writeFiles(folder, { "session.jsonl": jsonl(...stamped) });
      const report = new ImportReport();
      await importFiles(inputFiles(join(folder, "session.jsonl"), report), { ledger: server.cortex.ledger, report });
    },
    cwd,
    signIn: () => open(server.dashboardLink()),
  };
}

const called = (id, name, input, content, is_error = false) => [
  ["assistant", [{ type: "tool_use", id, name, input }]],
  ["user", [{ type: "tool_result", tool_use_id: id, content, is_error }]],
];

test("imported sessions are listed by when they happened, and read as conversations", async () => {
  const { imported, cwd, signIn } = await setUp();
  await imported("newer", "2025-03-05", [
    ["user", "Refunds are charged twice, please fix"],
    ...called("1", "Bash", { command: "npm test" }, "Exit code 1\nTypeError: refund is not a function", true),
    ...called("2", "Edit", { file_path: join(cwd, "refund.ts"), old_string: "a()", new_string: "b()" }, "Updated"),
    ["assistant", "Fixed the double refund: the handler in refund.ts ran once for each retry."],
  ]);
  await imported("older", "2025-01-05", [["user", "Which typeface do the headings use?"]]);
  const { page, link, region, sees, visit, search } = await signIn();
  await link("2 sessions").click();
  await sees("Which typeface");
  expect(await page.locator("main .row").allInnerTexts()).toEqual([
    expect.stringMatching(
      /^Refunds are charged twice.*Fixed the double refund.*claude-code.*fix\/refunds.*refund\.ts/s,
    ),
    expect.stringMatching(/^Which typeface/),
  ]);
  await link(/Refunds are charged/).click();
  expect(await region("Conversation").innerText()).toMatch(
    /charged twice.*npm test.*exit 1.*TypeError: refund is not a function.*edited\s+refund\.ts.*Fixed the double/s,
  );
  await visit("Sources");
  await sees("Which typeface");
  expect(await page.locator("main .row").last().innerText()).toContain("Which typeface");
  await search("why were refunds charged twice?");
  await sees("episode] Fixed the double refund");
  await link(/^Refunds are charged twice.*its task is in the preview/).waitFor();
});

test("a search hit shows its passage, opens at it far down a long session, and leads back", async () => {
  const { imported, signIn } = await setUp();
  const turns = Array.from({ length: 160 }, (_, n) => [
    ["user", `Rename the column number ${n}`],
    ["assistant", `Column ${n} has its new name.`],
  ]).flat();
  const filler = "The invoices are exported in order, one batch after another.\n".repeat(90);
  const reply = ["assistant", `${filler}The walrus ledger is sharded by region.\n${filler}`];
  await imported("long", "2025-03-05", [...turns, ["user", "Explain the export"], reply]);
  const { page, link, region, sees, search } = await signIn();
  await sees("current");
  await search("walrus sharded");
  await region("Results")
    .getByRole("link", { name: /walrus ledger is sharded/ })
    .first()
    .click();
  await expect
    .poll(
      () =>
        region("Conversation")
          .locator("mark")
          .first()
          .boundingBox()
          .then(({ y }) => y > 0 && y < 720),
      { timeout: 30_000 },
    )
    .toBe(true);
  await link("Earlier").click();
  await sees("Rename the column number 0", region("Conversation"));
  await link("Back to the results").click();
  await sees("walrus", region("Results"));
  expect(await page.getByRole("searchbox").inputValue()).toBe("walrus sharded");
});

test("what was given and blocked shows at its turn, in the activity, and whole among the traces", async () => {
  const { post, save, hook, signIn } = await setUp();
  await save("Payment retries", "A failed payment is retried three times.");
  await save("Fonts", "Headings use the brand typeface.");
  const reason = `${"The lock file belongs to pnpm. ".repeat(20)}Ask first.`;
  const rule = await post("candidates", { kind: "rule", command: "npm", reason });
  await post(`candidates/${rule.id}/review`, { action: "approve", expected_revision: 1 });
  const command = `npm install ${"left-pad ".repeat(400)}the-last-package`;
  await hook("UserPromptSubmit", { prompt: "list the folders of this project" });
  await hook("UserPromptSubmit", { prompt: "how is a failed payment retried?" });
  await hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "ls -la" }, tool_use_id: "1" });
  await hook("PreToolUse", { tool_name: "Bash", tool_input: { command }, tool_use_id: "2" });
  await hook("UserPromptSubmit", { prompt: "rename the checkout button" });

  const { page, link, region, sees, visit } = await signIn();
  await sees("current");
  await visit("Sessions");
  await link(/list the folders/).click();
  expect(await region("Conversation").innerText()).toMatch(
    /list the folders.*payment retried\?.*gave the model 1 item.*three times.*blocked.*the-last-package.*Ask first.*rename the/s,
  );

  await visit("Activity");
  await page.getByRole("img", { name: "Recalls chart: 1 in the last 7 days" }).waitFor();
  expect(await region("Most used").getByRole("link").allInnerTexts()).toEqual(["Payment retries"]);
  await sees("Fonts", region("Never used"));
  expect(await region("Never used").getByRole("link").count()).toBe(1);
  await link("Saves 2").click();
  await link("30 days").click();
  await page.getByRole("img", { name: "Saves chart: 2 in the last 30 days" }).waitFor();

  await link("See what was blocked").click();
  await sees(reason, region("Blocks"));
  expect(await region("Blocks").locator("pre").allTextContents()).toEqual([command]);
  await link("Open the trace").click();
  await sees(reason, region("Events"));
  expect(await region("Events").locator("pre").allInnerTexts()).toEqual([command]);
  await link("Everything").click();
  await sees("ls -la", region("Events"));
  await visit("Hook traces");
  await link(/^list the folders.*live/).waitFor();
});

test("one page lists candidates and stale and disputed memories, until they are dealt with", async () => {
  const cli = tempCli();
  const code = "export function retry(order) {\n  const attempts = 3;\n  return charge(order, attempts);\n}\n";
  const cwd = tempRepo("https://example.com/acme/shop.git", { "retry.ts": code });
  await cli.json(["save", "Retries", "Three attempts", "--cite", "retry.ts:1-4"], { cwd });
  const url = (await cli.run(["dashboard"], { cwd })).stdout.trim();
  const api = apiAt(new URL(url).origin, (await cli.json(["token"])).token);
  const post = async (path, body) => (await api("POST", `/api/${path}`, { scope_id: SCOPE, ...body })).body;
  const { page, link, region, sees, visit } = await open(url);
  await sees("current");
  await visit("Needs you");
  await sees("Nothing needs you");

  writeFiles(cwd, { "retry.ts": code.replace("3", "9") });
  const tuesday = await post("observations", { title: "Deploy day", content: "Deploy on Tuesdays" });
  const friday = await post("observations", { title: "Friday deploys", content: "Deploy on Fridays" });
  await post("graph/edges", { from_obs_id: friday.id, to_obs_id: tuesday.id, relation_type: "contradicts" });
  await post("observations", { title: "Test runner", content: "We use jest for tests." });
  await post("sources", { sources: [{ source_id: "1", author: "user", content: "Use vitest instead of jest." }] });
  await post("candidates", { kind: "rule", command: "npm", reason: "Use pnpm" });
  await page.reload();
  await sees("The cited code has changed: retry.ts", region("Stale memories"));
  expect(await region("Disputed memories").innerText()).toMatch(/Deploy day.*Friday deploys.*Test runner.*vitest/s);
  await sees("Block npm", region("Candidates"));
  await link("Needs you 4").waitFor();

  await api("DELETE", `/api/observations/${friday.id}`);
  await page.reload();
  await link("Needs you 3").waitFor();
  await link(/Test runner.*later prompt/).click();
  await sees("Revision 1");
  await sees("A later prompt says otherwise");
  await page.goBack();
  await link(/Retries/).click();
  await sees("stale", region("Citations"));
});

test("a rename preselects the newer id, a warning can be dismissed, and siblings get none", async () => {
  const { save, api, signIn } = await setUp();
  const renamed = "git:example.com/acme/shops";
  // The old id is also the most recently active, as it is while a session from before the rename goes on.
  for (const scope_id of [SCOPE, renamed, "service-a", "service-b"]) await save("One", "first", { scope_id });
  await save("Two", "second");
  const { page, button, sees } = await signIn();
  await sees("Looks like");
  expect(await page.getByText("Looks like").count()).toBe(2);
  for (const index of [0, 1]) {
    await button("Merge").nth(index).click();
    expect(await page.getByRole("radio", { name: renamed }).isChecked()).toBe(true);
    await button("Cancel").click();
  }
  await button("Dismiss").first().click();
  await page.getByText("Looks like").first().waitFor({ state: "detached" });
  for (const scope of [SCOPE, renamed])
    expect((await api("GET", `/api/stats?scope_id=${scope}`)).body.scope.similar).toEqual([]);
});
