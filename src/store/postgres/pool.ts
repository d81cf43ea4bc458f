import pg from "pg";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import type { Db } from "../store.js";
import { builderOn } from "./dialect.js";

/** Also the longest wait for a free connection. */
const CONNECT_TIMEOUT_MS = 10_000;
/** The driver's own limits, for a database that has gone silent without closing its connections. */
const SHORT_QUERY_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 130_000;

const { INT8, NUMERIC } = pg.types.builtins;

/** Ids, counts and sums are numbers, as on SQLite. */
const types = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);

/** The caller is told no more than this; the log gets the `cause`. */
function unavailable(cause: unknown): CortexError {
  const error = new CortexError("unavailable", "the database is unavailable; try again shortly");
  return Object.assign(error, { cause: messageOf(cause) || codeOf(cause) });
}

/** By SQLSTATE. PostgreSQL's messages about data quote that data, so those are never passed on. */
function explain(error: unknown): unknown {
  if (!(error instanceof pg.DatabaseError)) return unavailable(error);
  const code = error.code ?? "";
  if (/^(40|23505|23503|55P03)/.test(code)) {
    return new CortexError("conflict", "another request changed the same data at the same time; try again");
  }
  if (/^(22|54)/.test(code)) {
    return new CortexError("validation", "a value holds a NUL character, or is too large for the database");
  }
  if (code === "53100") return new CortexError("disk_full", "the database's disk is full; nothing was saved");
  if (code === "57014") return new CortexError("timeout", "the database took too long; nothing was saved");
  // 25006 is a primary that has become a standby.
  return /^(08|53|57|58|25006|25P03)/.test(code) ? unavailable(error) : error;
}

/** `select *` gives the same row as on SQLite, so a row that is passed on whole carries no tenant with it. */
function withoutTenant(result: pg.QueryResult): pg.QueryResult {
  // A text of several statements gives a list of results, which has no `fields`.
  if (result.fields?.some(({ name }) => name === "tenant")) {
    result.rows = result.rows.map(({ tenant: _tenant, ...row }) => row);
  }
  return result;
}

/** One connection, lent to one caller. */
class BorrowedConnection {
  private broken = false;

  constructor(private readonly client: pg.PoolClient) {}

  async query<Row extends object>(text: string, values: unknown[], timeout: number): Promise<pg.QueryResult<Row>> {
    try {
      if (this.broken) throw new Error("the connection was lost");
      return await this.client.query<Row>({ text, values, query_timeout: timeout } as pg.QueryConfig);
    } catch (thrown) {
      const error = explain(thrown);
      this.broken ||= codeOf(error) === "unavailable";
      throw error;
    }
  }

  release(): void {
    this.client.release(this.broken);
  }
}

/** Connections that are made as needed and dropped when they fail, so there is no reconnecting to do. */
export class Pool {
  /** The URL without credentials or options. */
  readonly location: string;
  private readonly pool: pg.Pool;

  constructor(url: string, size: number) {
    const options = { connectionString: url, application_name: "cortex", keepAlive: true, types };
    try {
      const { host, port, database } = new pg.Client(options);
      this.location = `postgres://${host}:${port}/${database}`;
    } catch (error) {
      const hint = "Percent-encode any of #/?@% in the password";
      throw new CortexError("config", `database.url cannot be used: ${messageOf(error)}. ${hint}.`);
    }
    this.pool = new pg.Pool({ ...options, max: size, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A lost connection fails its next query; without listeners it would also end the process.
    this.pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  get counts(): { open: number; idle: number; waiting: number } {
    return { open: this.pool.totalCount, idle: this.pool.idleCount, waiting: this.pool.waitingCount };
  }

  private async borrow<T>(use: (connection: BorrowedConnection) => Promise<T>): Promise<T> {
    const connection = new BorrowedConnection(
      await this.pool.connect().catch((error) => Promise.reject(unavailable(error))),
    );
    try {
      return await use(connection);
    } finally {
      connection.release();
    }
  }

  /** One quick statement, outside any tenant. */
  rows<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    return this.borrow(async (connection) => (await connection.query<Row>(text, values, SHORT_QUERY_TIMEOUT_MS)).rows);
  }

  async ping(): Promise<void> {
    await this.rows("select");
  }

  /** `begin` opens the transaction and may hold further statements. A `timeout` of 0 is none. */
  transaction<T>(begin: string, work: (db: Db) => Promise<T>, timeout = QUERY_TIMEOUT_MS): Promise<T> {
    return this.borrow(async (connection) => {
      let open = true;
      const query = async (text: string, values: unknown[] = []): Promise<pg.QueryResult> => {
        // By then the connection may be inside another tenant's transaction.
        if (!open) throw new Error("a query was made after its transaction had ended");
        return withoutTenant(await connection.query(text, values, timeout));
      };
      try {
        await connection.query(begin, [], SHORT_QUERY_TIMEOUT_MS);
        const result = await builderOn(query).connection().execute(work);
        open = false;
        const { command } = await connection.query("commit", [], timeout);
        if (command !== "COMMIT") throw new Error("the transaction was rolled back, since a statement in it failed");
        return result;
      } catch (error) {
        open = false;
        await connection.query("rollback", [], SHORT_QUERY_TIMEOUT_MS).catch(() => undefined);
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
