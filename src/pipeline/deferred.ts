import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../system/log.js";

/** Long enough for the reply to have left. The database blocks the process while it writes. */
const DELAY_MS = 10;

/** Work of one session that the host need not wait for. */
export interface Deferred {
  /** Runs `work` after the host has its reply, and after the session's earlier work. A failure is logged as `what`. */
  add(what: string, work: () => Promise<unknown>): void;
  /** Resolves when the session's work so far is done. It never rejects. */
  done(): Promise<void>;
}

/** One queue for each session, so that none waits for another's work. */
export class DeferredWork {
  private readonly tails = new Map<string, Promise<void>>();

  constructor(private readonly log: Log) {}

  of(sessionId: string): Deferred {
    return {
      add: (what, work) => {
        const tail: Promise<void> = Promise.all([this.tails.get(sessionId), sleep(DELAY_MS)])
          .then(work)
          .catch((error) => this.log.failure(what, error))
          .then(() => {
            if (this.tails.get(sessionId) === tail) this.tails.delete(sessionId);
          });
        this.tails.set(sessionId, tail);
      },
      done: async () => this.tails.get(sessionId),
    };
  }

  async flush(): Promise<void> {
    await Promise.all(this.tails.values());
  }
}
