import { execFile, execFileSync } from "node:child_process";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { tempDir, writeFiles } from "../../test/support/home.js";

const idOf = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
/** Root's rights would hide a file that only root can read or run. */
const identity = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;

/** Someone who is not root, with an empty home and environment, and the Node in the folder `nodeBin`. */
export function newUser(nodeBin: string) {
  const home = tempDir();
  chmodSync(home, 0o755);
  mkdirSync(join(home, "tmp"));
  writeFiles(home, { ".config/cortex/config.jsonc": { http: { port: 0 } } });
  const env = { HOME: home, TMPDIR: join(home, "tmp"), PATH: `${home}/.local/bin:${nodeBin}:/usr/bin:/bin` };

  /** Hands over what the test has put in the home. */
  const own = (): void => {
    if (identity) execFileSync("chown", ["-R", `${identity.uid}:${identity.gid}`, home]);
  };
  own();

  /** The command's output. Rejects, with what it printed, when it fails. */
  async function run(command: string, args: string[], { cwd = home, input = "", extra = {} } = {}): Promise<string> {
    const running = promisify(execFile)(command, args, { cwd, env: { ...env, ...extra }, ...identity });
    running.child.stdin?.on("error", () => undefined).end(input);
    const { stdout } = await running.catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout.trim();
  }
  return { home, own, run };
}

export type User = ReturnType<typeof newUser>;
