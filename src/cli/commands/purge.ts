import { withCopies } from "../../memory/copies.js";
import { parseHandle } from "../../memory/ids.js";
import { purgeScope, purgeSession } from "../../memory/purge.js";
import type { PurgedWithCopies } from "../../model/forget.js";
import { purgeNamingCopies } from "../../recall/forget/erase.js";
import { CortexError } from "../../system/errors.js";
import type { Cli, CommandGroup } from "../command.js";
import { targetOf } from "./memory.js";

interface PurgeOptions {
  session?: string;
  all?: boolean;
  yes?: boolean;
}

async function purge(
  cli: Cli,
  handle: string | undefined,
  { session, all, yes }: PurgeOptions,
): Promise<PurgedWithCopies> {
  if ([handle, session, all].filter((choice) => choice !== undefined).length !== 1) {
    throw new CortexError("invalid_request", "name one thing to purge: an id, --session ID or --all");
  }
  if (handle !== undefined) {
    const { kind, id } = parseHandle(handle);
    if (cli.interactive && !yes) await cli.confirm(`Erase ${kind} ${id} for good?`);
    const { ledger } = await cli.cortex();
    return purgeNamingCopies(ledger, kind, targetOf(cli, id));
  }
  const { cortex, scopeId } = await cli.scoped();
  if (!yes) await cli.confirm(`Erase ${all ? "everything" : `session ${session}`} in ${scopeId} for good?`);
  return session === undefined ? purgeScope(cortex.ledger, scopeId) : purgeSession(cortex.ledger, scopeId, session);
}

export const purgeCommands: CommandGroup = (program) => {
  program
    .command("purge [id]")
    .description("erase a memory (12), a source (s12), a session or the scope, with no way back")
    .option("--session <id>", "a session of the scope, with its sources and memories")
    .option("--all", "the whole scope")
    .option("-y, --yes", "do not ask")
    .examples("cortex purge 12", "cortex purge s340", "cortex purge --all --scope old-project --yes")
    .run(async (cli, handle: string | undefined, options: PurgeOptions) => {
      const purged = await purge(cli, handle, options);
      const lines = [withCopies(`Erased memories: ${purged.memories}, sources: ${purged.sources}.`, purged)];
      if (purged.also_in)
        lines.push(`The same text is still in ${purged.also_in.join(", ")}. "cortex forget TEXT" erases every copy.`);
      return { json: purged, text: lines.join("\n") };
    });
};
