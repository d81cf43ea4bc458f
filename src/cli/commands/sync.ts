import { isSyncConfigured } from "../../config/sections/sync.js";
import { listConflicts, settleConflict } from "../../memory/conflicts.js";
import type { Refused } from "../../memory/sync/cursors.js";
import type { SyncStatus } from "../../memory/sync/status.js";
import { forgetRoles } from "../../memory/team/standing.js";
import type { Conflict } from "../../model/conflict.js";
import { escapeGlob, syncedScopes } from "../../scope/glob.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, type Output, table } from "../command.js";

const MAX_CONFLICTS = 1000;
const SHOWN_CONFLICTS = 20;
const PROGRESS_MS = 2000;
const PREFIXES: Record<string, string> = { memory: "#", handoff: "h", candidate: "c" };

const handleOf = ({ kind, item_id }: Conflict): string => `${PREFIXES[kind]}${item_id}`;
const headline = (conflict: Conflict): string => `${handleOf(conflict)} ${conflict.title} (${conflict.scope_id})`;
const short = (uuid: string): string => uuid.slice(0, 8);

function describeConflict(conflict: Conflict): string {
  const versions = conflict.versions.map(({ uuid, current, status, revision, created_at, written_by, text }) => {
    const facts = [
      current ? "current" : [],
      status,
      `revision ${revision}`,
      written_by ? `by ${written_by}` : [],
      created_at,
    ].flat();
    return `  Version ${short(uuid)} (${facts.join(", ")})\n${text.replace(/^/gm, "    ")}`;
  });
  return [headline(conflict), ...versions].join("\n");
}

const takenBack = (copy?: string): string =>
  `. This laptop has the team's version again${copy ? `, and your text as the personal ${copy}` : ""}.`;

function rollbackLines({ rolled_back = [] }: SyncStatus): string[] {
  const lines = rolled_back.map(
    ({ time, entity, uuid, scope_id, reason, copy }) =>
      `  ${time} ${entity} ${uuid} in ${scope_id}: ${reason}${takenBack(copy)}`,
  );
  return lines.length > 0 ? ["Lately rolled back:", ...lines] : [];
}

function refusalLines(count: number, refused: readonly Refused[]): string[] {
  if (count === 0) return [];
  const lines = refused.map(
    ({ by, entity, uuid, scope_id, reason, rolled_back, copy }) =>
      `  ${entity} ${uuid} in ${scope_id}, by ${by === "server" ? "the server" : "this machine"}: ${reason}${rolled_back ? takenBack(copy) : ""}`,
  );
  return [`Refused: ${count}`, ...lines, ...(count > lines.length ? [`  and ${count - lines.length} more`] : [])];
}

async function conflictLines(cli: Cli, count: number): Promise<string[]> {
  if (count === 0) return [];
  const conflicts = await listConflicts((await cli.cortex()).ledger, undefined, SHOWN_CONFLICTS);
  const lines = conflicts.map((conflict) => `  ${headline(conflict)}`);
  return [`Conflicts: ${count}. Every version is kept; "cortex sync conflicts" shows them.`, ...lines];
}

async function statusOf(cli: Cli): Promise<SyncStatus> {
  const { ledger, config } = await cli.cortex();
  return (await import("../../memory/sync/status.js")).syncStatus(ledger, config.sync);
}

async function syncNow(cli: Cli, { full }: { full?: boolean }): Promise<Output> {
  // Warns of sync settings in the project's config, which are ignored.
  cli.project();
  const { ledger, config } = await cli.cortex();
  const { runSync } = await import("../../replication/sync/sync.js");
  const only = cli.options.scope === undefined ? undefined : cli.project().scope.scope_id;
  if (only !== undefined && !syncedScopes(config.sync.scopes)(only)) {
    throw new CortexError("config", `${only} is not in sync.scopes (CORTEX_SYNC_SCOPES), so it stays on this machine`);
  }
  let shown = performance.now();
  const settings = only === undefined ? config.sync : { ...config.sync, scopes: [escapeGlob(only)] };
  const report = await runSync(ledger, settings, {
    full,
    waiting: () => cli.progress("Another sync is running; waiting for it."),
    progress({ pulled, pushed }) {
      if (performance.now() - shown < PROGRESS_MS) return;
      shown = performance.now();
      cli.progress(`pulled ${pulled}, pushed ${pushed}`);
    },
  });
  const { conflicts } = await statusOf(cli);
  const lines = [
    `Pulled ${report.pulled}, pushed ${report.pushed}.`,
    ...report.healed.map(
      (id) => `${id}: the server was restored from a backup or replaced, so everything was compared again.`,
    ),
    ...report.notices,
    ...refusalLines(report.refused_count, report.refused),
    ...(await conflictLines(cli, conflicts)),
  ];
  return { json: { ...report, conflicts }, text: lines.join("\n"), failed: report.refused_count > 0 };
}

