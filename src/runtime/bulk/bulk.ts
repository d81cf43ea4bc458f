// SQLite blocks the thread that calls it, and the runtime's one thread answers every session. So merge, purge, import
// and export run in a child, which opens the database as a command would.

import { type ChildProcess, fork } from "node:child_process";
import type { Ledger } from "../../memory/ledger.js";
import { isUser } from "../../memory/user-scope.js";
import type { Environment } from "../../system/environment.js";
import { CortexError } from "../../system/errors.js";
import { nodeProgram } from "../../system/node-program.js";
import { NO_WINDOW } from "../../system/windows.js";
import type { ArgumentsOf, JobName, ResultOf } from "./jobs.js";

export interface BulkRequest {
  id: number;
  name: JobName;
  args: unknown[];
  /** The caller reaches the user's own scope. */
  forUser: boolean;
}

export interface BulkReply {
  id: number;
  result?: unknown;
  /** A clone of an error would lose these fields. */
  refusal?: Pick<CortexError, "code" | "message" | "details">;
  failure?: Error;
}

/** A script that purges row after row keeps one child. */
const LINGER_MS = 2000;

export class BulkProcess {
  private child: ChildProcess | undefined;
  private linger: NodeJS.Timeout | undefined;
  private nextId = 0;
  private readonly waiting = new Map<number, (reply: BulkReply) => void>();

  /** `settle` stores what the hooks still hold in memory, which the child could not see. */
  constructor(
    private readonly env: Environment,
    private readonly settle: () => Promise<void>,
  ) {}

  async run(name: JobName, args: unknown[], forUser = false): Promise<unknown> {
    await this.settle();
    clearTimeout(this.linger);
    this.child ??= this.start();
    const request: BulkRequest = { id: this.nextId++, name, args, forUser };
    // A send fails only when the process is gone, which its own event reports.
    this.child.send(request, () => undefined);
    const { result, refusal, failure } = await new Promise<BulkReply>((answer) => this.waiting.set(request.id, answer));
    this.waiting.delete(request.id);
    if (this.waiting.size === 0) {
      clearTimeout(this.linger);
      this.linger = setTimeout(() => this.release(), LINGER_MS).unref();
    }
    if (refusal) throw new CortexError(refusal.code, refusal.message, refusal.details);
    if (failure) throw failure;
    return result;
  }

  /** The child finishes what it has begun, and ends. */
  release(): void {
    if (this.child?.connected) this.child.disconnect();
    this.child?.unref();
    this.child = undefined;
  }

  private start(): ChildProcess {
    const child = fork(new URL("./bulk-process.js", import.meta.url), {
      execPath: nodeProgram(),
      env: this.env,
      execArgv: [],
      serialization: "advanced",
      ...NO_WINDOW,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const fail = (cause: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      const message = `the process that did this work ended (${cause}); send the request again`;
      for (const [id, answer] of this.waiting) answer({ id, refusal: { code: "unavailable", message, details: {} } });
    };
    child.on("message", (reply: BulkReply) => this.waiting.get(reply.id)?.(reply));
    child.on("error", (error) => fail(error.message));
    child.on("exit", (code, signal) => fail(signal ?? `status ${code}`));
    return child;
  }
}

/** Runs a job in the runtime's child, or here where there is none, as on the team server, whose queries do not block. */
export async function runBulk<Name extends JobName>(
  { ledger, bulk }: { ledger: Ledger; bulk?: BulkProcess },
  name: Name,
  ...args: ArgumentsOf<Name>
): Promise<ResultOf<Name>> {
  const result = bulk ? bulk.run(name, args, isUser(ledger)) : (await import("./jobs.js")).runJob(ledger, name, args);
  return result as Promise<ResultOf<Name>>;
}
