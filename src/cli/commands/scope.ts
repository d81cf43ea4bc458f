import { existsSync } from "node:fs";
import { basename } from "node:path";
import { mergeScopes } from "../../memory/merge.js";
import { describeEmpty, joinCommand } from "../../memory/scope-names.js";
import { describeScope, listScopes } from "../../memory/scopes.js";
import { explainEmpty } from "../../model/scope.js";
import { scopeStats } from "../../runtime/stats.js";
import { writeBinding } from "../../scope/binding.js";
import { findCheckout } from "../../scope/checkout.js";
import { otherNames } from "../../scope/other-names.js";
import { scopeFromRemote } from "../../scope/remote.js";
import type { ScopeRule } from "../../scope/resolve.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, type Output, table } from "../command.js";

const RULES: Record<ScopeRule, string> = {
  explicit: "it was given by --scope, CORTEX_SCOPE_ID or the scope_id setting",
  binding: 'this worktree is bound to it ("cortex scope bind --clear" undoes that)',
  remote: "it is the git remote",
  path: "it is a hash of the path of",
};

async function currentScope(cli: Cli): Promise<Output> {
  const project = cli.project();
  const { scope, checkout } = project;
  const folder = scope.rule === "path" ? ` the folder ${basename(checkout.repository)}` : "";
  const lines = [
    scope.scope_id,
    `Rule: ${scope.rule}: ${RULES[scope.rule]}${folder}${scope.note ? `, since ${scope.note}` : ""}.`,
  ];
  // Asking for the scope must not create a database.
  const ledger = existsSync(cli.paths.database) ? (await cli.scoped()).ledger : undefined;
  const stored = ledger && (await describeScope(ledger, scope.scope_id));
  const status = stored?.scope ?? { known: false, similar: [] };
  const alias = stored && stored.scope_id !== scope.scope_id ? { merged_into: stored.scope_id } : undefined;
  if (alias) lines.push(`It was merged into ${alias.merged_into}.`);
  const counts = `Memories: ${stored?.memories}, sources: ${stored?.sources}`;
  lines.push(ledger ? await describeEmpty(ledger, project, status, counts) : explainEmpty(scope.scope_id, status));
  if (status.similar[0] && scope.rule === "explicit")
    lines.push(`To join them: ${await joinCommand(project, status.similar[0])}`);
  // Teammates may hold data under a name that this machine has not met yet.
  const named = [scope.scope_id, stored?.scope_id, ...(stored?.aliases ?? []), ...status.similar];
  for (const { scope_id, upstream } of ["remote", "path"].includes(scope.rule) ? await otherNames(checkout) : []) {
    const whose = upstream ? "Clones of its upstream" : "Other clones may";
    if (!named.includes(scope_id))
      lines.push(`${whose} use ${scope_id}. To join them: ${await joinCommand(project, scope_id)}`);
  }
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
        each.scope_id +
          (each.folder ? ` (${each.folder})` : "") +
          each.aliases.map((alias) => ` (also ${alias})`).join(""),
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
      const { ledger } = await cli.cortex();
      // A new clone holds nothing yet, and joins all the same.
      if (into !== undefined && into !== from && from === cli.project().scope.scope_id)
        await ledger.write(from, async () => undefined);
      const merged = await mergeScopes(ledger, from, into ?? cli.project().scope.scope_id);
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
