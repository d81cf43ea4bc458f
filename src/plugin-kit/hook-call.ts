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

const TICKS = 12;

/**
 * Gives up on `work` with a `Hang` after `patienceMs` of silence. Meanwhile `isAlive` is asked, and a yes ends the silence.
 * Time is counted in ticks, not read from the clock: a host can block its own thread for seconds, as OpenCode does at its
 * first prompt, and could not have heard an answer then.
 */
export async function patiently<T>(
  patienceMs: number,
  work: (signal: AbortSignal) => Promise<T>,
  isAlive?: (signal: AbortSignal) => Promise<unknown>,
): Promise<T> {
  const over = new AbortController();
  const { signal } = over;
  const givenUp = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  let silent = 0;
  const clock = setInterval(async () => {
    if (++silent === TICKS) over.abort(new Hang("timeout", NO_ANSWER));
    else if (silent % (TICKS / 4) === 0 && (await isAlive?.(signal))) silent = 0;
  }, patienceMs / TICKS);
  try {
    return await Promise.race([givenUp, work(signal)]);
  } finally {
    clearInterval(clock);
    over.abort();
  }
}

/** A user's own hook command may take minutes, so an event has no fixed time limit. The runtime must keep answering handshakes. */
export const whileAlive = <T>(
  paths: Paths,
  patienceMs: number,
  work: (signal: AbortSignal) => Promise<T>,
  cancel?: AbortSignal,
): Promise<T> =>
  patiently(
    patienceMs,
    (signal) => work(cancel ? AbortSignal.any([signal, cancel]) : signal),
    (signal) => connect(paths, signal),
  );
