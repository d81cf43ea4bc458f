import { LRUCache } from "lru-cache";
import type { CapturePolicy } from "../config/capture.js";
import { loadSlots, saveSlots, slotsStamp, trimSlots } from "../memory/hook-data.js";
import type { Ledger } from "../memory/ledger.js";
import type { Log } from "../system/log.js";
import type { Session } from "./events.js";
import type { SessionState, Slot } from "./hook.js";

const MAX_SLOT_BYTES = 256 * 1024;
const MAX_SESSIONS = 1000;
const MAX_CACHED = 16;

export interface StateOwner {
  /** Without one nothing is stored, since no purge could find it. */
  scopeId: string | undefined;
  keeps: CapturePolicy;
}

/** State in memory. `SessionStates` fills it from the database and stores its changes; a replay uses it alone. */
export class MemoryState implements SessionState {
  /** Slot → JSON not yet stored. */
  readonly changed = new Map<string, string>();
  private readonly values = new Map<string, unknown>();

  constructor(private readonly stored: ReadonlyMap<string, string> = new Map()) {}

  get<T>({ name, initial }: Slot<T>): T {
    if (!this.values.has(name)) {
      const json = this.stored.get(name);
      this.values.set(name, json === undefined ? initial : JSON.parse(json));
    }
    return this.values.get(name) as T;
  }

  set<T>({ name }: Slot<T>, value: T): void {
    const json = JSON.stringify(value ?? null);
    if (json.length > MAX_SLOT_BYTES) throw new Error(`session state "${name}" is larger than ${MAX_SLOT_BYTES} bytes`);
    this.values.set(name, value);
    this.changed.set(name, json);
  }
}

export const sessionKey = ({ host, id, subagent }: Session): string => JSON.stringify([host, id, subagent]);

/**
 * Gives each event its session's state. Events that overlap share one copy, which is stored after the reply has gone,
 * so no tool call waits for the disk. Later events reuse the copy, unless a purge may have deleted its rows meanwhile.
 */
export class SessionStates {
  private readonly open = new Map<string, { state: Promise<MemoryState>; users: number }>();
  private readonly cached = new LRUCache<string, { state: MemoryState; readAt?: string }>({ max: MAX_CACHED });
  /** What the capture policy keeps off the disk. */
  private readonly unstored = new LRUCache<string, MemoryState>({ max: MAX_SESSIONS });
  private readonly saving = new Set<Promise<void>>();

  constructor(
    private readonly ledger: Ledger,
    private readonly log: Log,
  ) {}

  async use<T>(
    session: Session,
    { scopeId, keeps }: StateOwner,
    work: (state: SessionState) => Promise<T>,
  ): Promise<T> {
    const key = sessionKey(session);
    if (scopeId === undefined || !keeps.work) return work(this.unstoredState(key));
    const entry = this.open.get(key) ?? { state: this.load(key), users: 0 };
    this.open.set(key, entry);
    entry.users++;
    const state = await entry.state;
    const homeOf = ({ holds }: Slot<unknown>): SessionState =>
      holds?.some((text) => !keeps[text]) ? this.unstoredState(key) : state;
    try {
      return await work({ get: (slot) => homeOf(slot).get(slot), set: (slot, value) => homeOf(slot).set(slot, value) });
    } finally {
      const saved = this.save(key, session.id, scopeId, state).then(() => {
        if (--entry.users === 0) this.open.delete(key);
        this.saving.delete(saved);
      });
      this.saving.add(saved);
    }
  }

  /** A slot as it was last stored, for what is needed before the session's scope is known. */
  async peek<T>(session: Session, slot: Slot<T>): Promise<T> {
    return (await this.load(sessionKey(session))).get(slot);
  }

  /** Resolves once everything that was set so far is stored. */
  async flush(): Promise<void> {
    await Promise.all(this.saving);
  }

  trim(): Promise<void> {
    return trimSlots(this.ledger, MAX_SESSIONS);
  }

  private unstoredState(key: string): MemoryState {
    const state = this.unstored.get(key) ?? new MemoryState();
    this.unstored.set(key, state);
    return state;
  }

  private async load(key: string): Promise<MemoryState> {
    try {
      const [readAt, cached] = [slotsStamp(this.ledger), this.cached.get(key)];
      if (readAt !== undefined && cached?.readAt === readAt) return cached.state;
      const state = new MemoryState(await loadSlots(this.ledger, key));
      this.cached.set(key, { state, readAt });
      return state;
    } catch (error) {
      this.cached.delete(key);
      // Guards that need no history still run.
      this.log.failure("hook state", error);
      return new MemoryState();
    }
  }

  private async save(session_key: string, session_id: string, scope_id: string, state: MemoryState): Promise<void> {
    await new Promise(setImmediate);
    const slots = [...state.changed];
    if (slots.length === 0) return;
    state.changed.clear();
    try {
      await saveSlots(this.ledger, { session_key, session_id, scope_id }, slots);
    } catch (error) {
      this.log.failure("hook state", error);
    }
  }
}
