// Installs the package as its users do, and runs the main job from what was installed.
// This is the one test that reaches a package registry and the model hub. Only npm and `model pull` are told how.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/config/package.js";
import { HOSTS } from "../../src/hosts/registry.js";
import { git } from "../../test/support/home.js";
import { openCodeStandIn } from "./opencode-plugin.js";
import { newUser, type User } from "./user.js";

const THIS_NODE = dirname(process.execPath);
const LTS_NODE = process.env.CORTEX_TEST_NODE24_BIN;
const MAX_INSTALLED_MB = 50;
const TIMEOUT_MS = 600_000;
const REGISTRY_SETTING = /^(npm_config_(registry|cafile)|node_extra_ca_certs|https?_proxy|no_proxy)$/i;
const NOT_SOURCE = ["node_modules", ".git", ".venv", "dist"];

const versionAt = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version;

/** Holds `repository`, `cortex.tgz` and `prebuilds`. */
let release: string;

/** Stands in for the binary that better-sqlite3 12 downloads from GitHub. Compiling one takes minutes. */
function offerPrebuild(folder) {
  const driver = join(PACKAGE_ROOT, "node_modules/better-sqlite3");
  const binary = "build/Release/better_sqlite3.node";
  const name = `better-sqlite3-v${versionAt(driver)}-node-v${process.versions.modules}-${process.platform}-${process.arch}`;
  mkdirSync(folder);
  if (existsSync(join(driver, binary)))
    execFileSync("tar", ["-czf", join(folder, `${name}.tar.gz`), "-C", driver, binary]);
}

beforeAll(() => {
  release = mkdtempSync(join(tmpdir(), "cortex-release-"));
  const repository = join(release, "repository");
  cpSync(PACKAGE_ROOT, repository, { recursive: true, filter: (path) => !NOT_SOURCE.includes(basename(path)) });
  git(repository, "init", "-q");
  git(repository, "add", ".");
  git(repository, "commit", "-qm", "Release");
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(repository, "node_modules"));
  const env = { PATH: process.env.PATH, HOME: join(release, "packer"), npm_config_update_notifier: "false" };
  execFileSync("npm", ["pack"], { cwd: repository, env, stdio: "pipe" });
  cpSync(join(repository, `cortex-context-${versionAt(repository)}.tgz`), join(release, "cortex.tgz"));
  for (const name of ["node_modules", "dist"]) rmSync(join(repository, name), { recursive: true });
  offerPrebuild(join(release, "prebuilds"));
}, TIMEOUT_MS);

afterAll(() => rmSync(release, { recursive: true, force: true }));

const network = Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTING.test(name)));

function npmOf({ home, own, run }: User) {
  for (const name of ["repository", "cortex.tgz", "prebuilds"])
    cpSync(join(release, name), join(home, name), { recursive: true });
  own();
  const extra = {
    ...network,
    npm_config_better_sqlite3_local_prebuilds: join(home, "prebuilds"),
    npm_config_update_notifier: "false",
  };
  return (...args) => run("npm", ["install", "--no-audit", "--no-fund", ...args], { extra });
}

/** Each puts `cortex` on the user's PATH, and returns the folder with all that was installed. */
const INSTALLS = {
  async "npm pack"(user: User) {
    await npmOf(user)("--global", "--prefix", ".local", "./cortex.tgz");
    return join(user.home, ".local/lib/node_modules/cortex-context");
  },
  async "a git URL"(user: User) {
    await npmOf(user)("--prefix", ".local", `git+file://${user.home}/repository`);
    symlinkSync("node_modules/.bin", join(user.home, ".local/bin"));
    return join(user.home, ".local");
  },
};

