import type { Kysely, Selectable } from "kysely";
import type { Purged } from "../model/scope.js";
import type { Tables } from "./schema/tables.js";

export type { Tables };

/** A connection inside a transaction. Only functions in `src/store` build queries on it. */
export type Db = Kysely<Tables>;

/** How callers name a row: its integer id locally, its UUID on the team server. */
export type PublicId = number | string;

export type Scrubbed = Pick<Purged, "deleted_copies" | "own_backups">;

export interface ScrubOptions {
  /** Also rewrites the file without its free pages, which takes longer the larger it is. */
  shrink?: boolean;
  /** Does only what an earlier purge has left undone. */
  onlyDue?: boolean;
  /** How long to wait for another process. */
  patienceMs?: number;
}

/**
 * One tenant's database. Callbacks await only their own `Db`: never a model, the network or another `read` or
 * `write`, since SQLite has one connection for each. Driver failures arrive as `unavailable` or `disk_full` errors.
 */
export interface Store {
  /** Empty locally. Keeps per-scope state in the process apart where several tenants share it. */
  readonly tenant: string;
  readonly ids: "integer" | "uuid";
  /** Where the data is, without credentials. */
  readonly location: string;
  /** Runs on one snapshot and never waits for a writer. */
  read<T>(work: (db: Db) => Promise<T>): Promise<T>;
  /** Commits when `work` returns and rolls back when it throws. */
  write<T>(work: (db: Db) => Promise<T>): Promise<T>;
  /**
   * Inside `write`: keeps other processes from writing to the scope until the commit, and gives its row as the
   * lock's last holder left it. It follows no alias. A store whose write transactions exclude each other has none.
   */
  lockScope?(db: Db, keyOrId: number | string): Promise<Selectable<Tables["scopes"]> | undefined>;
  /** Where the database can compare vectors itself: a scope's entries by cosine similarity, best first. */
  nearestVectors?(
    db: Db,
    scopeKey: number,
    model: string,
    query: ArrayLike<number>,
    limit: number,
  ): Promise<{ entry: number; similarity: number }[]>;
  /**
   * Changes whenever hook state may have been deleted, by this process or another, and is `undefined` while that is
   * not yet known. A store that runs no hooks has none.
   */
  hookStateStamp?(): string | undefined;
  /** Likewise for the rules of any scope. */
  rulesStamp?(): string | undefined;
  /** The folder of this home's saved tool outputs, which a purge must reach. */
  readonly savedOutputs?: string;
  /** Removes what deleted rows left behind on disk, also in the copies that Cortex made. */
  scrub(options?: ScrubOptions): Promise<Scrubbed>;
  close(): Promise<void>;
}

export const publicId = (store: Store, row: { id: number; uuid: string }): PublicId =>
  store.ids === "uuid" ? row.uuid : row.id;

/** Splits rows so that one statement stays under both databases' limits on parameters. */
export function* batches<T>(rows: readonly T[], size = 500): Generator<T[]> {
  for (let start = 0; start < rows.length; start += size) yield rows.slice(start, start + size);
}
