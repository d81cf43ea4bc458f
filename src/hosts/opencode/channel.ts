// Only code inside OpenCode can drive its sessions, and `opencode run` listens on no port. So the plugin keeps one
// request open for jobs, does them, and posts each result back.
import { randomUUID } from "node:crypto";
import type { Request, Sessions } from "./extension.js";
import type { Job } from "./protocol.js";

/** An empty answer now and then keeps the open request within every HTTP client's time limit. */
const POLL_MS = 25_000;
/** A plugin asks again at once, so this long without a request means that its OpenCode has gone. */
const GONE_MS = 15_000;

const open = new Map<string, Channel>();

export class Channel {
  private readonly queue: Job[] = [];
  private readonly waiting = new Map<string, { resolve(result: never): void; reject(error: Error): void }>();
  private wake?: () => void;
  private expiry?: NodeJS.Timeout;
  private closed = false;

  readonly sessions: Sessions = {
    create: (session) => this.request({ op: "create", ...session }),
    prompt: (prompt) => this.request({ op: "prompt", ...prompt }),
    abort: (session) => this.request({ op: "abort", session }),
    wake: (session) => this.request({ op: "wake", session }),
    read: (session) => this.request({ op: "read", session }),
  };

  private constructor(private readonly id: string) {
    this.expireSoon();
  }

  /** The line to the plugin that chose this id. */
  static of(id: string): Channel {
    const channel = open.get(id) ?? new Channel(id);
    open.set(id, channel);
    return channel;
  }

  request<T>(request: Request): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.closed) return reject(new Error("OpenCode has exited"));
      const id = randomUUID();
      this.waiting.set(id, { resolve, reject });
      this.queue.push({ ...request, id });
      this.wake?.();
    });
  }

  /** Waits for jobs. `signal` aborts when the plugin's connection is lost. */
  async take(signal: AbortSignal): Promise<Job[]> {
    clearTimeout(this.expiry);
    if (this.queue.length === 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((wake) => {
        this.wake = wake;
        timer = setTimeout(wake, POLL_MS).unref();
        signal.addEventListener("abort", () => wake());
      });
      clearTimeout(timer);
    }
    this.expireSoon();
    return signal.aborted ? [] : this.queue.splice(0);
  }

  finish(id: string, result: unknown, error?: string): void {
    const caller = this.waiting.get(id);
    this.waiting.delete(id);
    if (error === undefined) caller?.resolve(result as never);
    else caller?.reject(new Error(error));
  }

  private expireSoon(): void {
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => {
      this.closed = true;
      open.delete(this.id);
      for (const id of [...this.waiting.keys()]) this.finish(id, undefined, "OpenCode has exited");
    }, GONE_MS).unref();
  }
}
