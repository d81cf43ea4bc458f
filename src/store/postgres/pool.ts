import pg from "pg";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import type { Db } from "../store.js";
import { builderOn } from "./dialect.js";
import { waysToConnect } from "./tls.js";

/** Also the longest wait for a free connection. */
const CONNECT_TIMEOUT_MS = 10_000;
/** The driver's own limits, for a database that has gone silent without closing its connections. */
const SHORT_QUERY_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 130_000;

/** Each connection keeps a plan for this many statements. An insert of many rows rarely comes again, so it gets none. */
const MAX_PREPARED = 400;
const MAX_PREPARED_VALUES = 64;

/** It returns nothing, and stores every row or fails. */
const PLAIN_INSERT = /^insert into "(?!.* (?:returning|on conflict|select) )/s;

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
  // Another replica has added a column, which this connection's prepared statement does not have.
  if (error.routine === "RevalidateCachedQuery") return unavailable(error);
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

/** The name under which to prepare a statement, if any. */
type Namer = (text: string, values: unknown[]) => string | undefined;

function statementNamer(): Namer {
  const names = new Map<string, string>();
  return (text, { length }) => {
    if (length === 0 || length > MAX_PREPARED_VALUES) return undefined;
    if (!names.has(text) && names.size < MAX_PREPARED) names.set(text, `s${names.size}`);
    return names.get(text);
  };
}

/** One connection, lent to one caller. Statements that are asked for together travel together, and run in order. */
class BorrowedConnection {
  broken = false;

  constructor(
    private readonly client: pg.PoolClient,
    private readonly nameOf: Namer,
  ) {}

  async query<Row extends object>(text: string, values: unknown[], timeout: number): Promise<pg.QueryResult<Row>> {
    try {
      if (this.broken) throw new Error("the connection was lost");
      const { stream } = (this.client as unknown as pg.Client).connection;
      stream.cork();
      process.nextTick(() => stream.uncork());
      const name = this.nameOf(text, values);
      return await this.client.query<Row>({ text, values, name, query_timeout: timeout } as pg.QueryConfig);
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
  /** Quoted. A statement outside a tenant's transaction has no search path to rely on, so it names the schema. */
  schema = "";
  private readonly ways: pg.ClientConfig[];
  private pool: pg.Pool;
  private direct = false;
  private named?: Namer;
  private readonly nameOf: Namer = (text, values) => this.named?.(text, values);
  /** A connection whose write has just ended. */
  private handedOn?: BorrowedConnection;

  constructor(
    url: string,
    private readonly size: number,
  ) {
    try {
      this.ways = waysToConnect(url);
      const { host, port, database } = new pg.Client(this.ways[0]);
      this.location = `postgres://${host}:${port}/${database}`;
    } catch (error) {
      const hint =
        error instanceof TypeError || error instanceof URIError ? ". Percent-encode any of #/?@% in the password." : "";
      throw new CortexError("config", `database.url cannot be used: ${messageOf(error)}${hint}`);
    }
    this.pool = this.nextWay();
  }

  private nextWay(): pg.Pool {
    const options = { application_name: "cortex", keepAlive: true, pipeline: true, types, max: this.size };
    const pool = new pg.Pool({ ...this.ways.shift(), ...options, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A lost connection fails its next query; without listeners it would also end the process.
    return pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  /** Makes the first connection. The first way that `sslmode` allows and the server accepts holds from then on. */
  async connect(): Promise<void> {
    const reasons = new Set<string>();
    for (;;) {
      try {
        const client = await this.pool.connect();
        const asked = { text: "select pg_backend_pid() as pid", query_timeout: SHORT_QUERY_TIMEOUT_MS };
        const { rows } = await client.query(asked).finally(() => client.release());
        // A pooler announces a process id of its own, and may send the next transaction to another process.
        this.direct = rows[0].pid === Reflect.get(client, "processID");
        return;
      } catch (error) {
        reasons.add(messageOf(error) || String(codeOf(error)));
        if (this.ways.length === 0) throw unavailable([...reasons].join("; "));
        await this.pool.end();
        this.pool = this.nextWay();
      }
    }
  }

  /** Call once the tables are as they will stay. Statements are prepared from then on, unless a pooler is in between. */
  serveFrom(schema: string): void {
    this.schema = pg.escapeIdentifier(schema);
    if (this.direct) this.named = statementNamer();
  }

  get counts(): { open: number; idle: number; waiting: number } {
    return { open: this.pool.totalCount, idle: this.pool.idleCount, waiting: this.pool.waitingCount };
  }

  /**
   * The next writer to a scope starts in the moment that the last one ends, and takes over its connection. Queueing
   * for another would hold up all the writers behind it.
   */
  private async borrow<T>(use: (connection: BorrowedConnection) => Promise<T>, writes = false): Promise<T> {
    const { handedOn, nameOf } = this;
    this.handedOn = undefined;
    const connection =
      handedOn ??
      new BorrowedConnection(await this.pool.connect().catch((error) => Promise.reject(unavailable(error))), nameOf);
    try {
      return await use(connection);
    } finally {
      if (writes && !connection.broken && !this.handedOn) {
        this.handedOn = connection;
        process.nextTick(() => {
          this.handedOn?.release();
          this.handedOn = undefined;
        });
      } else connection.release();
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
  transaction<T>(
    begin: string,
    work: (db: Db) => Promise<T>,
    { timeout = QUERY_TIMEOUT_MS, readOnly = false } = {},
  ): Promise<T> {
    return this.borrow(async (connection) => {
      let open = true;
      // What nobody needs an answer to travels with the next statement. If it fails, so does that, with its error.
      let unanswered: Promise<unknown> = Promise.resolve();
      function send(text: string, values: unknown[], limit: number): Promise<pg.QueryResult> {
        const sent = connection.query(text, values, limit);
        const inOrder = unanswered.then(() => sent);
        for (const each of [sent, inOrder]) each.catch(() => undefined);
        return inOrder;
      }
      const query = async (text: string, values: unknown[]): Promise<Pick<pg.QueryResult, "rows">> => {
        // By then the connection may be inside another tenant's transaction.
        if (!open) throw new Error("a query was made after its transaction had ended");
        if (readOnly || !PLAIN_INSERT.test(text)) return withoutTenant(await send(text, values, timeout));
        unanswered = send(text, values, timeout);
        return { rows: [] };
      };
      unanswered = send(begin, [], SHORT_QUERY_TIMEOUT_MS);
      const rollBack = (): Promise<unknown> =>
        connection.query("rollback", [], SHORT_QUERY_TIMEOUT_MS).catch(() => undefined);
      try {
        const result = await builderOn(query).connection().execute(work);
        open = false;
        // A read has nothing to wait for, and whoever borrows the connection next is served after this.
        if (readOnly) void rollBack();
        else if ((await send("commit", [], timeout)).command !== "COMMIT")
          throw new Error("the transaction was rolled back, since a statement in it failed");
        return result;
      } catch (error) {
        open = false;
        await rollBack();
        throw error;
      }
    }, !readOnly);
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
