import { expect, test } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { tempRepo, writeFiles } from "../../test/support/home.js";
import { apiAt } from "../../test/support/server.js";
import { browserForFile } from "./browser.js";
import { serverWith } from "./server.js";

const SCOPE = "git:example.com/acme/shop";
const open = browserForFile();

async function setUp() {
  const server = await serverWith(SCOPE);
  return {
    ...server,
    read: async (path) => (await server.api("GET", `/api/${path}`)).body,
    signIn: (options?) => open(server.dashboardLink(), options),
  };
}

test("the command's link signs in once, and the pages know the project that it was run in", async () => {
  const cli = tempCli();
  const code = "export function retry(order) {\n  const attempts = 3;\n  return charge(order, attempts);\n}\n";
  const cwd = tempRepo("https://example.com/acme/shop.git", {
    "retry.ts": code,
    ".mcp.json": { mcpServers: { ledger: { command: "node", env: { API_KEY: "dummy-key-1234" } } } },
  });
  await cli.json(["save", "Retries", "Three attempts", "--cite", "retry.ts:1-4"], { cwd });
  const url = (await cli.run(["dashboard"], { cwd })).stdout.trim();
  const { token } = await cli.json(["token"]);

  const { page, link, region, button, sees, visit, requested } = await open(url);
  await sees(cli.paths.database);
  expect(page.url()).not.toContain("sign-in");
  await link(SCOPE).click();
  await link(/Retries/).click();
  await sees("fresh", region("Citations"));
  writeFiles(cwd, { "retry.ts": code.replace("3", "9") });
  await page.reload();
  await sees("stale", region("Citations"));

  await visit("MCP servers");
  await sees("API_KEY=***");
  await visit("Doctor");
  await sees(`${SCOPE} (rule: remote)`);

  await (await open(url)).sees("already used");
  const storage = await page.context().storageState();
  expect(storage.cookies).toEqual([]);
  expect(JSON.stringify([url, requested, storage])).not.toContain(token);

  const key = await page.evaluate(() => localStorage.getItem("cortex.credential"));
  await button("Sign out").click();
  await sees("Sign in to Cortex");
  expect((await apiAt(new URL(url).origin, key)("GET", "/api/scopes")).status).toBe(401);
});

test("search shows the hits and, byte for byte, what the recall hook adds to that prompt", async () => {
  const { save, api, home, signIn } = await setUp();
  await save("Payment retries", "A failed payment is retried three times.\nNever more.");
  await save("Fonts", "Headings use the brand typeface.");
  const prompt = "how is a failed payment retried?";
  const { page, region, sees, search } = await signIn();
  await sees(SCOPE);
  await search(prompt);
  await sees("Payment retries", region("Results"));
  expect(await region("Results").textContent()).not.toContain("Fonts");

  const event = { hook_event_name: "UserPromptSubmit", session_id: "s", cwd: home, prompt };
  const reply = await api("POST", "/api/hooks/claude-code", event, { "x-cortex-scope": SCOPE });
  expect(await page.locator("pre").textContent()).toBe(reply.body.hookSpecificOutput.additionalContext);

  await search("zeppelin");
  await sees("No match in this scope");
});

