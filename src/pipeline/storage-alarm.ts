import { LRUCache } from "lru-cache";
import { CortexError, codeOf } from "../system/errors.js";
import type { Log } from "../system/log.js";
import { DAY_MS } from "../system/time.js";
import { type Effect, notice } from "./effects.js";

const MAX_SESSIONS = 1000;
/** A fault that has not recurred for this long is not told to further sessions, since it may be over. */
const CURRENT_MS = 60_000;

function faultOf(error: unknown): { code: string; text: string } | undefined {
  if (["disk_full", "ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "")) {
    return { code: "disk_full", text: "the disk is full, so nothing is being remembered. Free some space." };
  }
  const fault = error instanceof CortexError && error.details.fault;
  return fault ? { code: String(fault), text: error.message } : undefined;
}

/**
 * Hooks fail open, so a database that takes no writes would go unnoticed. This hears of it through the log, and tells
 * each session once. What was told is kept in memory, since it could not be stored.
 */
export class StorageAlarm {
  private fault?: { code: string; text: string; at: number };
  private readonly told = new LRUCache<string, true>({ max: MAX_SESSIONS });

  hear(error: unknown, now = Date.now()): void {
    const fault = faultOf(error);
    if (!fault) return;
    if (this.fault && now - this.fault.at > DAY_MS) this.told.clear();
    this.fault = { ...fault, at: now };
  }

  /** The same log, with this alarm listening. */
  listeningTo(log: Log): Log {
    return {
      ...log,
      failure: (area, error) => {
        this.hear(error);
        log.failure(area, error);
      },
    };
  }

  /** Call only where the host will show the notice. */
  noticeFor(sessionId: string, now = Date.now()): Effect[] {
    const { fault } = this;
    const key = `${fault?.code} ${sessionId}`;
    if (!fault || this.told.has(key) || (this.told.size > 0 && now - fault.at > CURRENT_MS)) return [];
    this.told.set(key, true);
    return [notice(fault.text, "warning")];
  }
}
