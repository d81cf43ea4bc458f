import { Option } from "commander";
import { z } from "zod";
import { loadConfig } from "../../config/load.js";
import { readAudit, recordTokenChange } from "../../memory/audit.js";
import { createToken, listTokens, type NewToken, type Pool, revokeToken, type TokenRow } from "../../memory/tokens.js";
import { RIGHTS } from "../../model/rights.js";
import { splitGlobs } from "../../scope/glob.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { jsonLog, type Log } from "../../system/log.js";
import { validate } from "../../system/validate.js";
import { type Cli, type CliCommand, integer, type Output, table } from "../command.js";

/** JSON lines on stderr. Callers are told only that the database is away; the operator is told why. */
function serverLog(): Log {
  const log = jsonLog((line) => process.stderr.write(line));
  const withCause = (error: unknown): unknown =>
    error instanceof CortexError && error.cause ? `${error.message} (${messageOf(error.cause)})` : error;
  return { ...log, failure: (area, error) => log.failure(area, withCause(error)) };
}

export async function serveTeam(cli: Cli, { auth }: { auth: boolean }, signalled: Promise<string>): Promise<void> {
  if (!auth)
    throw new CortexError("invalid_request", "--no-auth is not for the team server, where a token names the tenant");
  const { config, warnings } = loadConfig(cli.env);
  const log = serverLog();
  for (const warning of warnings) log.failure("config", warning);
  const { startTeamServer } = await import("../../http/team/server.js");
  const server = await startTeamServer(cli.env, config, log);
  const { location, comparesVectors } = server.team.cortex.ledger.database;
  log.info("server", "listening", {
    url: server.url,
    database: location,
    pgvector: comparesVectors,
    pid: process.pid,
  });
  log.info("server", "stopping", { reason: await signalled });
  await server.close();
  log.info("server", "stopped");
}

/** These commands work on the database itself, so whoever has its URL is the operator of every tenant. */
function onDatabase<Args extends unknown[]>(run: (pool: Pool, cli: Cli, ...args: Args) => Promise<Output>) {
  return async (cli: Cli, ...args: Args) => {
    const { openTeamDatabase } = await import("../../runtime/team.js");
    const database = await openTeamDatabase(loadConfig(cli.env).config);
    return run(database.pool, cli, ...args).finally(() => database.close());
  };
}

function stateOf({ revoked_at, expires_at }: TokenRow): string {
  if (revoked_at) return "revoked";
  if (!expires_at) return "active";
  return expires_at > new Date() ? `until ${expires_at.toISOString()}` : "expired";
}

const tokenTable = (tokens: readonly TokenRow[]): string =>
  table([
    ["ID", "TENANT", "NAME", "ROLE", "STATE", "SCOPES"],
    ...tokens.map((each) => [each.id, each.tenant, each.name, each.role, stateOf(each), each.scopes.join(",")]),
  ]);

const auditOptions = z.object({
  tenant: z.string(),
  tokenId: z.guid().optional(),
  before: z.guid().optional(),
  limit: z.int().min(1).max(100_000),
});

/** `tokens` is the `token` command, which by itself prints the local one. */
export function addTeamCommands(program: CliCommand, tokens: CliCommand): void {
  tokens
    .command("create")
    .description("make a token for the team server; it is shown once")
    .requiredOption("--tenant <name>", "whose data it reaches; a new name starts a new tenant")
    .requiredOption(
      "--scopes <globs...>",
      "the scopes that it reaches, separated by commas; * matches anything, / and : too",
    )
    .addOption(new Option("--role <role>", "each includes those before it").choices(RIGHTS).makeOptionMandatory())
    .option("--name <text>", "whose it is; shown as the author of what it writes")
    .option("--expires <when>", "a span such as 90d or 12h, or a time such as 2031-01-31")
    .examples("cortex token create --tenant acme --scopes 'git:github.com/acme/*' --role write --expires 90d")
    .run(
      onDatabase(async (pool, cli, options: NewToken & { tenant: string }) => {
        const created = await createToken(pool, { ...options, scopes: options.scopes.flatMap(splitGlobs) });
        await recordTokenChange(pool, "token create", created);
        if (!cli.options.json) cli.progress(tokenTable([created]));
        return { json: created, text: created.token };
      }),
    );

  tokens
    .command("list")
    .description("list the team server's tokens, without their secrets")
    .option("--tenant <name>", "only this tenant's")
    .run(
      onDatabase(async (pool, _cli, { tenant }: { tenant?: string }) => {
        const found = await listTokens(pool, tenant);
        return { json: found, text: found.length > 0 ? tokenTable(found) : "There are no tokens." };
      }),
    );

  tokens
    .command("revoke")
    .description("end a token at once, on every replica")
    .argument("<id>", "its id, or the token itself")
    .option("--tenant <name>", "only if it is this tenant's")
    .run(
      onDatabase(async (pool, _cli, id: string, { tenant }: { tenant?: string }) => {
        const revoked = await revokeToken(pool, id, tenant);
        await recordTokenChange(pool, "token revoke", revoked);
        return { json: revoked, text: `Revoked ${revoked.id}.` };
      }),
    );

  program
    .command("audit")
    .description("read a team server's audit log, newest first")
    .requiredOption("--tenant <name>", "whose log")
    .option("--token-id <id>", "only this token's requests")
    .option("--before <id>", "only entries older than this one; --json shows the ids")
    .option("--limit <n>", "how many", integer, 100)
    .examples("cortex audit --tenant acme --scope git:github.com/acme/app")
    .run(
      onDatabase(async (pool, cli, options: unknown) => {
        const { tenant, tokenId, ...page } = validate(auditOptions, options);
        const entries = await readAudit(pool, tenant, { ...page, token_id: tokenId, scope_id: cli.options.scope });
        const rows = entries.map(({ time, token_id, status, action, scope_id, target, targets }) => [
          time.toISOString(),
          token_id ?? "operator",
          status,
          action,
          scope_id ?? "",
          target ?? targets?.join(",") ?? "",
        ]);
        const text = table([["TIME", "TOKEN", "STATUS", "ACTION", "SCOPE", "TARGET"], ...rows]);
        return { json: entries, text: rows.length > 0 ? text : "There are no entries." };
      }),
    );
}
