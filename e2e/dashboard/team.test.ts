import { expect, test } from "vitest";
import { apiAt } from "../../test/support/server.js";
import { clusterForFile, tempTeamServer } from "../postgres/support.js";
import { browserForFile } from "./browser.js";

const cluster = clusterForFile();
const open = browserForFile();

test("on the team server a token signs in on any replica, and its role and grant decide what is shown", async () => {
  const databaseUrl = await cluster.createDatabase();
  const [first, second] = [await tempTeamServer(databaseUrl), await tempTeamServer(databaseUrl)];
  const { api: admin } = await first.member({ name: "ada" });
  for (const scope_id of ["team/app", "team/apq"])
    await admin("POST", "/api/observations", { scope_id, title: "Deploys", content: "Deploy on Tuesdays" });
  await admin("POST", "/api/candidates", { scope_id: "team/app", kind: "rule", command: "npm", reason: "Use pnpm" });
  const asked = { source_id: "1", session_id: "s", author: "user", content: "When do we ship?" };
  await admin("POST", "/api/sources", { scope_id: "team/app", sources: [asked] });
  const reader = await first.member({ role: "read", scopes: ["team/app"] });
  const reviewer = await first.member({ role: "review", scopes: ["team/*"] });

  const { page, link, button, region, sees, visit, search, requested } = await open(first.url);
  const signIn = async (token) => {
    await page.getByLabel("Team token").fill(token);
    await button("Sign in").click();
  };
  await signIn("cxt_wrong");
  await sees("not valid on this server");
  await signIn(` ${reader.token} `);
  await page.getByRole("img", { name: "2 items in the last 30 days" }).waitFor();
  expect(await page.locator("body").innerText()).not.toMatch(
    /team\/apq|Activity|Hook traces|MCP servers|Doctor|Tokens|Audit log|127\.0\.0\.1/,
  );

  // From here on the other replica answers, as it might behind a load balancer.
  await page.route("**/api/**", async (route) => {
    const request = route.request();
    const reply = await fetch(request.url().replace(first.url, second.url), {
      method: request.method(),
      headers: { authorization: request.headers().authorization },
      body: request.postData(),
    });
    await route.fulfill({ status: reply.status, body: await reply.text() });
  });
  await search("deploy tuesdays");
  await region("Results").getByRole("link").click();
  await sees("Revision 1");
  expect(await page.locator("main").getByRole("button").count()).toBe(0);
  await visit("Sessions");
  await link(/When do we ship.*by ada/).click();
  await sees("When do we ship?", region("Conversation"));
  await visit("Needs you");
  await sees("Block npm", region("Candidates"));
  await visit("Review");
  await sees("Your role here is read");
  await sees("Use pnpm", page.getByRole("article"));
  expect(await button("Approve").count()).toBe(0);
  await page.goto(`${first.url}/#/memories?scope=team/apq`);
  await sees("No access");

  await admin("DELETE", `/api/tokens/${reader.id}`);
  // Any request ends the session, also one that the page before still had on its way.
  await page.evaluate(() => location.assign("#/scopes"));
  await sees("expired or was revoked");
  await signIn(reviewer.token);
  await sees("Looks like team/apq");
  expect(await button("Merge").count()).toBe(0);
  await link("1 to review").click();
  await button("Approve").click();
  await sees("Nothing waits for review");
  expect((await admin("GET", "/api/candidates?scope_id=team/app&status=approved")).body).toHaveLength(1);
  expect(JSON.stringify([requested, first.logged, second.logged, await page.context().storageState()])).not.toContain(
    "cxt_",
  );
  await page.unrouteAll({ behavior: "wait" });
});

test("an admin makes and revokes a token and reads its requests, and signing out reaches every tab", async () => {
  const server = await tempTeamServer(await cluster.createDatabase());
  const admin = await server.member({ name: "ada" });
  const { page, button, sees, visit, confirm, shot } = await open(server.url);
  const second = await page.context().newPage();
  await second.goto(server.url);
  for (const tab of [second, page]) {
    // A tab in the background draws one frame a second, and each click waits for two.
    await tab.bringToFront();
    await tab.getByLabel("Team token").fill(admin.token);
    await tab.keyboard.press("Enter");
    await tab.getByRole("button", { name: "Sign out" }).waitFor();
  }
  await visit("Tokens");
  await button("Create token").click();
  await page.getByLabel("Name").fill("ben");
  await page.getByLabel("Scopes").fill("team/*");
  await page.getByLabel("Expires").fill("soon");
  await confirm("Create token");
  await sees("The expiry must be a span such as 90d");
  await page.getByLabel("Expires").fill("30d");
  await confirm("Create token");
  const ben = apiAt(server.url, await page.locator(".command code").textContent());
  const save = async (scope_id) =>
    (await ben("POST", "/api/observations", { scope_id, title: "a", content: "b" })).status;
  expect([await save("team/app"), await save("other")]).toEqual([201, 403]);

  const row = page.getByRole("article", { name: "ben" });
  await row.getByRole("button", { name: "Revoke" }).click();
  await confirm("Revoke");
  await sees("revoked", row);
  await shot("tokens");
  expect(await save("team/app")).toBe(401);
  await row.getByRole("link", { name: "Its requests" }).click();
  await page.getByRole("row", { name: /ben POST \/api\/observations team\/app .*done/ }).waitFor();
  await sees("refused 403");
  await shot("audit");

  await button("Sign out").click();
  await sees("Sign in to Cortex", second);
  await second.reload();
  await sees("Sign in to Cortex", second);
});
