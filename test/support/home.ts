import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { resolvePaths } from "../../src/config/paths.js";
import { openCortex } from "../../src/runtime/cortex.js";

/** A folder that is removed when the test ends. */
export function tempDir() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cortex-test-")));
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Writes files below `root`; a value that is not a string is written as JSON. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return root;
}

/** A throw-away home, with nothing of the inherited environment but `PATH`. Its runtime takes a free port. */
export function tempHome(config = {}) {
  const home = tempDir();
  const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex") };
  writeFiles(home, { "cortex/config.jsonc": { ...config, http: { port: 0, ...config.http } } });
  return { home, env, paths: resolvePaths(env) };
}

export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** As after `git init` and `git remote add`, which would be a fifth of most tests' time. */
export function tempRepo(remote?: string, files = {}) {
  const root = writeFiles(tempDir(), files);
  for (const folder of ["objects", "refs/heads", "refs/tags", "hooks", "info"])
    mkdirSync(join(root, ".git", folder), { recursive: true });
  const core = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tlogallrefupdates = true\n";
  const origin = `[remote "origin"]\n\turl = ${JSON.stringify(remote)}\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  return writeFiles(root, { ".git/HEAD": "ref: refs/heads/main\n", ".git/config": core + (remote ? origin : "") });
}

/** The parts of a throw-away home, in this process. */
export async function tempCortex(config = {}) {
  const cortex = await openCortex(tempHome(config).env);
  onTestFinished(() => cortex.close());
  return cortex;
}
