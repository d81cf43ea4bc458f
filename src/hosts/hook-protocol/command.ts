// The one place that decides what a host runs for an event: a POSIX script, or on Windows Node through a batch file.
import { basename, dirname, win32 } from "node:path";
import type { SetupContext } from "../setup/context.js";

export type HookScript =
  | "session-start"
  | "post-compaction"
  | "user-prompt-submit"
  | "pre-tool-use"
  | "post-tool-use"
  | "subagent-stop"
  | "session-stop";

export interface HookCommand {
  /** For `sh -c`. On Windows for PowerShell or cmd, since a host takes whichever its session has. */
  command: string;
  /** On Windows, the same as a program and its arguments, for a host that can start one without a shell. */
  argv?: string[];
  /** In seconds. */
  timeout: number;
  /** The part of the command's JSON by which setup finds it again in a list of the user's: a `Setting`'s `item`. */
  item: string;
}

/** Always in quotes, as earlier setups wrote it: a host may tie its trust in a hook to the command's exact text. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export const WINDOWS_LAUNCHER = "cortex.cmd";
/** PowerShell and Node take seconds to start on a cold machine with a virus scanner. */
const WINDOWS_MIN_SECONDS = 15;
/** Hosts hold their own exit for a session's last hook, and some allow it no longer than this. */
const WINDOWS_END_SECONDS = 3;

/** Runs the batch file in `scripts` with `args`. `call` keeps cmd from stripping the quotes around a path. */
const launcherArgv = (scripts: string, ...args: string[]): string[] => [
  ...["cmd.exe", "/d", "/c", "call"],
  win32.join(scripts, WINDOWS_LAUNCHER),
  ...args,
];

/**
 * `scripts` is the absolute path of the folder that `withHookScripts` fills, `<folder>/scripts` below the host's.
 * With `"end"`, `session-stop` reports a turn that was cut short or a session that ends, and starts nothing.
 */
export function hookCommand(
  { platform }: Pick<SetupContext, "platform">,
  scripts: string,
  name: HookScript,
  timeout: number,
  end?: "end",
): HookCommand {
  const args = end ? [name, end] : [name];
  if (platform !== "win32") {
    const command = `exec ${shellWord(`${scripts}/${name}.sh`)}${end ? " end" : ""}`;
    return { command, timeout, item: `/${basename(dirname(scripts))}/scripts/${name}.sh` };
  }
  const file = win32.join(scripts, WINDOWS_LAUNCHER);
  // To PowerShell a quoted path at the start is only a string, and cmd has no `&` to call it with. No quoting of
  // these characters suits both, so a path with one of them is written for PowerShell, which hosts prefer.
  const command = /[$`%&^]/.test(file)
    ? `& '${file.replace(/['\u2018-\u201b]/g, "$&$&")}' ${args.join(" ")}`
    : `cmd.exe /d /c call "${file}" ${args.join(" ")}`;
  return {
    command,
    argv: launcherArgv(scripts, ...args),
    timeout: Math.max(timeout, end ? WINDOWS_END_SECONDS : WINDOWS_MIN_SECONDS),
    item: JSON.stringify(command.slice(command.lastIndexOf(WINDOWS_LAUNCHER))).slice(1, -1),
  };
}

/** How a host starts `cortex mcp`. `scripts` is as for `hookCommand`. */
export function serverCommand(context: SetupContext, scripts: string): { command: string; args: string[] } {
  const [command = "", ...args] =
    context.platform === "win32" ? launcherArgv(scripts, "mcp") : ["/bin/sh", `${scripts}/serve`, "mcp"];
  return { command, args };
}
