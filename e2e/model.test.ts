import { expect, test } from "vitest";
import { ensureRuntime } from "../src/runtime/control.js";
import { tempCli } from "../test/support/cli.js";

test("a pulled model lets the running runtime find by meaning", { timeout: 240_000 }, async () => {
  const { json, run, env } = tempCli();
  await json(["save", "Commute", "I ride my bicycle to the office"]);
  await json(["save", "Database", "Invoices are stored in PostgreSQL"]);
  await ensureRuntime(env);
  expect(await json(["search", "cycling to work"])).toMatchObject({ mode: "keyword", hits: [] });
  expect((await run(["search", "bicycle"])).stderr).toContain("Keyword mode");
  expect((await run(["doctor"])).stdout).toContain("keyword mode");

  const { HF_ENDPOINT, NODE_EXTRA_CA_CERTS } = process.env;
  const pulled = await run(["model", "pull"], { env: { HF_ENDPOINT, NODE_EXTRA_CA_CERTS } });
  expect(pulled).toMatchObject({ code: 0, stderr: expect.stringContaining("100%") });

  expect((await run(["doctor"])).stdout).toContain("hybrid mode");

  const embedded = () =>
    expect.poll(async () => (await json(["stats"])).pending_index, { timeout: 60_000, interval: 500 }).toBe(0);
  await embedded();
  expect(await json(["search", "cycling to work"])).toMatchObject({ mode: "hybrid", hits: [{ title: "Commute" }] });
  expect((await json(["context", "Write a haiku about autumn"])).status).toBe("empty");

  expect(await json(["reindex"])).toEqual({ scopes: 1, items: 2 });
  await embedded();
  await json(["stop"]);
  // Without the runtime, the command loads the model itself.
  expect((await run(["search", "--explain", "cycling to work"])).stdout).toMatch(/Commute[\s\S]*meaning \d/);
});
