// Starting a program so that it can be ended with all that it starts: a process group, or on Windows a job object.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import spawn from "cross-spawn";
import type { Environment } from "./environment.js";
import { attempt } from "./errors.js";
import { IS_WINDOWS, Job } from "./windows.js";

export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** Returns false when no process is left. Windows has no signals, so there any of them ends the tree at once. */
  signal(name: NodeJS.Signals | 0): boolean;
  /** Call when what is left may run on. */
  release(): void;
}

/** Windows ignores the case of a variable's name, so a later `Path` has to replace an earlier `PATH`. */
const inUpperCase = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));

/** On Windows the program may be a batch file, such as `npx`, and it gets no console window. */
export function spawnTree(
  program: string,
  args: readonly string[],
  cwd: string | undefined,
  env: Environment,
): ProcessTree {
  const job = IS_WINDOWS ? new Job() : undefined;
  // A detached child has no console on Windows, so each program that it starts would open one.
  const options = job ? { env: inUpperCase(env), windowsHide: true } : { env, detached: true };
  const child = spawn(program, args, { cwd, ...options }) as ChildProcessWithoutNullStreams;
  const { pid } = child;
  if (pid === undefined) job?.end();
  else job?.add(pid);
  return {
    child,
    signal(name) {
      job?.end();
      return !job && pid !== undefined && (attempt(() => process.kill(-pid, name)) ?? false);
    },
    release: () => job?.release(),
  };
}

/** On Windows, Git's: the `bash` on the PATH there starts another system, through WSL. */
export function bashOf(env: Environment): string {
  if (!IS_WINDOWS) return "bash";
  const withGit = (inUpperCase(env).PATH ?? "").split(delimiter).filter((bin) => existsSync(join(bin, "git.exe")));
  const beside = withGit.flatMap((bin) => ["..", "../.."].map((top) => join(bin, top, "bin", "bash.exe")));
  return beside.find((file) => existsSync(file)) ?? "bash";
}
