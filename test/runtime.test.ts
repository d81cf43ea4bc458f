import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY, PACKAGE_ROOT } from "../src/config/package.js";
import { connect } from "../src/plugin-kit/connect.js";
import { readRuntimeRecord } from "../src/plugin-kit/record.js";
import { isRuntimeAlive } from "../src/runtime/control.js";
import { integrityFaults } from "../src/store/sqlite/inspect.js";
import { tempCli } from "./support/cli.js";
import { tempDir } from "./support/home.js";

const exec = promisify(execFile);
const gone = (paths) => expect.poll(() => isRuntimeAlive(paths), { timeout: 30_000 }).toBe(false);
const finding = async (run, area) =>
  JSON.parse((await run(["doctor", "--json"])).stdout).findings.find((each) => each.area === area);

test("ten starts and five saves at once, on a new home, give one runtime and lose nothing", {
  timeout: 180_000,
}, async () => {
  const { json, paths } = tempCli();
  const starts = Array.from({ length: 10 }, () => json(["ensure"]));
  const saves = Array.from({ length: 5 }, (_, n) => json(["save", `t${n}`, "c"]));
  expect(new Set((await Promise.all(starts)).map(({ pid }) => pid)).size).toBe(1);
  expect(new Set((await Promise.all(saves)).map(({ id }) => id)).size).toBe(5);
  expect(
    readFileSync(paths.log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).message),
  ).toEqual(["started"]);
  expect((await json(["stop"])).stopped).toBe(true);
  expect(existsSync(paths.runtimeFile)).toBe(false);
});

test("every acknowledged write survives kill -9 in mid-stream", async () => {
  const { json, paths } = tempCli();
  const acknowledged = [];
  for (const killAfter of [1, 23, 60]) {
    const { pid } = await json(["ensure"]);
    const runtime = await connect(paths, 10_000);
    const goal = acknowledged.length + killAfter;
    const writer = async (name) => {
      for (let n = 0; ; n++) {
        const source_id = `${killAfter}-${name}-${n}`;
        await runtime.call("POST", "/api/sources", {
          body: { scope_id: "s", sources: [{ source_id, content: `text ${source_id}` }] },
        });
        if (acknowledged.push(source_id) === goal) process.kill(pid, "SIGKILL");
      }
    };
    await Promise.allSettled(["a", "b", "c"].map(writer));
    await gone(paths);
  }
  const stored = await json(["list", "--sources", "--limit", "1000", "--scope", "s"]);
  expect(acknowledged.length).toBeGreaterThanOrEqual(84);
  expect(stored.map(({ source_id }) => source_id)).toEqual(expect.arrayContaining(acknowledged));
  expect(integrityFaults(paths.database)).toEqual([]);
});

test("a disk that takes no more gives a clear error and keeps what was there", async () => {
  const { json, env, home } = tempCli();
  await json(["save", "kept", "before"]);
  const save = exec(
    "sh",
    ["-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath, ENTRY, "save", "big", "word ".repeat(12_000)],
    { env, cwd: home },
  );
  await expect(save).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining("disk is full") });
  expect(await json(["list"])).toMatchObject([{ title: "kept" }]);
});

test("an auto-started runtime ends when idle, and does not keep its starter's scope", async () => {
  const { json, paths } = tempCli({ runtime: { idle_seconds: 3 } });
  await json(["ensure"], { env: { CORTEX_SCOPE_ID: "starter" } });
  const project = await (await connect(paths, 10_000)).call("POST", "/api/project", { body: { directory: tempDir() } });
  expect(project.rule).toBe("path");
  await gone(paths);
  expect(existsSync(paths.runtimeFile)).toBe(false);
});

test("an upgrade of the package replaces the runtime", async () => {
  const { env } = tempCli();
  const install = tempDir();
  for (const name of ["dist", "package.json"])
    cpSync(join(PACKAGE_ROOT, name), join(install, name), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(install, "node_modules"));
  const entry = join(install, "dist/cli/main.js");
  const ensure = async () =>
    JSON.parse((await exec(process.execPath, [entry, "ensure", "--json"], { env })).stdout).pid;
  const first = await ensure();
  utimesSync(entry, new Date(), new Date());
  expect(await ensure()).not.toBe(first);
});

test("a hung runtime is named by doctor and ended by stop", async () => {
  const { json, run, paths } = tempCli();
  const { pid } = await json(["ensure"]);
  process.kill(pid, "SIGSTOP");
  expect(await finding(run, "runtime")).toMatchObject({
    status: "fail",
    message: expect.stringContaining("does not answer"),
  });
  expect(await json(["stop"])).toEqual({ stopped: true, pid });
  expect(isRuntimeAlive(paths)).toBe(false);
});

test("a program that takes over the port gets neither token nor text, and the user is told", async () => {
  const { json, run, paths, env } = tempCli();
  process.kill((await json(["ensure"])).pid, "SIGKILL");
  await gone(paths);
  const { port, token } = readRuntimeRecord(paths);
  const seen = [];
  const other = createServer((request, reply) => {
    seen.push(`${request.url} ${request.rawHeaders}`);
    reply.end('{"status":"ok"}');
  }).listen(port, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  env.CORTEX_HTTP_PORT = port;

  expect((await json(["search", "private words"])).hits).toEqual([]);
  expect(await run(["ensure"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`another program holds port ${port}`),
  });
  expect((await finding(run, "runtime")).status).toBe("fail");
  expect(seen.length).toBeGreaterThan(0);
  expect(seen.filter((line) => !line.startsWith("/health ") || line.includes(token))).toEqual([]);
});
