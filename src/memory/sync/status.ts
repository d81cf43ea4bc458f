import type { Config } from "../../config/schema.js";
import { isSyncConfigured } from "../../config/sections/sync.js";
import { syncedScopes } from "../../scope/glob.js";
import { countChanges } from "../../store/changes.js";
import { countContested } from "../../store/revisions.js";
import { everyScope, noteRun, type RunRecord, readRun, refusals, syncScopes } from "../../store/sync-state.js";
import type { Ledger } from "../ledger.js";
import { freshCursor, type Refused, toRefused, unsent } from "./cursors.js";

export const SHOWN_REFUSALS = 100;

export interface SyncStatus extends RunRecord {
  configured: boolean;
  url?: string;
  globs: string[];
  sources: boolean;
  /** Local changes that the server has not answered for. */
  pending: number;
  conflicts: number;
  refused_count: number;
  /** The newest of them. */
  refused: Refused[];
  scopes: { scope_id: string; access: string | null; pending: number }[];
}

export const recordRun = ({ store }: Ledger, outcome: RunRecord): Promise<void> =>
  store.write((db) => noteRun(db, outcome));

/** From this machine's own records: the server is not asked. */
export function syncStatus({ store }: Pick<Ledger, "store">, settings: Config["sync"]): Promise<SyncStatus> {
  const matches = syncedScopes(settings.scopes);
  return store.read(async (db) => {
    const cursors = new Map((await syncScopes(db)).map((cursor) => [cursor.scope_id, cursor]));
    const scopes: SyncStatus["scopes"] = [];
    for (const { id, scope_id, merged_into, known } of await everyScope(db)) {
      if (merged_into || !matches(scope_id)) continue;
      const cursor = cursors.get(scope_id) ?? freshCursor(scope_id, settings.sources);
      const pending = await countChanges(db, id, unsent(cursor));
      if (known || pending > 0) scopes.push({ scope_id, access: cursor.access, pending });
    }
    const run = await readRun(db);
    const { count, rows } = await refusals(db, SHOWN_REFUSALS);
    return {
      configured: isSyncConfigured(settings),
      // A password in the URL is an error, and is not shown along with it.
      url: settings.url?.replace(/\/\/.*@/, "//"),
      globs: settings.scopes,
      sources: settings.sources,
      ...run,
      pending: scopes.reduce((sum, { pending }) => sum + pending, 0),
      conflicts: await countContested(db),
      refused_count: count,
      refused: rows.map(toRefused),
      scopes,
    };
  });
}
