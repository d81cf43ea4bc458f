import { USER_SCOPE } from "../scope/id.js";
import { copyRemovals, logEveryRow } from "../store/changes.js";
import { freeSourceIds, moveScopeRows } from "../store/merge.js";
import { countScope, makeAlias, scopeByKey } from "../store/scopes.js";
import { CortexError } from "../system/errors.js";
import { KINDS } from "./kinds/registry.js";
import type { Ledger, ScopeWrite } from "./ledger.js";
import { refsOf } from "./projection.js";
import { followRenamedSources } from "./references.js";
import { requireKnownScope } from "./scopes.js";

export interface Merged {
  from: string;
  into: string;
  sources: number;
  memories: number;
}

/** Moves everything in one scope into another. The old id stays as an alias, for reads and for writes. */
export function mergeScopes(ledger: Ledger, fromId: string, intoId: string): Promise<Merged> {
  const merge = async ({ db, store, scope: into, projection }: ScopeWrite): Promise<Merged> => {
    const { id: fromKey } = await requireKnownScope(ledger, db, fromId, "admin");
    if ([fromId, into.scope_id].includes(USER_SCOPE))
      throw new CortexError("validation", `${USER_SCOPE} is your own scope, and is never merged`);
    if (fromKey === into.id) throw new CortexError("validation", `${fromId} and ${intoId} are already one scope`);
    await store.lockScope?.(db, fromKey);
    const from = await scopeByKey(db, fromKey);
    if (!from.known) throw new CortexError("conflict", `${fromId} was merged or purged meanwhile`);
    const counts = await countScope(db, from);

    const { dropped, renamed } = await freeSourceIds(db, from, into);
    await projection.remove(db, from.id, refsOf("source", dropped), { erase: false });
    await followRenamedSources(db, from.id, renamed);
    // To a replica that follows only `into`, all of these rows are new.
    await copyRemovals(db, from.id, into.id);
    for (const kind of KINDS) await logEveryRow(db, kind, { op: "put", of: from.id, into: into.id });
    await moveScopeRows(db, from, into);
    await projection.move(db, from.id, into.id);
    await makeAlias(db, from.id, into.id);
    return {
      from: from.scope_id,
      into: into.scope_id,
      sources: counts.sources + counts.actions,
      memories: counts.memories + counts.retired,
    };
  };
  return ledger.write(intoId, merge, "admin");
}
