import { expect, test } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { clusterForFile, tempTeamServer } from "../postgres/support.js";
import { browserForFile } from "./browser.js";

const cluster = clusterForFile();
const open = browserForFile();
const scope_id = "team/app";

test("two laptops' edits are both shown, and the one that is kept reaches the other laptop", async () => {
  const server = await tempTeamServer(await cluster.createDatabase());
  const { token } = await server.member({ role: "write" });
  const [ada, ben] = [1, 2].map(() =>
    tempCli({ scope_id, sync: { url: server.url, token, scopes: [scope_id], every_seconds: 0 } }),
  );
  await ada.json(["save", "Package manager", "We use pnpm", "--topic", "pm"]);
  await ben.json(["save", "Package manager", "We use yarn", "--topic", "pm"]);
  for (const laptop of [ada, ben]) await laptop.json(["sync"]);
  const [{ versions }] = await ben.json(["sync", "conflicts"]);
  const [current, other] = versions;

  const { page, region, sees, visit } = await open((await ben.json(["dashboard"])).url);
  await sees(scope_id);
  await visit("Needs you 1");
  await sees("Package manager", region("Conflicts"));
  await visit("Conflicts 1");
  await sees(current.state.content, region(`Version ${current.uuid.slice(0, 8)}`));
  expect(await page.locator("ins").allTextContents()).toEqual([other.state.content.split(" ").at(-1)]);
  await region(`Version ${other.uuid.slice(0, 8)}`)
    .getByRole("button", { name: "Keep this" })
    .click();
  await sees("No conflicts");

  for (const laptop of [ben, ada]) await laptop.json(["sync"]);
  expect((await ada.json(["search", "package manager"])).hits).toMatchObject([{ content: other.state.content }]);
});
