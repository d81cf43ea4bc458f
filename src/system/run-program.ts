import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import type { Environment } from "./environment.js";
import { signalGroup } from "./processes.js";

export interface ProgramOptions {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  input?: string;
  signal?: AbortSignal;
}

export interface ProgramResult {
  /** `undefined` when it did not end by itself, and `failure` then says why. */
  code?: number;
  failure?: string;
  stdout: string;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 1024 * 1024;
/** How long to wait for output after the program's exit. A process that it left running may never close the pipes. */
const AFTER_EXIT_MS = 200;

const groups = new Set<number>();

const killGroup = (leader: number): void => void signalGroup(leader, "SIGKILL");

// The time-outs end with this process, so programs that are still running would never be killed.
process.once("exit", () => groups.forEach(killGroup));

function collect(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    if (bytes < MAX_OUTPUT_BYTES) chunks.push(chunk);
    bytes += chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}

/** Runs a program in a process group of its own, which a timeout or an abort kills whole. Keeps 1 MiB of each output. */
export function runProgram(
  [program = "", ...args]: readonly string[],
  { cwd, env, timeoutMs, input, signal }: ProgramOptions,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd, env, detached: true });
    const { pid } = child;
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    const finish = (end: Pick<ProgramResult, "code" | "failure">): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      if (pid) groups.delete(pid);
      resolve({ ...end, stdout: stdout(), stderr: stderr() });
    };
    const kill = (failure: string): void => {
      if (pid) killGroup(pid);
      finish({ failure });
    };
    const cancel = (): void => kill("was cancelled");
    let timer = setTimeout(kill, timeoutMs, `timed out after ${timeoutMs / 1000} s`);
    signal?.addEventListener("abort", cancel);
    if (pid) groups.add(pid);

    child.on("error", (error) => finish({ failure: `could not start: ${error.message}` }));
    child.on("exit", (code, by) => {
      const done = (): void => finish(code === null ? { failure: `was ended by ${by}` } : { code });
      clearTimeout(timer);
      timer = setTimeout(() => setImmediate(done), AFTER_EXIT_MS);
      child.on("close", done);
    });
    // A program need not read its input.
    child.stdin.on("error", () => {}).end(input);
  });
}
