// What becomes of prompts, and of the runtime, when it hangs or cannot start.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { wasWithheld } from "../src/config/withheld.js";
import { connect } from "../src/plugin-kit/connect.js";
import { readRuntimeRecord } from "../src/plugin-kit/record.js";
import { killIfHung } from "../src/runtime/control.js";
import { isAlive } from "../src/system/processes.js";
import { tempCli } from "./support/cli.js";
import { fakeRuntime } from "./support/fake-runtime.js";
import { tempRepo } from "./support/home.js";

async function installed() {
  const cli = tempCli();
  const cwd = tempRepo("https://example.com/org/shop.git");
  await cli.json(["setup", "claude-code"]);
  const script = (name, payload, env = {}) => {
    const file = join(cli.home, `.claude/skills/cortex/scripts/${name}.sh`);
    const running = promisify(execFile)(file, { cwd, env: { ...cli.env, ...env } });
    running.child.stdin.end(JSON.stringify({ session_id: "s1", cwd, ...payload }));
    return running;
  };
  const prompt = (text, env?, session_id = "s1") =>
    script("user-prompt-submit", { hook_event_name: "UserPromptSubmit", prompt: text, session_id }, env);
  const found = async () => (await cli.json(["search", "herons"], { cwd })).hits.map(({ content }) => content).join();
  return { ...cli, cwd, script, prompt, found };
}

test("a runtime that hangs with the database locked is replaced, and the prompts are stored as allowed", async () => {
  const { json, paths, prompt, found } = await installed();
  const { pid } = await json(["ensure"]);
  process.kill(pid, "SIGSTOP");
  const writer = new Database(paths.database).exec("BEGIN IMMEDIATE");
  onTestFinished(() => void writer.close());

  await prompt("Herons are not to be kept.", { CORTEX_CAPTURE_PROMPTS: "false" }, "s2");
  await prompt("Where do herons nest? <private>hush</private>");
  const folder = `${paths.database}.waiting`;
  const waiting = () => (existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : []);
  await vi.waitUntil(() => waiting().length > 0 && wasWithheld(paths, "s2", "prompts"), 30_000);
  expect(readFileSync(join(folder, waiting()[0]), "utf8")).toMatch(/^(?!.*hush).*Where do herons nest/);

  await vi.waitUntil(() => !isAlive(pid), 30_000);
  writer.close();
  await vi.waitUntil(async () => waiting().length === 0 && (await connect(paths)), 30_000);
  expect(await found()).toMatch(/^(?!.*(hush|not to be kept)).*Where do herons nest/s);
});

test("a runtime that is only slow is left alone", async () => {
  const { json, paths } = tempCli();
  const { pid } = await json(["ensure"]);
  process.kill(pid, "SIGSTOP");
  const killed = killIfHung(paths);
  setTimeout(() => process.kill(pid, "SIGCONT"), 1000);
  expect([await killed, readRuntimeRecord(paths).pid]).toEqual([false, String(pid)]);
});

test("a prompt and its reply are stored when the runtime takes them and fails", async () => {
  const { paths, prompt, script, found } = await installed();
  await fakeRuntime(paths, () => "<html>");
  await prompt("Where do herons nest?");
  await script("session-stop", { hook_event_name: "Stop", last_assistant_message: "Herons nest in trees." });
  const reader = () => new Database(paths.database, { readonly: true });
  const count = (db) => [db.prepare("SELECT count(*) FROM sources").pluck().get(), db.close()][0];
  await vi.waitFor(() => expect(count(reader())).toBe(2), 30_000);
  await fakeRuntime(paths, () => ({}), "foreign");
  expect(await found()).toMatch(/(?=.*Where do herons nest)(?=.*in trees)/s);
});
