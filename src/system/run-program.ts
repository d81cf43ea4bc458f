import type { Readable } from "node:stream";
import type { Environment } from "./environment.js";
import { type ProcessTree, spawnTree } from "./process-tree.js";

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

const running = new Set<ProcessTree>();

// The time-outs end with this process, so programs that are still running would never be killed.
process.once("exit", () => {
  for (const tree of running) tree.signal("SIGKILL");
});

function collect(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    if (bytes < MAX_OUTPUT_BYTES) chunks.push(chunk);
    bytes += chunk.length;
  });
  return () => Buffer.concat(chunks).toString();
}

/** Runs a program as a tree of processes, which a timeout or an abort kills whole. Keeps 1 MiB of each output. */
export function runProgram(
  [program = "", ...args]: readonly string[],
  { cwd, env, timeoutMs, input, signal }: ProgramOptions,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const tree = spawnTree(program, args, cwd, env);
    const { child } = tree;
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    const finish = (end: Pick<ProgramResult, "code" | "failure">): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      running.delete(tree);
      tree.release();
      resolve({ ...end, stdout: stdout(), stderr: stderr() });
    };
    const kill = (failure: string): void => {
      tree.signal("SIGKILL");
      finish({ failure });
    };
    const cancel = (): void => kill("was cancelled");
    let timer = setTimeout(kill, timeoutMs, `timed out after ${timeoutMs / 1000} s`);
    signal?.addEventListener("abort", cancel);
    running.add(tree);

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
