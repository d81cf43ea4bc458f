/** A hold on one scope's runtime state. Valid only inside the callback that received it. */
export interface HeldScope {
  /** This scope's value for `slot`, made on first use. Eviction drops it, so it must be rebuildable. */
  state<T>(slot: StateSlot<T>): T;
  /** Runs `work` after every earlier writer to this scope. Not re-entrant. */
  exclusive<T>(work: () => Promise<T>): Promise<T>;
}

/** Creates one kind of per-scope state, and is also its key. */
export type StateSlot<T> = () => T;

class Entry implements HeldScope {
  holders = 0;
  private readonly slots = new Map<StateSlot<unknown>, unknown>();
  private lastWriter: Promise<unknown> = Promise.resolve();

  state<T>(slot: StateSlot<T>): T {
    if (!this.slots.has(slot)) this.slots.set(slot, slot());
    return this.slots.get(slot) as T;
  }

  exclusive<T>(work: () => Promise<T>): Promise<T> {
    const result = this.lastWriter.then(work);
    this.lastWriter = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }
}

/**
 * Per-scope runtime state and write lock. It keeps at most `maxIdle` entries that nobody holds; held entries,
 * a waiting writer's included, are never evicted. Correctness across processes rests on the database, not on this.
 */
export class ScopeCache {
  private readonly held = new Map<string, Entry>();
  /** Least recently used first. */
  private readonly idle = new Map<string, Entry>();

  constructor(private readonly maxIdle = 128) {}

  get counts(): { held: number; idle: number } {
    return { held: this.held.size, idle: this.idle.size };
  }

  async hold<T>(key: string, use: (held: HeldScope) => Promise<T>): Promise<T> {
    const entry = this.held.get(key) ?? this.idle.get(key) ?? new Entry();
    this.idle.delete(key);
    this.held.set(key, entry);
    entry.holders++;
    try {
      return await use(entry);
    } finally {
      if (--entry.holders === 0) this.release(key, entry);
    }
  }

  private release(key: string, entry: Entry): void {
    this.held.delete(key);
    this.idle.set(key, entry);
    for (const oldest of this.idle.keys()) {
      if (this.idle.size <= this.maxIdle) break;
      this.idle.delete(oldest);
    }
  }
}
