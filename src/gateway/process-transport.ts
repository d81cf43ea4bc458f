import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { codeOf, messageOf } from "../system/errors.js";
import { type ProcessTree, spawnTree } from "../system/process-tree.js";
import { IS_WINDOWS } from "../system/windows.js";
import type { LocalServer } from "./definition.js";
import { stdioMessages } from "./stdio-messages.js";

const STDERR_TAIL_CHARS = 2000;
const GRACE_MS = 500;

/**
 * A script that waits on a pipe from this process. If we die, even by SIGKILL, the pipe closes and it kills the server.
 * On Windows the system does that.
 */
const WATCHDOG = 'read _; kill -TERM "-$1" && sleep 1 && kill -KILL "-$1"';

/** Gives up after `ms`, without an error. */
async function pollUntil(ms: number, done: () => boolean): Promise<void> {
  for (const deadline = Date.now() + ms; !done() && Date.now() < deadline; ) await sleep(5);
}

/**
 * Stdio to a server in a process group of its own. The SDK's transport ends only the process that it started,
 * which for `npx` or a shell script is not the server, and it adds variables from this process's environment.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How it ended, when it did so by itself. */
  fate?: string;
  private child?: ChildProcessWithoutNullStreams;
  private tree?: ProcessTree;
  private watchdog?: ChildProcess;
  private closing?: Promise<void>;
  private tail = "";

  constructor(private readonly server: LocalServer) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** The end of the server's stderr. The SDK takes a transport that has `stderr` and `pid` for stdio, so keep both. */
  get stderr(): string {
    return this.tail.trim();
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.server;
    this.tree = spawnTree(command, args, cwd, env);
    const { child } = this.tree;
    if (child.pid === undefined) {
      const [error] = await once(child, "error");
      throw new Error(`cannot run "${command}" in ${cwd}: ${error.code}`);
    }
    this.child = child;
    if (!IS_WINDOWS)
      this.watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "cortex-watchdog", String(child.pid)], {
        env: { PATH: process.env.PATH },
        stdio: ["pipe", "ignore", "ignore"],
        detached: true,
      });
    for (const source of [this.watchdog, child, child.stdin]) source?.on("error", (error) => this.onerror?.(error));
    // On Windows a missing program shows only now, since cmd.exe is started to look for it.
    child.once("error", (error) => {
      if (codeOf(error) !== "ENOENT") return;
      this.fate = `could not start: there is no program "${command}"`;
      void this.close();
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.tail = (this.tail + text).slice(-STDERR_TAIL_CHARS);
    });
    child.once("exit", (code, signal) => {
      if (!this.closing) this.fate = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      void this.close();
    });
    this.read(child).catch((error) => {
      if (!this.closing) this.fate = `was ended: ${messageOf(error)}`;
      void this.close();
    });
  }

  private async read({ stdout }: ChildProcessWithoutNullStreams): Promise<void> {
    for await (const message of stdioMessages(stdout)) {
      try {
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
      // The SDK handles a notification one tick late, and drops a progress report if the call's result has arrived
      // by then. So let it catch up before the next message.
      if (!("id" in message)) await new Promise(setImmediate);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    // A failed write is not reported here: the exit that caused it fails the request, with stderr.
    this.child?.stdin.write(serializeMessage(message));
  }

  /** Resolves once the whole group is gone or has been sent SIGKILL. */
  close(): Promise<void> {
    this.closing ??= this.endGroup().then(() => this.onclose?.());
    return this.closing;
  }

  private async endGroup(): Promise<void> {
    const { child, tree, watchdog } = this;
    if (!child || !tree) return;
    const exited = (process?: ChildProcess): boolean =>
      !process || process.exitCode !== null || process.signalCode !== null;
    child.stdin.end();
    await pollUntil(GRACE_MS, () => exited(child));
    if (tree.signal("SIGTERM")) await pollUntil(2 * GRACE_MS, () => !tree.signal(0));
    tree.signal("SIGKILL");
    watchdog?.kill("SIGKILL");
    await pollUntil(GRACE_MS, () => exited(watchdog) && child.stdout.closed && child.stderr.closed);
    for (const stream of child.stdio) stream?.destroy();
  }
}
