// What every sender of a host's events needs: saying who sends, and knowing how long to wait.

import type { Paths } from "../config/paths.js";
import { encodeRun, RUN_HEADER } from "../config/run.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { connect } from "./connect.js";

/** The runtime is shared, so each event names its host's process and that host's own scope and settings. */
export function senderHeaders(env: Environment, pid: number): Record<string, string> {
  const scope = env.CORTEX_SCOPE_ID;
  // A blank scope is an error to report, and an empty header would pass for no scope.
  const scoped = scope !== undefined && { "x-cortex-scope": encodeURIComponent(scope || " ") };
  return { "x-cortex-pid": String(pid), [RUN_HEADER]: encodeRun(env), ...scoped };
}

export const NO_ANSWER = "its runtime did not answer in time";
/** What the model is told of a tool call that is refused because the runtime is out of reach. */
export const UNCHECKED = `Cortex's guards could not check this call, and guards.on_failure is "block". Tell the user to run "cortex doctor".`;

/** The runtime holds its port and has stopped answering. Starting it would not help. */
export class Hang extends CortexError {}

/**
 * A user's own hook command may take minutes, so an event has no fixed time limit. Instead the runtime must keep
 * answering handshakes meanwhile: after `patienceMs` without one, `work` is aborted with a `Hang`.
 */
export async function whileAlive<T>(
  paths: Paths,
  patienceMs: number,
  work: (signal: AbortSignal) => Promise<T>,
  cancel?: AbortSignal,
): Promise<T> {
  const over = new AbortController();
  const watchdog = setTimeout(() => over.abort(new Hang("timeout", NO_ANSWER)), patienceMs);
  const heartbeat = setInterval(async () => {
    if ((await connect(paths, over.signal)) && !over.signal.aborted) watchdog.refresh();
  }, patienceMs / 4);
  try {
    return await work(cancel ? AbortSignal.any([over.signal, cancel]) : over.signal);
  } finally {
    clearTimeout(watchdog);
    clearInterval(heartbeat);
    over.abort();
  }
}
