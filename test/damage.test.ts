// The built command on a home that is damaged, full or read-only.
import { execFile, execFileSync } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/config/package.js";
import { automaticBackups, isBackupDue, takeBackup } from "../src/runtime/backups.js";
import { ensureRuntime, stopRuntime } from "../src/runtime/control.js";
import { networkFileSystem } from "../src/runtime/doctor/database.js";
import { DAY_MS } from "../src/system/time.js";
import { FIXTURES } from "./compatibility/fixtures.js";
import { tempCli } from "./support/cli.js";
import { APP } from "./support/sample-home.js";

async function savedHome() {
  const cli = tempCli();
  await cli.json(["save", "Birds", "A heron stands in the pond"]);
  return cli;
}

const databaseFinding = async ({ run }) =>
  JSON.parse((await run(["doctor", "--json"])).stdout).findings.find(({ area }) => area === "database");

test("the runtime takes a backup, from which a vanished database is repaired, and a purge says that it is gone", async () => {
  const cli = await savedHome();
  const { run, json, env, paths } = cli;
  await ensureRuntime(env);
  await expect.poll(() => automaticBackups(paths), { timeout: 25_000 }).toHaveLength(1);
  await stopRuntime(paths);
  rmSync(paths.database);

  expect(await run(["search", "heron"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/vanished.*cortex repair/),
  });
  expect(await databaseFinding(cli)).toMatchObject({
    status: "fail",
    message: expect.stringContaining("newest backup"),
  });
  expect(await run(["repair"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect(existsSync(paths.database)).toBe(false);
  expect((await run(["repair", "--yes"])).stdout).toMatch(/Filled in from .*auto-.*what was stored after/s);
  expect((await json(["search", "heron"])).hits).toHaveLength(1);
  expect(await json(["repair"])).toEqual({ repaired: false });

  expect((await run(["purge", "1", "--yes"])).stdout).toMatch(/deleted the automatic backups.*new backup/);
  expect(automaticBackups(paths)).toEqual([]);
}, 90_000);

test("a file that was cut to nothing is reported, also under a running runtime, and is not made anew", async () => {
  const cli = await savedHome();
  const runtime = await ensureRuntime(cli.env);
  truncateSync(cli.paths.database);
  const body = { scope_id: "app", sources: [{ source_id: "a", content: "b" }] };
  await expect(runtime.call("POST", "/api/sources", { body })).rejects.toThrow(/is empty.*cortex repair/);
  expect((await cli.run(["save", "A", "B"])).stderr).toMatch(/is empty.*cortex repair/);
  expect(await databaseFinding(cli)).toMatchObject({ status: "fail", message: expect.stringContaining("no backup") });
  expect(readFileSync(cli.paths.database)).toHaveLength(0);
});

test("backups are bounded, and a damaged database pushes none out", async () => {
  const { paths, run } = await savedHome();
  for (const writes of [1, 2, 3]) takeBackup(paths, writes, 2);
  writeFileSync(paths.database, readFileSync(paths.database).fill(0, 4096, 8192));
  expect(() => takeBackup(paths, 4, 2)).toThrow("cortex repair");
  expect(await run(["export"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/^cortex: .*cortex repair/) });
  expect(automaticBackups(paths).map(({ writes }) => writes)).toEqual([3, 2]);
  expect(readdirSync(join(paths.dataDir, "backups"))).toHaveLength(2);

  const last = { path: "", time: new Date(0), writes: 100 };
  const due = [isBackupDue(undefined, 0), isBackupDue(last, 100, 9 * DAY_MS), isBackupDue(last, 150, DAY_MS / 2)];
  expect(due).toEqual([false, false, false]);
  expect([isBackupDue(undefined, 1), isBackupDue(last, 101, DAY_MS), isBackupDue(last, 201, 1)]).toEqual([
    true,
    true,
    true,
  ]);
});

test("each session is told once that the disk is full", async () => {
  const { env, home } = await savedHome();
  const runtime = await ensureRuntime(env);
  const prompt = (session_id, text) =>
    runtime.call("POST", "/api/hooks/claude-code", {
      body: { hook_event_name: "UserPromptSubmit", session_id, cwd: home, prompt: text },
    });
  const isWarned = async (session, text) => JSON.stringify(await prompt(session, text)).includes("the disk is full");
  expect(await isWarned("a", "one")).toBe(false);
  // Past this limit on a file's size, a write fails as it does on a full disk.
  execFileSync("prlimit", ["--pid", runtime.record.pid, "--fsize=1000:"]);
  expect([await isWarned("a", "two"), await isWarned("a", "three"), await isWarned("b", "four")]).toEqual([
    true,
    false,
    true,
  ]);
  execFileSync("prlimit", ["--pid", runtime.record.pid, "--fsize=unlimited:"]);
});

test.each(["today's", "0.1.0's"])(
  "%s database is read in a read-only home, and a save says why it fails",
  async (format) => {
    const { paths, env, home, json } = tempCli();
    if (format === "0.1.0's") copyFileSync(join(FIXTURES, "0.1.0/cortex.db"), paths.database);
    else await json(["save", "Region", "We deploy to Frankfurt", "--scope", APP]);
    chmodSync(paths.database, 0o400);
    chmodSync(paths.dataDir, 0o500);
    onTestFinished(() => chmodSync(paths.dataDir, 0o700));
    // Root heeds a file's mode only without this capability.
    const asOwner = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
    const run = (...args) =>
      new Promise<string>((resolve) => {
        const [program, ...rest] = [...asOwner, process.execPath, ENTRY, ...args, "--scope", APP];
        execFile(program, rest, { env, cwd: home }, (error, stdout, stderr) =>
          resolve(error ? `failed: ${stderr}` : stdout),
        );
      });
    for (const args of [["search", "Frankfurt"], ["list"], ["context", "Do we deploy to Frankfurt?"], ["export"]]) {
      expect(await run(...args), args[0]).toMatch(args[0] === "list" ? /^#\d/m : /deploy to Frankfurt/);
    }
    expect(await run("save", "A", "B")).toMatch(/^failed: .*read-only/);
  },
);

test("a network file system is told from a local one, in Linux's list of mounts and in that of macOS", () => {
  const linux =
    "/dev/sda1 / ext4 rw 0 0\nnas:/h /home/my\\040files nfs4 rw 0 0\ntmpfs /home/my\\040files/tmp tmpfs rw 0 0";
  const mac = "/dev/disk3s1 on / (apfs, local)\n//me@nas/home on /Volumes/My Home (smbfs, nodev)";
  const folders = ["/home/my files/.local", "/home/my files/tmp/x", "/home/my files2"];
  expect(folders.map((folder) => networkFileSystem(folder, linux))).toEqual(["nfs4", undefined, undefined]);
  expect(["/Volumes/My Home/c", "/Users/me"].map((folder) => networkFileSystem(folder, mac))).toEqual([
    "smbfs",
    undefined,
  ]);
});
