import { expect, test } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { clusterForFile, tempTeamServer } from "../postgres/support.js";
import { browserForFile } from "./browser.js";

const cluster = clusterForFile();
const open = browserForFile();
const scope_id = "team/app";

async function laptopsOf(roles) {
  const server = await tempTeamServer(await cluster.createDatabase());
  const laptops = [];
  for (const [name, role] of Object.entries(roles)) {
    const { token } = await server.member({ role, name });
    laptops.push(tempCli({ scope_id, sync: { url: server.url, token, scopes: [scope_id], every_seconds: 0 } }));
  }
  return { server, laptops };
}

test("two laptops' edits are shown whole, and what is kept or combined reaches the other laptop", async () => {
  const [ada, ben] = (await laptopsOf({ ada: "write", ben: "write" })).laptops;
  await ada.json(["save", "Package manager", "We use pnpm", "--topic", "pm"]);
  await ben.json(["save", "Package manager", "We use yarn", "--topic", "pm"]);
  await ada.json(["save", "Deploys", "Deploy on Tuesdays", "--topic", "deploy", "--tag", "ops"]);
  await ben.json(["save", "Deploys", "Deploy after review", "--topic", "deploy", "--tag", "process"]);
  for (const laptop of [ada, ben]) await laptop.json(["sync"]);
  const { versions } = (await ben.json(["sync", "conflicts"])).find(({ title }) => title === "Package manager");
  const sides = versions.map(({ uuid }) => `Version ${uuid.slice(0, 8)}`);

  const { page, link, button, region, sees, visit, shot } = await open((await ben.json(["dashboard"])).url);
  await link("Needs you 2").waitFor();
  // The counts come back by themselves after a request that was lost.
  await page.route("**/api/attention?*", (route) => route.abort(), { times: 1 });
  await page.reload();
  await visit("Needs you 2");
  await sees("Package manager", region("Conflicts"));
  await visit("Conflicts 2");
  for (const [index, { state, written_by }] of versions.entries()) {
    await sees(state.content, region(sides[index]));
    await sees(`by ${written_by}`, region(sides[index]));
    expect(await region(sides[index]).locator("ins").allTextContents()).toEqual([state.content.split(" ").at(-1)]);
  }
  const [left, right] = await region(new RegExp(sides.join("|"))).evaluateAll((both) =>
    both.map((side) => ({
      top: side.offsetTop,
      fields: [...side.querySelectorAll("dt")].map((each) => each.textContent),
    })),
  );
  expect(left).toEqual(right);
  await region(sides[1]).getByRole("button", { name: "Keep this" }).click();
  await region(sides[1]).waitFor({ state: "detached" });

  await link("Deploys").click();
  await link("Compare the versions").click();
  await button("Combine").click();
  await shot("conflicts");
  expect((await page.getByLabel("Content").inputValue()).split("\n\n").sort()).toEqual([
    "Deploy after review",
    "Deploy on Tuesdays",
  ]);
  await page.getByLabel("Content").fill("Deploy on Tuesdays, after review");
  await ben.json([
    "save",
    "Deploys",
    "Never deploy on Fridays",
    "--topic",
    "deploy",
    "--tag",
    "ops",
    "--tag",
    "process",
  ]);
  await page.reload();
  await sees("Never deploy on Fridays", page.getByRole("alert"));
  await button("Save over that").click();
  await sees("No conflicts");

  for (const laptop of [ben, ada]) await laptop.json(["sync"]);
  const memories = Object.fromEntries((await ada.json(["list"])).map((each) => [each.title, each]));
  expect(memories["Package manager"].content).toBe(versions[1].state.content);
  expect(memories.Deploys).toMatchObject({ content: "Deploy on Tuesdays, after review", written_by: "ben" });
  expect(memories.Deploys.tags.sort()).toEqual(["ops", "process"]);
});

test("on a laptop the buttons follow the team's role, except for what is personal", async () => {
  const {
    server,
    laptops: [cleo],
  } = await laptopsOf({ cleo: "read" });
  const { api } = await server.member({ name: "ada" });
  await api("POST", "/api/observations", { scope_id, title: "Deploys", content: "Deploy on Tuesdays" });
  await api("POST", "/api/candidates", { scope_id, kind: "rule", command: "npm", reason: "Use pnpm" });
  await cleo.json(["sync"]);

  const { page, link, button, sees, visit } = await open((await cleo.json(["dashboard"])).url);
  const buttons = () => page.locator("main").getByRole("button").allTextContents();
  await link("1 to review").click();
  await sees("Your role here is read");
  await sees("proposed by ada");
  expect(await buttons()).toEqual([]);
  await visit("Memories");
  await link(/Deploys.*by ada/).click();
  await sees("Revision 1");
  expect(await buttons()).toEqual(["Forget"]);
  await button("Forget").click();
  await sees("Your role may not erase it");
  expect(await buttons()).toEqual(["Find", "Hide from agents"]);
  await visit("Memories");
  await link("New memory").click();
  await page.getByLabel("Title").fill("Mine");
  expect(await page.getByRole("option", { name: /Team|Personal|Global/ }).allTextContents()).toEqual([
    "Personal",
    "Global",
  ]);
  await page.getByLabel("Content").fill("I deploy by hand");
  await button("Save").click();
  await button("Edit").waitFor();
});
