// Two laptops and a server, as users run them.
import { expect, test, vi } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { writeFiles } from "../../test/support/home.js";
import { clusterForFile, tempTeamServer } from "./support.js";

const cluster = clusterForFile();
const scope_id = "team/app";

async function laptop(server, role, name?) {
  const { token } = await server.member({ role, name, scopes: [role === "admin" ? "*" : "team/*"] });
  return tempCli({ scope_id, sync: { url: `${server.url}/`, token, scopes: ["team/*"] } });
}

test("a conflict and a refusal are shown, and the conflict is settled for all", async () => {
  const server = await tempTeamServer(await cluster.createDatabase());
  const [ada, ben, { api }] = [await laptop(server, "review"), await laptop(server, "write"), await server.member()];
  await ada.json(["save", "Package manager", "We use pnpm", "--topic", "pm"]);
  await ben.json(["save", "Package manager", "We use yarn", "--topic", "pm"]);
  const rule = await ben.json(["propose", "rule", "--command", "npm", "--reason", "no"]);
  await ben.json(["review", "approve", `c${rule.id}`]);
  expect(await ada.json(["sync"])).toMatchObject({ pushed: 1, conflicts: 0 });

  const { code, stdout } = await ben.run(["sync"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /Refused: 1\n.*needs the review role\. This laptop has the team's version again\.\nConflicts: 1.*\n {2}#\d Package manager/,
  );
  expect(await ben.json(["sync", "status"])).toMatchObject({
    configured: true,
    pending: 0,
    conflicts: 1,
    refused_count: 0,
    rolled_back: [{ entity: "candidate" }],
  });
  expect((await api("GET", "/api/conflicts")).body).toMatchObject([{ kind: "memory", scope_id }]);

  const [{ item_id, versions }] = await ben.json(["sync", "conflicts"]);
  const yarn = versions.find(({ text }) => text.includes("yarn"));
  await ben.json(["sync", "settle", String(item_id), yarn.uuid.slice(0, 8)]);
  await ben.json(["sync"]);
  expect(await ada.json(["sync"])).toMatchObject({ conflicts: 0 });
  expect((await ada.json(["search", "package manager"])).hits).toMatchObject([
    { content: expect.stringContaining("yarn") },
  ]);
});

test("the runtime syncs by itself, and follows the settings without a restart", async () => {
  const server = await tempTeamServer(await cluster.createDatabase());
  const { api, token } = await server.member();
  const cli = tempCli({ scope_id, sync: { every_seconds: 0.2 } });
  await cli.json(["save", "Local", "from the laptop"]);
  await api("POST", "/api/observations", { scope_id, title: "Remote", content: "from the server" });
  expect((await cli.run(["ensure"])).code).toBe(0);
  const sync = { url: server.url, token, scopes: ["team/*"], every_seconds: 0.2 };
  writeFiles(cli.home, { "cortex/config.jsonc": { scope_id, sync, http: { port: 0 } } });
  await vi.waitUntil(async () => (await api("GET", `/api/stats?scope_id=${scope_id}`)).body.memories === 2, {
    timeout: 60_000,
    interval: 200,
  });
  expect((await cli.json(["search", "server"])).hits).toHaveLength(1);
  const { stdout } = await cli.run(["doctor"]);
  expect(stdout).toContain("accepts the token");
  expect(stdout).not.toContain(token);
});

test("authors are shown, a writer destroys nothing, and an admin undoes and erases by name", async () => {
  const server = await tempTeamServer(await cluster.createDatabase());
  const [ada, ben, { api }] = [
    await laptop(server, "admin", "ada"),
    await laptop(server, "write", "ben"),
    await server.member(),
  ];
  const { uuid } = await ada.json(["save", "Package manager", "We use pnpm"]);
  await ada.json(["propose", "rule", "--command", "npm", "--reason", "no"]);
  for (const each of [ada, ben]) await each.json(["sync"]);
  expect((await ben.json(["context", "package manager"])).content).toContain("by ada]");
  const audit = (await api("GET", "/api/audit")).body;
  expect(audit.find(({ action }) => action === "POST /api/sync/push").targets).toContain(uuid);

  expect(await ben.run(["review", "approve", "c1"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--personal"),
  });
  expect(await ben.json(["review", "approve", "c1", "--personal"])).toMatchObject({
    status: "approved",
    personal: true,
  });
  expect((await ben.run(["purge", "1", "--yes"])).stdout).toContain("Retired, not erased: 1");
  await ben.json(["sync"]);
  expect(await ada.json(["team", "changes", "ben"])).toMatchObject([{ uuid, did: "retired", undo: "revert" }]);
  expect((await ben.run(["team", "undo", "ada", "--yes"])).code).toBe(1);
  expect((await ada.run(["team", "undo", "ben", "--yes"])).stdout).toContain("Undone: 1.");
  expect((await ada.run(["team", "held"])).stdout).toContain("Nothing is held");

  const memories = async () => (await api("GET", `/api/stats?scope_id=${scope_id}`)).body.memories;
  expect((await ben.run(["purge", "--all", "--team", scope_id, "--yes"])).stderr).toContain("admin");
  expect((await ada.run(["purge", "--all", "--team", "team/other", "--yes"])).code).not.toBe(0);
  expect((await ada.run(["purge", "--all", "--yes"])).stdout).toContain("the next sync fills");
  expect(await memories()).toBe(1);
  expect(await ada.json(["purge", "--all", "--team", scope_id, "--yes"])).toMatchObject({ team: { memories: 1 } });
  expect(await memories()).toBe(0);
});
