// Carries a Claude Code or Codex event to the runtime from another process. The hook scripts do the same in sh.
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type RuntimeConnection } from "../client/connect.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";
import { CortexError, messageOf } from "../system/errors.js";
import { readUserFile } from "../system/files.js";
import { fileLog } from "../system/log.js";

export interface Sender {
  host: string;
  /** The host's process. */
  pid: number;
  env: Environment;
}

const HEARTBEAT_MS = 1500;

/** Lists the host processes whose user knows of the present outage. */
const outageFile = (paths: Paths): string => join(paths.stateDir, "outage");

/** A user's own hook command may take minutes, so the answer is awaited for as long as the runtime shows life. */
export async function forwardHook(
  runtime: RuntimeConnection,
  { host, pid, env }: Sender,
  body: unknown,
): Promise<object> {
  const paths = resolvePaths(env);
  const scope = env.CORTEX_SCOPE_ID;
  const headers = {
    "x-cortex-pid": String(pid),
    ...(scope !== undefined && { "x-cortex-scope": encodeURIComponent(scope || " ") }),
  };
  let answered = false;
  const watch = async (): Promise<never> => {
    do await sleep(HEARTBEAT_MS, undefined, { ref: false });
    while (!answered && (await connect(paths, HEARTBEAT_MS)));
    throw new CortexError("timeout", "its runtime did not answer in time");
  };
  try {
    const reply = await Promise.race([
      runtime.call<object>("POST", `/api/hooks/${host}`, { body, headers, timeoutMs: 590_000 }),
      watch(),
    ]);
    rmSync(outageFile(paths), { force: true });
    return reply;
  } finally {
    answered = true;
  }
}

/** Logs a failure and returns what to tell the user, once for each host process and outage. */
export function reportOutage(
  { host, pid, env }: Sender,
  error: unknown,
  consequence = "memory and guards are off",
): string | undefined {
  const paths = resolvePaths(env);
  try {
    if (readUserFile(outageFile(paths))?.split("\n").includes(String(pid))) return undefined;
    mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
    appendFileSync(outageFile(paths), `${pid}\n`);
  } catch {
    // Without the list, the user hears it again.
  }
  fileLog(paths.log).failure(`${host} plugin`, error);
  return `Cortex: ${consequence}, because ${messageOf(error)}. Run "cortex doctor".`;
}
