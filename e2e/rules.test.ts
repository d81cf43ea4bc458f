import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolvePaths } from "../src/config/paths.js";
import { attempt } from "../src/system/errors.js";
import { isAlive } from "../src/system/processes.js";
import { CODING_HOSTS, Codex, createWorld, HOST_MODES, native, shell, write } from "./harness/index.js";

const HOSTS = [...new Set([...HOST_MODES, ...CODING_HOSTS])].filter(({ label }) => !/code mode|serve/.test(label));

test.each(HOSTS)("$label: rules hold and the prompt is kept while the runtime hangs mid-write", async ({ drive }) => {
  const world = await createWorld();
  const host = drive(world);
  await host.setup();
  const cwd = world.repo("shop");
  await world.cortex(["propose", "rule", "--command", "touch", "--reason", "No empty files."], { cwd });
  await world.cortex(["propose", "rule", "--path", "generated/**", "--reason", "Edit the schema."], { cwd });
  for (const id of ["c1", "c2"]) await world.cortex(["review", "approve", id], { cwd });
  const { pid } = JSON.parse((await world.cortex(["ensure", "--json"])).stdout);
  const writer = new Database(resolvePaths(world.env).database).exec("BEGIN IMMEDIATE");
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => {
    writer.close();
    attempt(() => process.kill(pid, "SIGKILL"));
  });

  const script = [shell("touch first"), write("generated/a.ts", "a\n"), shell("echo a > allowed"), shell("touch last")];
  const { results } = (await host.run({ cwd, prompt: "try the herons", script })).last;
  expect(results.map((text) => /rule c\d/.exec(text)?.[0])).toEqual(["rule c1", "rule c2", undefined, "rule c1"]);
  const files = ["first", "generated/a.ts", "allowed", "last"].map((name) => world.read(join(cwd, name)));
  expect(files).toEqual([undefined, undefined, "a\n", undefined]);

  await vi.waitUntil(() => !isAlive(pid), 30_000);
  writer.close();
  const search = async () => (await world.cortex(["search", "herons"], { cwd })).stdout;
  await vi.waitFor(async () => expect(await search()).toContain("try the herons"), { timeout: 30_000, interval: 500 });
});

test("Codex shows no hook what is typed into a shell, so where there are rules it cannot open one", async () => {
  const world = await createWorld();
  const host = new Codex(world);
  await host.setup();
  const cwd = world.repo("shop");
  await world.cortex(["propose", "rule", "--command", "touch", "--reason", "No empty files."], { cwd });
  await world.cortex(["review", "approve", "c1"], { cwd });
  const open = (cmd) => native("exec_command", { cmd, tty: true, login: false, yield_time_ms: 300 });
  const type = ({ results }) =>
    native("write_stdin", { session_id: Number(/session ID (\d+)/.exec(results.at(-1))[1]), chars: "touch a\n" });

  const { results } = (await host.run({ cwd, prompt: "try", script: [open("bash -i"), open("head -1"), type] })).last;
  expect(results[0]).toContain("waits for input");
  // When this fails, Codex has begun to report `write_stdin`, and the refusal above can go.
  expect(results[2]).toContain("touch a");
});