test("a memory is edited, never over an unseen change, then retired, restored and purged", async () => {
  const { save, post, read, api, signIn } = await setUp();
  const { id } = await save("Retries", "Retry five times", { tags: ["a,b"] });
  await post("graph/edges", { from_obs_id: id, to_obs_id: (await save("Old", "x")).id, relation_type: "supersedes" });
  const { page, link, button, region, sees, visit, confirm } = await signIn();
  await link(SCOPE).click();
  await link(/Retries/).click();
  await sees("Old", region("Links"));

  await button("Edit").click();
  await page.getByLabel("Title").fill(" ");
  await button("Save").click();
  await sees("The title must not be blank.", page.getByRole("alert"));
  await page.getByLabel("Title").fill("Retries");
  await page.getByLabel("Content").fill("Retry three times");
  await api("PATCH", `/api/observations/${id}`, { content: "Retry four times" });
  await button("Save").click();
  await sees("Retry four times", page.getByRole("alert"));
  expect(await read(`observations/${id}`)).toMatchObject({ content: "Retry four times" });
  await button("Save over revision 2").click();
  await sees("Revision 3", region("Revisions"));
  expect(await page.locator("ins").allTextContents()).toEqual(["three", "four"]);
  expect(await read(`observations/${id}`)).toMatchObject({ content: "Retry three times", tags: ["a,b"] });

  await button("Retire").click();
  await button("Restore").waitFor();
  await visit("Memories");
  await link("Retired").click();
  await link(/Retries/).click();
  await button("Restore").click();
  await button("Retire").waitFor();
  await button("Purge").click();
  await confirm("Purge");
  await sees("The memory was erased");
  expect(await read(`observations/${id}?retired=true`)).toMatchObject({ code: "not_found" });
  await page.goto(page.url().replace("?", `?id=${id}&`));
  await sees(`Memory ${id} not found`);
});

test("a rule does nothing until the revision that was read is approved, and then shows in the trace", async () => {
  const { post, read, api, home, signIn } = await setUp();
  const skill = await post("candidates", { kind: "skill", name: "ship", description: "Ships", instructions: "Go" });
  const rule = await post("candidates", { kind: "rule", command: "yarn", reason: "Use pnpm" });
  const call = { tool_name: "Bash", tool_input: { command: "npm i" }, tool_use_id: "1" };
  const event = { hook_event_name: "PreToolUse", session_id: "session/1", cwd: home, ...call };
  const decision = async () =>
    (await api("POST", "/api/hooks/claude-code", event, { "x-cortex-scope": SCOPE })).body.hookSpecificOutput
      ?.permissionDecision;
  const { page, link, button, region, sees, visit, confirm } = await signIn();
  await link("2 to review").click();
  const card = page.getByRole("article", { name: "Rule" });

  await card.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Command").fill("npm");
  await button("Save").click();
  await sees("revision 2", card);
  await post(`candidates/${rule.id}/review`, { action: "edit", expected_revision: 2, fields: { reason: "Altered" } });
  await card.getByRole("button", { name: "Approve" }).click();
  await sees("changed while you were reading");
  await sees("Altered", card);
  expect(await decision()).not.toBe("deny");
  await card.getByRole("button", { name: "Approve" }).click();
  await card.waitFor({ state: "detached" });
  expect(await decision()).toBe("deny");

  await button("Approve").dispatchEvent("click", { detail: 2 });
  await button("Reject").click();
  await page.getByLabel("Why").fill("Too thin");
  await confirm("Reject");
  await sees("Nothing waits for review");
  expect(await read(`candidates/${skill.id}`)).toMatchObject({ status: "rejected", note: "Too thin" });

  await visit("Hook traces");
  await link(/session\/1/).click();
  expect(await region("By hook").getByRole("row", { name: "approved-rules" }).innerText()).toMatch(
    /\d ms\s+\d+ B\s+block/,
  );
});

