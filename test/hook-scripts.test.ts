// The installed scripts, run as a host runs them, against the real runtime and against loopback fakes.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { connect } from "../src/plugin-kit/connect.js";
import { readRuntimeRecord } from "../src/plugin-kit/record.js";
import { isRuntimeAlive, writeRuntimeRecord } from "../src/runtime/control.js";
import { tempCli } from "./support/cli.js";
import { FAKE_TOKEN, fakeRuntime } from "./support/fake-runtime.js";
import { tempDir, tempRepo, writeFiles } from "./support/home.js";

async function installed() {
  const cli = tempCli();
  const claude = join(cli.home, `it's "my" $dir`);
  await cli.json(["setup", "claude-code"], { env: { CLAUDE_CONFIG_DIR: claude } });
  const scripts = join(claude, "skills/cortex/scripts");
  const cwd = tempRepo("https://example.com/org/shop.git");
  const script = (name, payload, env = {}, args = []) =>
    new Promise((resolve, reject) => {
      const child = execFile(
        join(scripts, `${name}.sh`),
        args,
        { cwd, env: { ...cli.env, ...env } },
        (error, stdout, stderr) =>
          error || stderr ? reject(error ?? new Error(stderr)) : resolve(JSON.parse(stdout || "{}")),
      );
      child.stdin.on("error", () => {}).end(JSON.stringify({ session_id: "s1", cwd, ...payload }));
    });
  const prompt = (text, env?) =>
    script("user-prompt-submit", { hook_event_name: "UserPromptSubmit", prompt: text }, env);
  const start = (env?) => script("session-start", { hook_event_name: "SessionStart", source: "startup" }, env);
  const logged = () => vi.waitFor(() => readFileSync(cli.paths.log, "utf8"), 30_000);
  return { ...cli, scripts, cwd, script, prompt, start, logged };
}

const which = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

test("the warm path needs only curl on the PATH, and puts no secret on its command line or in its environment", async () => {
  const { paths, scripts, script } = await installed();
  const { requests } = await fakeRuntime(paths, () => ({ decision: "block", reason: "100% \\n ü" }));
  writeFileSync(join(scripts, "installation"), "node=/no/node\n");
  const bin = tempDir();
  const spy = `#!/bin/sh\n{ echo "$*"; export -p; } >>"$HOME/seen"\nexec ${which("curl")} "$@"\n`;
  writeFileSync(join(bin, "curl"), spy, { mode: 0o755 });
  writeFiles(paths.userHome, { ".curlrc": "--include" });
  const env = { PATH: bin, token: "", http_proxy: "http://127.0.0.1:1" };

  const text = `"$(x)" ü ${"long ".repeat(300_000)}`;
  expect(await script("session-stop", { text }, env)).toEqual({ decision: "block", reason: "100% \\n ü" });
  expect(requests.map(({ url }) => url)).toEqual(["/health", "/api/hooks/claude-code"]);
  expect(JSON.stringify(requests[0])).not.toContain("`x`");
  expect(requests[1].headers).toMatchObject({
    "x-api-key": FAKE_TOKEN,
    "x-cortex-pid": String(process.pid),
  });
  expect(requests[1].headers).not.toHaveProperty("x-cortex-scope");
  expect(JSON.parse(requests[1].body).text).toBe(text);
  expect(readFileSync(join(paths.userHome, "seen"), "utf8")).not.toMatch(/`x`|the-challenge/);
});

test("an explicit scope arrives as it is, and a blank one as blank", async () => {
  const { paths, script } = await installed();
  const { requests } = await fakeRuntime(paths, () => ({}));
  for (const scope of ["团队 a%41\nx-evil: 1", ""]) {
    await script("session-stop", {}, { CORTEX_SCOPE_ID: scope });
    expect(decodeURIComponent(requests.at(-1).headers["x-cortex-scope"])).toBe(scope || " ");
  }
});

test.each([
  ["never answers the handshake", "silent", undefined],
  ["never answers the event", "proof", undefined],
  ["answers garbage", "proof", "<html>block</html>"],
])("a runtime that %s blocks no prompt, and the user is told once", async (_, health, reply) => {
  const { paths, prompt, script, logged } = await installed();
  await fakeRuntime(paths, () => reply, health);
  expect(await prompt("one")).toEqual({ systemMessage: expect.stringMatching(/guards are off.*cortex doctor/) });
  expect(await prompt("two")).toEqual({});
  expect(await logged()).toContain("claude-code plugin");

  await fakeRuntime(paths, () => ({}));
  await script("session-stop", {});
  await fakeRuntime(paths, () => reply, health);
  expect(await prompt("a new outage")).toHaveProperty("systemMessage");
});

test.each(["a stale record", "no record"])("another program on the port learns nothing, with %s", async (state) => {
  const { paths, start, prompt } = await installed();
  const { port, requests } = await fakeRuntime(paths, () => ({}), "foreign");
  if (state === "no record") rmSync(paths.runtimeFile);
  const env = { CORTEX_HTTP_PORT: String(port) };
  expect((await start(env)).systemMessage).toContain(String(port));
  expect(await prompt("a secret", env)).toEqual({});
  for (const { url, body, headers } of requests)
    expect([url, body, headers.authorization ?? headers["x-api-key"]]).toEqual(["/health", "", undefined]);
  // The prompt's own attempt at a start may have outlived it.
  await vi.waitUntil(() => !isRuntimeAlive(paths), 30_000);
});

test("a session starts the runtime, an event restarts a killed one, and an upgrade replaces it", async () => {
  const { paths, cwd, start, script, json } = await installed();
  const stop = (reply) => script("session-stop", { hook_event_name: "Stop", last_assistant_message: reply });
  await script("session-stop", { hook_event_name: "SessionEnd" }, {}, ["end"]);
  expect(readRuntimeRecord(paths)).toBeUndefined();

  expect(await start()).not.toHaveProperty("systemMessage");
  const first = readRuntimeRecord(paths);
  process.kill(Number(first.pid), "SIGKILL");
  await vi.waitUntil(() => !isRuntimeAlive(paths), 30_000);
  expect((await stop("Herons nest in March.")).systemMessage).toMatch(/had stopped.*running again/);
  expect(await stop("Nothing new.")).toEqual({});
  expect((await json(["search", "herons"], { cwd })).hits[0].content).toBe("Herons nest in March.");

  const second = readRuntimeRecord(paths);
  writeRuntimeRecord(paths, { ...second, version: "0.0.1" });
  await start();
  expect((await connect(paths, 30_000)).record.pid).not.toBe(second.pid);
});

test("without curl events still arrive, and without the package the user is told", async () => {
  const { paths, scripts, script } = await installed();
  await fakeRuntime(paths, () => ({ systemMessage: "heard" }));
  const bin = tempDir();
  symlinkSync(which("mkdir"), join(bin, "mkdir"));
  expect(await script("session-stop", {}, { PATH: bin })).toEqual({ systemMessage: "heard" });
  writeFileSync(join(scripts, "installation"), "node=/no/node\n");
  expect((await script("session-stop", {}, { PATH: bin })).systemMessage).toContain("moved or been removed");
});
