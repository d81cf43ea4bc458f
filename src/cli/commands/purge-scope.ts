// `cortex purge --all`, which on a laptop that syncs has two meanings.
import { isSyncConfigured } from "../../config/sections/sync.js";
import { withCopies } from "../../memory/copies.js";
import { purgeScope } from "../../memory/purge.js";
import { type Purged, purgedSchema } from "../../model/scope.js";
import { syncedScopes } from "../../scope/glob.js";
import { CortexError, codeOf } from "../../system/errors.js";
import type { Cli, Output } from "../command.js";
import { askTeam } from "./team-admin.js";

export const erasedLine = ({ memories, sources }: Purged, place: string): string =>
  `Erased memories: ${memories}, sources: ${sources}${place}.`;

export async function purgeAll(cli: Cli, { team, yes }: { team?: string; yes?: boolean }): Promise<Output> {
  const { cortex, ledger, scopeId } = await cli.scoped();
  const { sync } = cortex.config;
  if (team === undefined) {
    const name = await ledger.read(scopeId, async (_db, scope) => scope?.scope_id ?? scopeId);
    const refills = isSyncConfigured(sync) && syncedScopes(sync.scopes)(name);
    if (!yes) await cli.confirm(`Erase everything in ${scopeId} ${refills ? "on this laptop" : "for good"}?`);
    const purged = await purgeScope(ledger, scopeId);
    const lines = [withCopies(erasedLine(purged, cli.options.scope === undefined ? "" : ` in ${scopeId}`), purged)];
    if (refills)
      lines.push(
        "The team's copy is untouched, and the next sync fills this one again, unless you take the scope out of sync.scopes.",
        `An admin erases it for everyone with "cortex purge --all --team ${name}".`,
      );
    else if (isSyncConfigured(sync))
      lines.push("The scope is not in sync.scopes, so the next sync will not fill it again.");
    return { json: { ...purged, ...(isSyncConfigured(sync) && { refills }) }, text: lines.join("\n") };
  }

  if (team !== scopeId)
    throw new CortexError(
      "invalid_request",
      `--team names ${team}, but the scope here is ${scopeId}; nothing was erased. Add --scope to choose another`,
    );
  if (!yes) await cli.confirm(`Erase everything in ${scopeId} for good, on the team server and on every laptop?`);
  const onServer = await askTeam(cli, "/api/scopes/purge", purgedSchema, { scope_id: scopeId });
  const purged = await purgeScope(ledger, scopeId).catch((error): Purged => {
    if (codeOf(error) !== "not_found") throw error;
    return { memories: 0, sources: 0 };
  });
  const lines = [
    erasedLine(onServer, " on the team server"),
    withCopies(erasedLine(purged, " on this laptop"), purged),
    "Other laptops erase theirs at their next sync.",
  ];
  return { json: { ...purged, refills: false, team: onServer }, text: lines.join("\n") };
}