async function runMainJob({ home, run }: User) {
  const cwd = join(home, "app");
  await run("git", ["init", "-q", "app"]);
  await run("git", ["remote", "add", "origin", "https://git.example/team/app.git"], { cwd });
  await run("cortex", ["setup", ...HOSTS.map(({ name }) => name)], { cwd });
  onTestFinished(async () => void (await run("cortex", ["stop"])));
  // Only a file that exists makes setup load its parser.
  await run("cortex", ["setup", ...HOSTS.map(({ name }) => name)], { cwd });
  // A prompt hook gives up on a runtime that is slow to start, as it may be on a busy machine.
  await run("cortex", ["ensure"]);
  const hook = (folder, script, payload) =>
    run(join(home, folder, `scripts/${script}.sh`), [], { cwd, input: JSON.stringify({ cwd, ...payload }) });
  const patiently = { timeout: 60_000, interval: 500 };
  let sessions = 0;

  const fact = "The staging database listens on port 6543.";
  const question = "Which port does the staging database listen on?";
  await hook(".claude/skills/cortex", "session-start", { hook_event_name: "SessionStart", session_id: "told" });
  await hook(".claude/skills/cortex", "session-stop", {
    hook_event_name: "Stop",
    session_id: "told",
    last_assistant_message: fact,
  });
  const prompt = () => ({ hook_event_name: "UserPromptSubmit", session_id: `asked-${sessions++}`, prompt: question });
  await expect.poll(() => hook(".codex/cortex", "user-prompt-submit", prompt()), patiently).toContain(fact);
  const standIn = openCodeStandIn(home);
  await expect
    .poll(() => run("node", [...standIn, `asked-${sessions++}`], { cwd, input: question }), patiently)
    .toContain(fact);

  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  expect(await run("cortex", ["mcp"], { cwd, input })).toContain('"serverInfo"');
  const { origin } = new URL(await run("cortex", ["dashboard"], { cwd }));
  const [script] = /\/assets\/[\w-]+\.js/.exec(await (await fetch(origin)).text());
  expect((await fetch(origin + script)).headers.get("content-type")).toContain("javascript");
  expect(JSON.parse(await run("cortex", ["doctor", "--json"], { cwd }))).toMatchObject({ ok: true });
}

async function searchByMeaning({ home, run }: User) {
  const cwd = join(home, "app");
  const search = async () =>
    JSON.parse(await run("cortex", ["search", "--json", "Is the automobile broken?"], { cwd }));
  await run("cortex", ["save", "Transport", "The car has a faulty engine"], { cwd });
  expect(await search()).toMatchObject({ mode: "keyword", hits: [] });
  const { folder } = JSON.parse(await run("cortex", ["model", "pull", "--json"], { extra: network }));
  expect(Number.parseInt(await run("du", ["-sm", folder]), 10)).toBeLessThan(55);
  await expect
    .poll(search, { timeout: 60_000, interval: 500 })
    .toMatchObject({ mode: "hybrid", hits: [{ title: "Transport" }] });
}

/** A part that is loaded on first use fails only then, if it needs a package that users do not get. */
async function loadEveryPart({ home, own, run }: User) {
  cpSync(join(import.meta.dirname, "load-every-part.mjs"), join(home, "load-every-part.mjs"));
  own();
  const folder = dirname(realpathSync(join(home, ".local/bin/cortex")));
  const { parts, packages } = JSON.parse(await run("node", ["load-every-part.mjs", folder]));
  expect(parts).toBeGreaterThan(20);
  expect(packages).toContain("open");
}

// From git, npm first installs the locked better-sqlite3 12, of which only this Node has a binary at hand.
test.for([
  { node: "this Node", bin: THIS_NODE, from: "npm pack" },
  { node: "this Node", bin: THIS_NODE, from: "a git URL" },
  { node: "the current LTS", bin: LTS_NODE, from: "npm pack" },
])("installs from $from on $node", { timeout: TIMEOUT_MS }, async ({ bin, from }, { skip }) => {
  skip(!bin, "CORTEX_TEST_NODE24_BIN is not set");
  const user = newUser(bin);
  const installed = await INSTALLS[from](user);
  for (const name of ["repository", ".npm"]) rmSync(join(user.home, name), { recursive: true });

  expect(await user.run("id", ["-u"])).not.toBe("0");
  const major = Number.parseInt(await user.run("node", ["-p", "process.versions.node"]), 10);
  expect(versionAt(join(installed, "node_modules/better-sqlite3"))).toMatch(major < 22 ? /^12\./ : /^13\./);
  expect(Number.parseInt(await user.run("du", ["-sk", installed]), 10)).toBeLessThan(MAX_INSTALLED_MB * 1024);
  await runMainJob(user);
  if (from === "npm pack") await searchByMeaning(user);
  await loadEveryPart(user);
  const program = 'import { CortexClient } from "cortex-context/client"; console.log(typeof CortexClient)';
  expect(await user.run("node", ["--input-type=module", "-e", program], { cwd: installed })).toBe("function");

  if (major >= 22 && process.version.startsWith("v20.")) {
    const onNode20 = user.run(process.execPath, [join(user.home, ".local/bin/cortex"), "search", "port"]);
    await expect(onNode20).rejects.toThrow("needs Node 22 or newer");
  }
});
