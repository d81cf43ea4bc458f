import { withCopies } from "../../memory/copies.js";
import { parseHandle } from "../../memory/ids.js";
import { MEMORIES } from "../../memory/kinds/memory.js";
import { SOURCES } from "../../memory/kinds/source.js";
import { purgeSession, scopeOfRow } from "../../memory/purge.js";
import type { PurgedWithCopies } from "../../model/forget.js";
import { purgeNamingCopies } from "../../recall/forget/erase.js";
import { CortexError } from "../../system/errors.js";
import type { Cli, CommandGroup } from "../command.js";
import { targetOf } from "./memory.js";
import { erasedLine, purgeAll } from "./purge-scope.js";

interface PurgeOptions {
  session?: string;
  all?: boolean;
  team?: string;
  yes?: boolean;
}

/** The scope of the working folder, aliases followed. One that `--scope` names is not the current one. */
async function currentScope(cli: Cli): Promise<string | undefined> {
  if (cli.options.scope !== undefined) return undefined;
  const { ledger } = await cli.cortex();
  return ledger.read(cli.project().scope.scope_id, async (_db, scope) => scope?.scope_id);
}

async function purge(
  cli: Cli,
  handle: string | undefined,
  { session = "", yes }: PurgeOptions,
): Promise<[purged: PurgedWithCopies, place: string]> {
  if (handle !== undefined) {
    const { kind, id } = parseHandle(handle);
    const { ledger } = await cli.cortex();
    const target = targetOf(cli, id);
    const scopeId = await scopeOfRow(kind === "source" ? SOURCES : MEMORIES, ledger, target);
    const place = scopeId === undefined || scopeId === (await currentScope(cli)) ? "" : ` in ${scopeId}`;
    if (!yes) await cli.confirm(`Erase ${kind} ${id}${place} for good?`);
    return [await purgeNamingCopies(ledger, kind, target), place];
  }
  const { ledger, scopeId } = await cli.scoped();
  if (!yes) await cli.confirm(`Erase session ${session} in ${scopeId} for good?`);
  const purged = await purgeSession(ledger, scopeId, session);
  return [purged, cli.options.scope === undefined ? "" : ` in ${scopeId}`];
}

export const purgeCommands: CommandGroup = (program) => {
  program
    .command("purge [id]")
    .description("erase a memory (12), a source (s12), a session or the scope, with no way back")
    .option("--session <id>", "a session of the scope, with its sources and memories")
    .option("--all", "the whole scope, on this machine")
    .option("--team <scope>", "with --all, for an admin: the team's copy too; give the scope's id")
    .option("-y, --yes", "do not ask")
    .examples("cortex purge 12", "cortex purge s340 --yes", "cortex purge --all --scope old-project --yes")
    .run(async (cli, handle: string | undefined, options: PurgeOptions) => {
      if ([handle, options.session, options.all].filter((choice) => choice !== undefined).length !== 1)
        throw new CortexError("invalid_request", "name one thing to purge: an id, --session ID or --all");
      if (options.all) return purgeAll(cli, options);
      if (options.team !== undefined) throw new CortexError("invalid_request", "--team goes with --all");
      const [purged, place] = await purge(cli, handle, options);
      const lines = [withCopies(erasedLine(purged, place), purged)];
      if (purged.handoffs) lines.push(`Also erased the handoffs that had it for their objective (${purged.handoffs}).`);
      if (purged.also_in)
        lines.push(`The same text is still in ${purged.also_in.join(", ")}. "cortex forget TEXT" erases every copy.`);
      return { json: purged, text: lines.join("\n") };
    });
};
