// Starting and stopping the one runtime of a home, from outside it.

import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY, VERSION } from "../config/package.js";
import { type Paths, resolvePaths } from "../config/paths.js";
import { connect, type RunningRuntime } from "../plugin-kit/connect.js";
import { sharedEnvironment } from "../plugin-kit/launcher.js";
import { type RuntimeRecord, readRuntimeRecord } from "../plugin-kit/record.js";
import { tryProcessLock } from "../sqlite/process-lock.js";
import type { Environment } from "../system/environment.js";
import { attempt, CortexError, codeOf } from "../system/errors.js";
import { freeBytes, writePrivateFile } from "../system/files.js";
import { failuresSince, fileLog } from "../system/log.js";
import { nodeProgram } from "../system/node-program.js";
import { IS_WINDOWS, restrictToOwner } from "../system/windows.js";

const START_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 5000;
/** A runtime that answers no handshake for this long is hung. */
const HUNG_MS = 10_000;
const POLL_MS = 15;
const LAST_BYTES = 64 * 1024;

/** Where the local runtime takes a request to end. */
export const STOP_PATH = "/stop";

/** The log area in which an auto-started runtime leaves the reason why it could not start. */
export const START_AREA = "runtime start";

/** Held for the whole life of a runtime. */
export function tryRuntimeLock(paths: Paths): (() => void) | undefined {
  mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
  return tryProcessLock(`${paths.runtimeFile}.lock`);
}

export function writeRuntimeRecord(paths: Paths, record: RuntimeRecord): void {
  const lines = Object.entries(record).map(([name, value]) => `${name}=${value}\n`);
  writePrivateFile(paths.runtimeFile, lines.join(""));
  restrictToOwner(paths.stateDir);
}

/** Whether a runtime process exists, answering or not. */
export function isRuntimeAlive(paths: Paths): boolean {
  const release = tryRuntimeLock(paths);
  release?.();
  return !release;
}

/** Ends the runtime, even a hung one, and returns its pid; `undefined` when none was running. */
export async function stopRuntime(paths: Paths): Promise<number | undefined> {
  let pid: number | undefined;
  const giveUp = Date.now() + STOP_TIMEOUT_MS;
  // While the lock is held, the record is its holder's: a runtime removes a stale one as soon as it has the lock.
  while (isRuntimeAlive(paths)) {
    const current = Number(readRuntimeRecord(paths)?.pid) || undefined;
    if (pid !== undefined && current !== undefined && current !== pid) break;
    const overdue = Date.now() > giveUp;
    if (current !== undefined && overdue) signal(current, "SIGKILL");
    else if (current !== undefined && pid === undefined) await askToStop(paths, current);
    else if (overdue)
      throw new CortexError("unavailable", "a runtime holds this home but has not said where it listens");
    pid ??= current;
    await sleep(POLL_MS);
  }
  return pid;
}

/** Windows has no signal that a process can answer: it would end with its writes undone and its record left behind. */
async function askToStop(paths: Paths, pid: number): Promise<void> {
  if (!IS_WINDOWS) return signal(pid, "SIGTERM");
  const runtime = await connect(paths, STOP_TIMEOUT_MS);
  await runtime?.call("POST", STOP_PATH, { signal: AbortSignal.timeout(STOP_TIMEOUT_MS) }).catch(() => undefined);
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== "ESRCH") throw error;
  }
}

/** Waits for a silent runtime to answer or to end, and kills it if it does neither. Says whether it was killed. */
export async function killIfHung(paths: Paths): Promise<boolean> {
  // Without a record it is still starting, which may be a long migration.
  const record = readRuntimeRecord(paths);
  const deadline = performance.now() + HUNG_MS;
  const isThere = (): boolean => isRuntimeAlive(paths) && readRuntimeRecord(paths)?.proof === record?.proof;
  while (record && isThere()) {
    const left = Math.ceil(deadline - performance.now());
    if (left <= 0) {
      signal(Number(record.pid), "SIGKILL");
      fileLog(paths.log).failure("runtime", `pid ${record.pid} gave no answer for ${HUNG_MS / 1000} s, and was killed`);
      return true;
    }
    if (await connect(paths, left)) break;
    await sleep(POLL_MS);
  }
  return false;
}

/**
 * Returns the running runtime, after starting one or replacing a hung one if need be. Any number of callers may race.
 * Every automatic start ends here: plugins and clients come through `cortex ensure`, the hook scripts through `cold-hook`.
 */
export async function ensureRuntime(env: Environment): Promise<RunningRuntime> {
  const paths = resolvePaths(env);
  let running = await connect(paths);
  if (!running && !(await killIfHung(paths))) running = await connect(paths);
  if (running && (running.record.version === VERSION || running.record.mode !== "auto")) return running;
  if (running) await stopRuntime(paths);

  const started = new Date();
  const child = spawn(nodeProgram(), [ENTRY, "serve", "--auto"], {
    env: { ...sharedEnvironment(env), ...(env.CORTEX_HOME && { CORTEX_HOME: paths.dataDir }) },
    cwd: "/",
    detached: true,
    windowsHide: true,
    stdio: "ignore",
  });
  // A Node that cannot be started shows below, in the exit code.
  child.on("error", () => undefined).unref();
  while (Date.now() - started.getTime() < START_TIMEOUT_MS) {
    const ended = child.exitCode !== null || child.signalCode !== null;
    const runtime = await connect(paths, 2000);
    if (runtime) return runtime;
    if (ended) break;
    await sleep(POLL_MS);
  }
  const reason = failuresSince(paths.log, started).findLast((entry) => entry.area === START_AREA)?.message;
  // On a full disk the runtime could not log its reason either.
  const isFull = reason === undefined && attempt(() => freeBytes(paths.stateDir) < LAST_BYTES);
  if (isFull) throw new CortexError("disk_full", `the disk of ${paths.stateDir} is full`);
  throw new CortexError("unavailable", reason ?? 'the runtime did not start; run "cortex serve" to see why');
}
