import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { LRUCache } from "lru-cache";
import { formerScopeOfFolder } from "../../memory/imported/sessions.js";
import type { Ledger } from "../../memory/ledger.js";
import { findCheckout } from "../../scope/checkout.js";
import { scopeFromRemote } from "../../scope/remote.js";
import { pathScopeId, type ResolvedScope, resolveScope } from "../../scope/resolve.js";
import { attempt } from "../../system/errors.js";
import { realPath } from "../../system/real-path.js";

/** Where a session ran. */
export interface Whereabouts {
  /** May no longer exist, or be a path of another machine. */
  directory: string;
  /** The git remote that the host recorded. */
  remote?: string;
}

// Reading a remote starts git, and most sessions share a few folders.
const resolved = new LRUCache<string, ResolvedScope>({ max: 1024, ttl: 30_000 });

/**
 * The scope that a session would get if it started there today. Where the folder does not say, the recorded remote
 * does, and then the scope that the folder had when Cortex last saw it.
 */
export async function scopeOf(ledger: Ledger, { directory, remote }: Whereabouts): Promise<string> {
  const recorded = remote === undefined ? null : scopeFromRemote(remote);
  // A folder that is gone may have been below a link, as the temporary folder of macOS is.
  const real = (isAbsolute(directory) && attempt(() => realPath(directory))) || directory;
  const folder = pathScopeId({ root: real, repository: real });
  if (!isAbsolute(directory)) return recorded ?? folder;
  // A repository above a folder that is gone need not be the one that the session ran in.
  const former = existsSync(directory) ? undefined : (recorded ?? (await formerScopeOfFolder(ledger, folder)));
  if (former) return former;
  const scope = resolved.get(directory) ?? resolveScope(findCheckout(directory));
  resolved.set(directory, scope, { noUpdateTTL: true });
  return scope.rule === "path" ? (recorded ?? scope.scope_id) : scope.scope_id;
}
