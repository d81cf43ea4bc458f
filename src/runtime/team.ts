import type { Config } from "../config/schema.js";
import { type Access, FULL_ACCESS } from "../memory/access.js";
import { prune } from "../memory/retention.js";
import { hashOfToken } from "../memory/tokens.js";
import type { Writer } from "../model/author.js";
import type { Searcher } from "../recall/types.js";
import { trimAuditLog } from "../store/postgres/audit.js";
import type { Pool } from "../store/postgres/pool.js";
import { openPostgres, type TeamDatabase } from "../store/postgres/store.js";
import { spendRequest, type TokenRow, tenantsWithTokens } from "../store/postgres/tokens.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import type { Log } from "../system/log.js";
import { HOUR_MS } from "../system/time.js";
import { assembleCortex, type Cortex } from "./cortex.js";
import { REBUILDS } from "./open-store.js";

export async function openTeamDatabase({ database }: Config): Promise<TeamDatabase> {
  if (database.url === undefined) {
    throw new CortexError("config", "this is for a team server: set CORTEX_DATABASE_URL to its PostgreSQL URL");
  }
  return openPostgres(database.url, { poolSize: database.pool_size, rebuilds: REBUILDS });
}

/** A request's `directory` is on the caller's machine. Passing it on would check citations against this one's files. */
const withoutFiles = (searcher: Searcher): Searcher => ({
  search: (ledger, request) => searcher.search(ledger, { ...request, directory: undefined }),
  context: (ledger, request) => searcher.context(ledger, { ...request, directory: undefined }),
});

/**
 * One replica of the team server. It has no hooks and no gateway, and keeps all that replicas share in the database.
 */
export class Team {
  readonly pool: Pool;
  /** Belongs to no tenant, so its ledger reaches no row. */
  readonly cortex: Cortex;
  private readonly indexing = new Set<string>();
  private readonly closing = new AbortController();
  private readonly timer = setInterval(() => this.keepUp(), HOUR_MS).unref();

  private constructor(
    env: Environment,
    config: Config,
    log: Log,
    private readonly database: TeamDatabase,
  ) {
    const cortex = assembleCortex(env, config, database.storeOf(""), log);
    this.cortex = { ...cortex, searcher: withoutFiles(cortex.searcher) };
    this.pool = database.pool;
  }

  static async open(env: Environment, config: Config, log: Log): Promise<Team> {
    const team = new Team(env, config, log, await openTeamDatabase(config));
    void team.keepUp();
    return team;
  }

  /** Asks the database each time, so a revocation holds at once on every replica. `allowed` is false past the rate limit. */
  async identify(secrets: readonly string[]): Promise<(TokenRow & { allowed: boolean }) | undefined> {
    if (secrets.length === 0) return undefined;
    return spendRequest(this.pool, secrets.map(hashOfToken), this.cortex.config.team.rate_limit);
  }

  /** The parts as one caller may use them. */
  as(tenant: string, access: Access, writer?: Writer): Cortex {
    this.index(tenant);
    return { ...this.cortex, ledger: this.cortex.ledger.as(this.database.storeOf(tenant), access, writer) };
  }

  private index(tenant: string): void {
    if (this.indexing.has(tenant)) return;
    this.indexing.add(tenant);
    this.cortex.recall.startIndexing(this.cortex.ledger.as(this.database.storeOf(tenant), FULL_ACCESS));
  }

  private async keepUp(): Promise<void> {
    const { team, retention } = this.cortex.config;
    try {
      const tenants = await tenantsWithTokens(this.pool);
      for (const tenant of tenants) this.index(tenant);
      if (team.audit_days > 0) await trimAuditLog(this.pool, team.audit_days);
      // A team server records no traces.
      for (const tenant of retention.source_days > 0 ? tenants : []) {
        await prune(this.as(tenant, FULL_ACCESS).ledger, retention, { signal: this.closing.signal });
      }
    } catch (error) {
      this.cortex.log.failure("upkeep", error);
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.closing.abort();
    await this.cortex.close();
    await this.database.close();
  }
}
