import { expect, test } from "vitest";
import { startLocalServer } from "../../src/http/local-server.js";
import { tempCli } from "../../test/support/cli.js";
import { git, tempHome, tempRepo, writeFiles } from "../../test/support/home.js";
import { apiAt } from "../../test/support/server.js";
import { browserForFile } from "./browser.js";
import { poster, serverWith } from "./server.js";

const REMOTE = "https://example.com/acme/shop.git";
const SCOPE = "git:example.com/acme/shop";
const open = browserForFile();

test("a draft survives a click away, a reload and a restart, and signing out ends every key", async () => {
  const { env } = tempHome();
  let server = await startLocalServer(env);
  try {
    const memory = { title: "Retries", content: "Retry five times", tags: ["payments"] };
    const { id } = await poster(apiAt(server.url, server.runtime.token), SCOPE)("observations", memory);
    const { page, link, button, sees, visit, shot } = await open(server.dashboardLink());
    await link(SCOPE).click();
    await visit("Memories");
    await link(/Retries/).click();
    await button("Edit").click();
    await page.getByLabel("Content").fill("Retry three times");
    await visit("Review");
    await sees("Unsaved draft");
    await page.reload();
    await sees("Unsaved draft");

    // The reason is given once, to the page whose request is refused. So the old page must have none under way.
    const address = page.url();
    await page.goto("about:blank");
    await server.close();
    server = await startLocalServer({ ...env, CORTEX_HTTP_PORT: new URL(server.url).port });
    const api = apiAt(server.url, server.runtime.token);
    await page.goto(address);
    await sees("Your session has ended");
    await shot("sign-in");
    await page.goto(server.dashboardLink());
    await link("Retries").click();
    expect(await page.getByLabel("Content").inputValue()).toBe("Retry three times");

    await api("PATCH", `/api/observations/${id}`, { tags: ["billing"], type: "decision" });
    await button("Save").click();
    await sees("billing (was: payments)", page.getByRole("alert"));
    await sees("decision (was: manual)", page.getByRole("alert"));
    await shot("edit-conflict");
    await page.getByLabel("Tags").fill("x".repeat(200));
    await button("Save over revision 2").click();
    await sees("One of the tags can have at most 128 characters.");
    await page.getByLabel("Tags").fill("billing");
    await button("Save over revision 2").click();
    await sees("Saved as revision 3");
    const saved = (await api("GET", `/api/observations/${id}`)).body;
    expect(saved).toMatchObject({ content: "Retry three times", tags: ["billing"], type: "decision" });

    const key = () => page.evaluate(() => localStorage.getItem("cortex.credential"));
    const first = await key();
    const other = await open(server.dashboardLink());
    await page.goto(server.dashboardLink());
    await expect.poll(key, { timeout: 60_000 }).not.toBe(first);
    const keys = [first, await key()];
    await button("Sign out").click();
    await sees("Sign in to Cortex");
    for (const each of keys) expect((await apiAt(server.url, each)("GET", "/api/scopes")).status).toBe(401);
    await other.page.reload();
    await other.sees(SCOPE);
  } finally {
    await server.close();
  }
});

