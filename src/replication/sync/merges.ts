// Keeps the two sides' aliases alike. Only scopes that both match `sync.scopes` are ever merged, since a merge could
// otherwise carry a private scope's rows into a shared one.
import { mergeScopes } from "../../memory/merge.js";
import { findScope } from "../../store/scopes.js";
import { dropAlias, everyScope } from "../../store/sync-state.js";
import { allows, type SyncRun } from "./run-state.js";

/** Repeats here what was merged on the server. */
export async function followMerges(run: SyncRun): Promise<void> {
  const { ledger } = run;
  for (const { scope_id: from, merged_into: into } of run.told.values()) {
    if (into === undefined) continue;
    if (!run.matches(into)) {
      run.notice(`${from} is not synced: the server merged it into ${into}, which is not in sync.scopes`);
      continue;
    }
    const [source, target] = await ledger.store.read(async (db) => [
      await findScope(db, from),
      await findScope(db, into),
    ]);
    if (source && source.scope_id !== from) continue;
    // Merged the other way round here: the server's name wins.
    if (source && source.id === target?.id) await ledger.store.write((db) => dropAlias(db, into));
    // A checkout may still resolve to the old id, so it becomes an alias even if it held nothing here.
    await ledger.write(from, async () => undefined);
    await mergeScopes(ledger, from, into);
  }
}

/** Repeats on the server what an admin merged here. Returns whether there was any. */
export async function offerMerges({ ledger, remote, told }: SyncRun): Promise<boolean> {
  const scopes = await ledger.store.read(everyScope);
  const names = new Map(scopes.map(({ id, scope_id }) => [id, scope_id]));
  let merged = false;
  for (const { scope_id, merged_into } of scopes) {
    const [from, into] = [told.get(scope_id), told.get(names.get(merged_into ?? 0) ?? "")];
    if (!from?.known || !into || into.merged_into || !allows(from.access, "admin") || !allows(into.access, "admin"))
      continue;
    await remote.merge(from.scope_id, into.scope_id);
    merged = true;
  }
  return merged;
}
