import type { Writer } from "../model/author.js";
import type { Right } from "../model/rights.js";
import type { HeldScope, ScopeCache } from "../scope/cache.js";
import { checkScopeId } from "../scope/id.js";
import { type Change, insertChanges } from "../store/changes.js";
import { ensureScope, findScope, markScopeKnown, type ScopeRow } from "../store/scopes.js";
import type { Db, Store } from "../store/store.js";
import { type Access, PROJECT_ACCESS, requireAccess } from "./access.js";
import type { Projection } from "./projection.js";

// Code above `memory/` may hold these and pass them back, but never builds a query.
export type { Db, PublicId, Store } from "../store/store.js";

/** An open write transaction on one scope. */
export interface ScopeWrite {
  db: Db;
  store: Store;
  scope: ScopeRow;
  projection: Projection;
  /** One time for the whole transaction. */
  now: string;
  /** The caller's rights, for a step that needs more than the write as a whole. */
  access: Access;
  /** The caller's token, on a team server. */
  writer?: Writer;
  /** Set by a step that has counted its removals itself. */
  counted?: boolean;
  /** Appends to the change log. A write that is not logged is never synced. */
  log(changes: readonly Change[]): Promise<void>;
}

/**
 * A caller's way to the stored data. Every function in `src/memory` takes one, and so checks access, follows
 * aliases and orders writes in the same way behind every door.
 */
export class Ledger {
  constructor(
    readonly store: Store,
    readonly projection: Projection,
    private readonly cache: ScopeCache,
    readonly access: Access = PROJECT_ACCESS,
    readonly writer?: Writer,
  ) {}

  /** What code above `recall/` may know of the store. */
  get database(): Pick<Store, "tenant" | "ids" | "location"> & { comparesVectors: boolean } {
    const { tenant, ids, location, nearestVectors } = this.store;
    return { tenant, ids, location, comparesVectors: nearestVectors !== undefined };
  }

  /** The same runtime state, for a caller with another tenant's store or narrower rights. */
  as(store: Store, access: Access, writer = this.writer): Ledger {
    return new Ledger(store, this.projection, this.cache, access, writer);
  }

  /** The scope behind an id or alias, or `undefined` when nothing was ever written there. */
  async find(db: Db, scopeId: string, right: Right = "read"): Promise<ScopeRow | undefined> {
    requireAccess(this.access, checkScopeId(scopeId), right);
    const scope = await findScope(db, scopeId);
    if (scope) requireAccess(this.access, scope.scope_id, right);
    return scope?.known ? scope : undefined;
  }

  /** Reads one snapshot and takes no lock. */
  read<T>(scopeId: string, work: (db: Db, scope: ScopeRow | undefined) => Promise<T>): Promise<T> {
    return this.store.read(async (db) => work(db, await this.find(db, scopeId)));
  }

  /** Holds the scope's runtime state, such as a cached index, for the length of `use`. */
  hold<T>(scopeId: string, use: (held: HeldScope) => Promise<T>): Promise<T> {
    return this.cache.hold(`${this.store.tenant}\n${scopeId}`, use);
  }

  /** Runs `work` in one transaction, after every earlier write to the scope, which is created if need be. */
  async write<T>(scopeId: string, work: (write: ScopeWrite) => Promise<T>, right: Right = "write"): Promise<T> {
    requireAccess(this.access, checkScopeId(scopeId), right);
    return this.hold(scopeId, (held) =>
      held.exclusive(() => this.store.write(async (db) => work(await this.enter(db, scopeId, right)))),
    );
  }

  /** Locks a scope for writing inside a transaction that is already open. */
  async enter(db: Db, scopeId: string, right: Right): Promise<ScopeWrite> {
    const { store, projection, access, writer } = this;
    const now = new Date().toISOString();
    requireAccess(this.access, checkScopeId(scopeId), right);
    let scope = await store.lockScope?.(db, scopeId);
    // Whoever held the lock may have merged the scope away.
    while (!scope || scope.merged_into) {
      const found = await ensureScope(db, scopeId, now);
      scope = store.lockScope ? await store.lockScope(db, found.scope_id) : found;
    }
    requireAccess(this.access, scope.scope_id, right);
    if (!scope.known) await markScopeKnown(db, scope.id, true);
    return {
      db,
      store,
      scope,
      projection,
      now,
      access,
      writer,
      log: (changes) => insertChanges(db, scope.id, changes),
    };
  }
}