test("HTML in stored text is shown as text on every page, under a policy that would stop it", async () => {
  const { post, save, url, signIn } = await setUp();
  const html = '<img id="planted" src=x onerror="alert(1)"><script>alert(2)</script>';
  const scope_id = `${html} &#?`;
  await post("sources", { scope_id, sources: [{ source_id: html, content: html, author: "user", session_id: html }] });
  await save(html, html, { scope_id, tags: [html], evidence: [html] });
  await post("candidates", { scope_id, kind: "rule", path: html, reason: html, evidence: ["javascript:alert(3)"] });
  await post("handoffs", { scope_id, line: html, objective: html, progress: [html] });
  const { page, sees, visit, search } = await signIn();
  const showsText = async (title) => {
    await sees(title, page.getByRole("heading", { level: 1 }));
    await sees(html, page.locator("main .card"));
    expect(await page.locator("#planted, main script, [href^=javascript]").count()).toBe(0);
  };
  await showsText("Scopes");
  await search("planted onerror");
  await showsText("Search");
  await visit("Review");
  await showsText("Review");
  await visit("Needs you");
  await showsText("Needs you");
  await visit("Activity");
  await showsText("Activity");
  for (const [list, item] of Object.entries({ Sessions: html, Memories: html, Sources: "Source s", Handoffs: html })) {
    await visit(list);
    await showsText(list);
    await page.locator("main [data-row]").click();
    await showsText(item);
  }
  expect((await fetch(url)).headers.get("content-security-policy")).not.toMatch(/unsafe|\*|data:|http/);
  await expect(page.evaluate((markup) => document.body.insertAdjacentHTML("beforeend", markup), html)).rejects.toThrow(
    "TrustedHTML",
  );
});

test("look-alike scopes are flagged and merged", async () => {
  const { save, read, signIn } = await setUp();
  await save("One", "first");
  await save("Two", "second", { scope_id: "shop" });
  const { page, button, sees, confirm } = await signIn();
  await sees(`Looks like ${SCOPE}`, page.getByRole("article", { name: "shop", exact: true }));
  await button("Merge").first().click();
  await confirm("Merge");
  await sees("Also known as shop");
  await page.getByRole("img", { name: "2 items in the last 30 days" }).waitFor();
  expect(await read("scopes")).toMatchObject([{ scope_id: SCOPE, memories: 2 }]);
});

test("the keyboard switches scope, pages and opens a row", async () => {
  const { post, save, signIn } = await setUp();
  const sources = Array.from({ length: 80 }, (_, index) => ({ source_id: `${index}`, content: `turn ${index + 1}.` }));
  await post("sources", { sources });
  await save("Later", "work", { scope_id: "elsewhere" });
  const { page, link, sees, visit } = await signIn();
  await sees("current");
  await visit("Sources");
  await sees("No sources yet");
  await page.keyboard.press("s");
  await page.getByLabel("Find a scope").pressSequentially("acme");
  await page.keyboard.press("Enter");
  await sees("1–25 of 80");
  await page.keyboard.press("]");
  await sees("26–50 of 80");
  for (const key of ["j", "j", "j", "k", "Enter"]) await page.keyboard.press(key);
  await sees("turn 54.", page.locator(".content"));
  await page.goBack();
  await link("Last").click();
  await sees("76–80 of 80");
  await page.keyboard.press("/");
  await page.keyboard.type("turn\n");
  await sees("20 results");
});

test("a narrow, dark window holds every page, and a failed load can be tried again", async () => {
  const { post, save, signIn } = await setUp();
  const long = "w".repeat(190);
  await save(long, long, { scope_id: long });
  await post("handoffs", { scope_id: long, line: long, objective: long });
  await post("candidates", { scope_id: long, kind: "rule", path: long, reason: long });
  const { page, button, sees, visit } = await signIn({ viewport: { width: 340, height: 700 }, colorScheme: "dark" });
  await sees("current");
  for (const name of [
    "Scopes",
    "Search",
    "Sessions",
    "Activity",
    "Needs you",
    "Sources",
    "Review",
    "Handoffs",
    "Conflicts",
    "Hook traces",
    "MCP servers",
    "Memories",
  ]) {
    await button("Menu").click();
    await visit(name);
    await sees(name, page.getByRole("heading", { level: 1 }));
    await page.locator("main .card, main .empty").first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(340);
  }
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).toBe("rgb(16, 17, 22)");
  await button("Menu").click();
  await button("Use the light theme").click();
  await page.route("**/api/observations?*", (route) => route.abort(), { times: 1 });
  await page.reload();
  await sees("Cortex does not answer");
  expect(await background()).toBe("rgb(247, 247, 249)");
  await button("Try again").click();
  await sees(long, page.locator("main .card"));
});
