import { LRUCache } from "lru-cache";
import { isAlive } from "../system/processes.js";

/** A session that names no process counts as closed after this much silence. */
const SILENT_SESSION_MS = 2 * 60 * 60 * 1000;
const MAX_SESSIONS = 10_000;

/** Knows whether anyone still needs the runtime. A host that is killed sends no `SessionEnd`, so its pid is checked. */
export class Presence {
  private readonly sessions = new LRUCache<string, { pid?: number; seen: number }>({ max: MAX_SESSIONS });
  private lastRequest: number;

  constructor(private readonly now: () => number = Date.now) {
    this.lastRequest = now();
  }

  request(): void {
    this.lastRequest = this.now();
  }

  open(session: string, pid?: number): void {
    this.sessions.set(session, { pid: pid ?? this.sessions.get(session)?.pid, seen: this.now() });
  }

  close(session: string): void {
    this.sessions.delete(session);
  }

  /** For how long nothing has needed the runtime: 0 while a session is open. */
  idleMs(): number {
    for (const [session, { pid, seen }] of [...this.sessions]) {
      if (pid === undefined ? this.now() - seen > SILENT_SESSION_MS : !isAlive(pid)) this.sessions.delete(session);
    }
    return this.sessions.size > 0 ? 0 : this.now() - this.lastRequest;
  }
}
