import { existsSync } from "node:fs";
import { mergeScopes } from "../../memory/merge.js";
import { describeScope, listScopes } from "../../memory/scopes.js";
import { explainEmpty } from "../../model/scope.js";
import { scopeStats } from "../../runtime/stats.js";
import { writeBinding } from "../../scope/binding.js";
import { findCheckout } from "../../scope/checkout.js";
import { scopeFromRemote } from "../../scope/remote.js";
import type { ScopeRule } from "../../scope/resolve.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, type Output, table } from "../command.js";

const RULES: Record<ScopeRule, string> = {
  explicit: "it was given by --scope, CORTEX_SCOPE_ID or the scope_id setting",
  binding: 'this worktree is bound to it ("cortex scope bind --clear" undoes that)',
  remote: "it is the git remote",
  path: "it is a hash of this folder's path",
};

async function currentScope(cli: Cli): Promise<Output> {
  const { scope } = cli.project();
  const lines = [
    scope.scope_id,
    `Rule: ${scope.rule}: ${RULES[scope.rule]}${scope.note ? `, since ${scope.note}` : ""}.`,
  ];
  // Asking for the scope must not create a database.
  const stored = existsSync(cli.paths.database)
    ? await describeScope((await cli.scoped()).cortex.ledger, scope.scope_id)
    : undefined;
  const status = stored?.scope ?? { known: false, similar: [] };
  const alias = stored && stored.scope_id !== scope.scope_id ? { merged_into: stored.scope_id } : undefined;
  if (alias) lines.push(`It was merged into ${alias.merged_into}.`);
  lines.push(explainEmpty(scope.scope_id, status, `Memories: ${stored?.memories}, sources: ${stored?.sources}`));
  if (status.similar[0]) lines.push(`To join them: cortex scope merge ${status.similar[0]} ${scope.scope_id}`);
  return { json: { ...scope, ...status, ...alias }, text: lines.join("\n") };
}

export const scopeCommands: CommandGroup = (program) => {
  const scope = program
    .command("scope")
    .description("print this folder's scope and the rule that chose it")
    .option("--remote <url>", "print the scope of a git remote instead")
    .examples(
      "cortex scope --remote git@example.com:org/repo.git",
      "cortex scope bind payments-rewrite",
      "cortex scope merge git:example.com/org/old-name",
    )
    .run(async (cli, { remote }: { remote?: string }) => {
      if (remote === undefined) return currentScope(cli);
      const scope_id = scopeFromRemote(remote);
      return {
        json: { scope_id, rule: "remote" },
        text: scope_id ?? "That is not a network remote, so it names no scope.",
      };
    });

  scope
    .command("list")
    .description("list every scope that holds data")
    .run(async (cli) => {
      const scopes = await listScopes((await cli.cortex()).ledger);
      const rows = scopes.map((each) => [
        each.memories,
        each.sources,
        each.scope_id + each.aliases.map((alias) => ` (also ${alias})`).join(""),
      ]);
      return {
        json: scopes,
        text: rows.length > 0 ? table([["MEMORIES", "SOURCES", "SCOPE"], ...rows]) : "Nothing is stored yet.",
      };
    });

  scope
    .command("bind [id]")
    .description("give this worktree a scope of its own")
    .option("--clear", "remove the binding")
    .run(async (cli, id: string | undefined, { clear }: { clear?: boolean }) => {
      if ((id === undefined) !== (clear === true))
        throw new CortexError("invalid_request", "give either a scope id or --clear");
      writeBinding(findCheckout(process.cwd()), id);
      return currentScope(cli);
    });

  scope
    .command("merge <from> [into]")
    .description("move one scope into another (default: this folder's) and leave an alias")
    .run(async (cli, from: string, into: string | undefined) => {
      const merged = await mergeScopes((await cli.cortex()).ledger, from, into ?? cli.project().scope.scope_id);
      return {
        json: merged,
        text: `Moved ${merged.memories} memories and ${merged.sources} sources into ${merged.into}. ${merged.from} is now an alias.`,
      };
    });

  program
    .command("stats")
    .description("count what the scope holds")
    .run(async (cli) => {
      const { cortex, scopeId } = await cli.scoped();
      const stats = await scopeStats(cortex, scopeId);
      const { scope: status, aliases: _aliases, ...counts } = stats;
      return { json: stats, text: status.known ? table(Object.entries(counts)) : explainEmpty(scopeId, status) };
    });
};