test("a memory is created, moved to personal, global and back, forgotten and erased", async () => {
  const cli = tempCli({ recall: { max_bytes: 4000 }, injection: { max_bytes: 2048 } });
  const cwd = tempRepo(REMOTE);
  const listed = async (...flags) => (await cli.json(["list", ...flags], { cwd })).map((each) => each.scope);
  await cli.json(["save", "Commit style, in full", "Conventional commits have a type and a subject. ".repeat(70)], {
    cwd,
  });
  const { page, link, button, region, sees, visit, confirm, search, shot } = await open(
    (await cli.json(["dashboard"], { cwd })).url,
  );
  const move = async (to) => {
    await button("Move").click();
    await page.getByRole("radio", { name: new RegExp(`^${to}`, "i") }).check();
    if (to === "global") await shot("move");
    // The projects load after the dialog has opened, and the form is not sent without one.
    if (to === "team") await page.getByRole("dialog").getByRole("combobox").selectOption(SCOPE);
    await confirm("Move");
    await sees(`It is now a ${to} memory`);
    // The message comes before the page has the new revision.
    if (to !== "team") await sees(to, page.locator(".heading .badge"));
  };
  await sees(SCOPE);
  await visit("Memories");
  await shot("memories");
  await link("New memory").click();
  await page.getByLabel("Title").fill("Gitmoji");
  await page.getByLabel("Content").fill("Write conventional commits without gitmoji");
  await shot("new");
  await button("Save").click();
  await sees("Saved as #2");
  await move("personal");
  expect(await listed()).toEqual(["personal", "project"]);
  await move("global");
  expect([await listed(), await listed("--global")]).toEqual([["project"], ["personal"]]);

  await page.goto(page.url().replace(/#.*/, `#/memories?scope=${SCOPE}`));
  await search("conventional commits");
  await sees("of 2.0 KiB");
  const { content } = await cli.json(["context", "conventional commits"], { cwd });
  expect(await page.locator("pre").textContent()).toBe(content);
  expect(content).toContain("gitmoji");
  await shot("preview");

  await region("Results")
    .getByRole("link", { name: /Gitmoji/ })
    .click();
  await move("team");
  expect([await listed(), await listed("--global")]).toEqual([["project", "project"], []]);

  await button("Forget").click();
  await button("Hide from agents").click();
  await button("Bring back").waitFor();
  await shot("forget");
  expect(await listed()).toEqual(["project"]);
  await button("Bring back").click();
  await sees("Nothing is hidden");
  expect(await listed()).toEqual(["project", "project"]);
  await button("Erase").click();
  await confirm("Erase");
  await sees("Erased 3 items.");
  expect([await listed(), await listed("--retired"), await listed("--global", "--retired")]).toEqual([
    ["project"],
    [],
    [],
  ]);
});

test("a stale citation shows then and now in the chosen checkout, and is confirmed or cited anew", async () => {
  const cli = tempCli();
  const retry = "export function retry(order) {\n  const attempts = 3;\n  return charge(order, attempts);\n}\n";
  const refund = "export function refund(order) {\n  const days = 30;\n  return within(order, days);\n}\n";
  const files = {
    "pay.ts": `import { charge } from "./charge";\n\n${retry}\nexport default retry;\n`,
    "refund.ts": refund,
  };
  const [first, cwd] = [tempRepo(REMOTE, files), tempRepo(REMOTE, files)];
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "Start");
  await cli.json(["save", "Retries", "Attempts are few", "--cite", "pay.ts:3-6", "--cite", "refund.ts:1-4"], {
    cwd: first,
  });
  const edited = retry.replace("3;", "9;\n  log(order);");
  writeFiles(cwd, {
    "pay.ts": `// Payments\n\n${files["pay.ts"].replace(retry, edited)}`,
    "refund.ts": refund.replace("30", "14"),
  });

  const { page, link, button, region, sees, visit, confirm, shot } = await open(
    (await cli.json(["dashboard"], { cwd })).url,
  );
  await sees(SCOPE);
  await visit("Memories");
  await link(/Retries/).click();
  await sees(cwd, region("Citations"));
  const changed = region(/pay\.ts:3-6/);
  await changed.locator("pre").first().waitFor();
  expect(await changed.locator("pre").allTextContents()).toEqual([retry.trim(), edited.trim()]);
  await shot("stale");
  await changed.getByRole("button", { name: "Confirm" }).click();
  await sees("pay.ts:5-9", region("Citations"));
  await changed.waitFor({ state: "detached" });
  const states = () => region("Citations").locator(".badge").allTextContents();
  await expect.poll(states, { timeout: 60_000 }).toEqual(["fresh", "stale"]);

  await button("Cite anew").click();
  await page.getByLabel("File and lines").fill("refund.ts:2-40");
  await confirm("Cite anew");
  await sees("the file has 4 lines.");
  await page.getByLabel("File and lines").fill("refund.ts:2");
  await confirm("Cite anew");
  await sees("refund.ts:2-2", region("Citations"));
  expect((await cli.json(["search", "attempts"], { cwd })).hits).toMatchObject([{ freshness: "fresh" }]);

  await button("Change").click();
  await page.getByLabel("Folder").fill(tempRepo("https://example.com/acme/other.git"));
  await confirm("Change");
  await sees("That folder belongs to git:example.com/acme/other");
  await page.getByLabel("Folder").fill(first);
  await confirm("Change");
  await sees(first, region("Citations"));
  await sees("were not found in this checkout's commits");
});

test("nothing is said to be recalled that is not, and a decision that comes too late says so", async () => {
  const { post, ...server } = await serverWith(SCOPE);
  const old = await post("observations", { title: "Old", content: "Use npm" });
  const next = await post("observations", { title: "New", content: "Use pnpm" });
  await post("graph/edges", { from_obs_id: next.id, to_obs_id: old.id, relation_type: "supersedes" });
  await post(`observations/${old.id}/archive`, {});
  const lesson = await post("candidates", {
    kind: "experience",
    situation: "s",
    action: "a",
    outcome: "o",
    lesson: "Wait",
  });
  await post(`candidates/${lesson.id}/review`, { action: "approve", expected_revision: 1 });
  const rule = await post("candidates", { kind: "rule", command: "yarn", reason: "Use pnpm" });
  const { page, link, button, sees, visit, shot } = await open(server.dashboardLink());

  await link("1 to review").click();
  await button("Approve").waitFor();
  await shot("review");
  await post(`candidates/${rule.id}/review`, { action: "reject", expected_revision: 1 });
  await button("Approve").click();
  await sees("Nothing waits for review");
  await sees("was rejected while you were reading, so your decision was not recorded", page.getByRole("alert"));

  await link("Approved").click();
  await sees("It is recalled");
  const [memory] = (await server.api("GET", `/api/observations?scope_id=${SCOPE}&type=experience`)).body;
  await post(`observations/${memory.id}/archive`, {});
  await page.reload();
  await sees("so agents do not get it");

  await visit("Memories");
  await link("Retired").click();
  await link(/Use npm/).click();
  await sees("superseded by");
  await button("Restore").click();
  await sees("a newer memory supersedes it");
  await sees(`Superseded by #${next.id}, so agents do not recall it`);
  await visit("Memories");
  await link(/Use npm.*superseded/).waitFor();
});