async function showStatus(cli: Cli): Promise<Output> {
  const status = await statusOf(cli);
  const facts = table([
    ["Server", status.url ?? "none"],
    ["Scopes", status.globs.join(", ") || "none"],
    ["Sources", status.sources ? "synced" : "not synced"],
    ["Last sync", status.last_success ?? "never"],
    ...(status.last_error ? [["Last error", status.last_error]] : []),
    ["To send", status.pending],
  ]);
  const scopes = status.scopes.map(({ scope_id, access, pending }) => [scope_id, access ?? "-", pending]);
  const parts = [
    status.configured ? [] : ['Sync is not configured: run "cortex join URL".'],
    [facts],
    scopes.length > 0 ? [table([["SCOPE", "ROLE", "TO SEND"], ...scopes])] : [],
    status.notices ?? [],
    refusalLines(status.refused_count, status.refused),
    rollbackLines(status),
    await conflictLines(cli, status.conflicts),
  ];
  return { json: status, text: parts.flatMap((lines) => lines.join("\n") || []).join("\n\n") };
}

async function conflictsOf(cli: Cli): Promise<Conflict[]> {
  const scopeId = cli.options.scope === undefined ? undefined : cli.project().scope.scope_id;
  return listConflicts((await cli.cortex()).ledger, scopeId, MAX_CONFLICTS);
}

async function settle(cli: Cli, id: string, version: string): Promise<Output> {
  const typed = id.trim().toLowerCase();
  const conflict = (await conflictsOf(cli)).find((each) =>
    [each.id, handleOf(each)].some((name) => name === typed || name === `#${typed}`),
  );
  if (!conflict)
    throw new CortexError("not_found", `${id} has no conflict; "cortex sync conflicts" lists those that do`);
  const [kept, ...alike] = conflict.versions.filter(({ uuid, current }) =>
    version === "current" ? current : uuid.startsWith(version.toLowerCase()),
  );
  if (!kept || alike.length > 0) {
    const versions = conflict.versions.map(({ uuid }) => short(uuid)).join(", ");
    throw new CortexError("invalid_request", `name one version of ${handleOf(conflict)}: ${versions}, or "current"`);
  }
  const seen = conflict.versions.map(({ uuid }) => uuid);
  const settled = await settleConflict((await cli.cortex()).ledger, conflict, { keep: kept.uuid, seen });
  return {
    json: settled,
    text: `Kept version ${short(kept.uuid)} of ${handleOf(conflict)}, as revision ${settled.revision}.`,
  };
}

export const syncCommands: CommandGroup = (program) => {
  const sync = program
    .command("sync")
    .description("exchange changes with the team server, for the scopes in sync.scopes")
    .option("--full", "compare everything again, and retry what was refused")
    .examples("cortex sync", "cortex sync status", "cortex sync conflicts", "cortex sync settle 12 3fa9c1d2")
    .run(syncNow);
  sync
    .command("status")
    .description("what is waiting, refused or in conflict; the server is not asked")
    .run(showStatus);
  sync
    .command("leave")
    .description("after you have left a team: stop obeying the role that it gave this laptop")
    .run(async (cli) => {
      const { ledger, config } = await cli.cortex();
      await forgetRoles(ledger);
      const text = isSyncConfigured(config.sync)
        ? "Sync is still configured, so the next one brings the role back. Remove the sync settings first."
        : "This laptop has no team role now. It keeps what it has.";
      return { json: { configured: isSyncConfigured(config.sync) }, text };
    });
  sync
    .command("conflicts")
    .description("show every version of what was edited in two places at once")
    .run(async (cli) => {
      const json = await conflictsOf(cli);
      const hint = 'Keep one with "cortex sync settle ID VERSION".';
      return { json, text: json.length > 0 ? [...json.map(describeConflict), hint].join("\n\n") : "No conflicts." };
    });
  sync
    .command("settle <id> <version>")
    .description(
      'keep one version (its first characters, or "current") of a memory (12), handoff (h3) or candidate (c4)',
    )
    .run(settle);
};
