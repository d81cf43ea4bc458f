import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import { FORMAT_VERSION, migrate, refuseNewerFormat, type Tables } from "../migrations.js";
import type { Db, Store } from "../store.js";
import { sqliteDdl } from "./ddl.js";
import { openDatabase } from "./driver.js";

/** "Crtx", in the file's header: tells this database from the Go program's, which has the same name. */
const APPLICATION_ID = 0x43727478;
const BUSY_WAIT_MS = 30_000;
const MAX_CACHED_STATEMENTS = 200;

function explain(error: unknown, file: string): unknown {
  const code = codeOf(error) ?? "";
  if (/^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)/.test(code)) {
    return new CortexError(
      "disk_full",
      `cannot write to ${file}: the disk is full. Nothing was saved; free some space.`,
    );
  }
  if (code.startsWith("SQLITE_BUSY")) {
    return new CortexError("unavailable", `another process has held ${file} for too long; try again`);
  }
  if (/^SQLITE_(CORRUPT|NOTADB|READONLY|CANTOPEN|IOERR)/.test(code)) {
    return new CortexError("unavailable", `cannot use ${file}: ${messageOf(error)}. Run "cortex doctor".`);
  }
  return error;
}

/** Waits for another process without blocking the event loop, as SQLite's own busy timeout would. */
async function whenFree<T>(attempt: () => T): Promise<T> {
  const deadline = Date.now() + BUSY_WAIT_MS;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!codeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      await sleep(1 + Math.random() * 10);
    }
  }
}

/** One connection, used by one caller at a time. */
class Connection {
  readonly native: Database.Database;
  private readonly db: Db;
  private readonly statements = new LRUCache<string, Database.Statement>({ max: MAX_CACHED_STATEMENTS });

  constructor(
    private readonly file: string,
    timeout: number,
  ) {
    this.native = openDatabase(file, { timeout });
    const database = { prepare: (sql: string) => this.prepare(sql), close: () => undefined };
    this.db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  }

  private prepare(sql: string): Database.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.native.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  async alone<T>(work: (db: Db) => Promise<T>): Promise<T> {
    try {
      return await this.db.connection().execute(work);
    } catch (error) {
      throw explain(error, this.file);
    }
  }

  transaction<T>(begin: "BEGIN" | "BEGIN IMMEDIATE", work: (db: Db) => Promise<T>): Promise<T> {
    return this.alone(async (db) => {
      await whenFree(() => this.prepare(begin).run());
      try {
        const result = await work(db);
        this.prepare("COMMIT").run();
        return result;
      } finally {
        if (this.native.inTransaction) this.prepare("ROLLBACK").run();
      }
    });
  }

  close(): Promise<void> {
    return this.alone(async () => void this.native.close());
  }
}

function checkedFormat(native: Database.Database, file: string): number {
  const header =
    "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) AS objects FROM sqlite_schema)";
  const found = native.prepare(header).get() as { application_id: number; user_version: number; objects: number };
  refuseNewerFormat(found.user_version, file);
  if (found.objects > 0 && found.application_id !== APPLICATION_ID) {
    throw new CortexError("config", `${file} belongs to another program; set CORTEX_HOME to a folder of its own`);
  }
  return found.user_version;
}

async function prepareFile(writer: Connection, file: string): Promise<void> {
  const { native } = writer;
  const format = await whenFree(() => checkedFormat(native, file));
  await whenFree(() => native.pragma("journal_mode = WAL"));
  // In WAL mode, NORMAL keeps every commit through the death of the process; a power cut can lose the last ones.
  native.pragma("synchronous = NORMAL");
  native.pragma(`journal_size_limit = ${64 * 1024 * 1024}`);
  if (format === FORMAT_VERSION) return;
  await writer.transaction("BEGIN IMMEDIATE", async (db) => {
    // Another process may have migrated while this one waited.
    await migrate(sqliteDdl(db), checkedFormat(native, file));
    native.pragma(`application_id = ${APPLICATION_ID}`);
    native.pragma(`user_version = ${FORMAT_VERSION}`);
  });
}

/** `secure_delete` would miss copies that page splits leave behind, so the file is rewritten and its log emptied. */
async function scrub({ native }: Connection): Promise<void> {
  await whenFree(() => native.exec("VACUUM"));
  await whenFree(() => {
    const [result] = native.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
    if (result?.busy) throw new Database.SqliteError("a reader still needs the log", "SQLITE_BUSY");
  });
}

/** Opens the database, creating or migrating it. Any number of processes may do so at once. */
export async function openSqliteStore(file: string): Promise<Store> {
  let writer: Connection | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // SQLite gives its log files the mode of the database. Closing an open one would drop this process's locks.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    writer = new Connection(file, 0);
    await prepareFile(writer, file);
    return sqliteStore(file, writer, new Connection(file, 5000));
  } catch (error) {
    writer?.native.close();
    throw explain(error, file);
  }
}

/** `data_version` tells of other connections' commits, and a trigger of this one's deletions. */
function watchHookState({ native }: Connection): () => string | undefined {
  const dataVersion = native.prepare("PRAGMA data_version").pluck();
  let deletions = 0;
  native.function("count_deletion", () => deletions++);
  native.exec("CREATE TEMP TRIGGER state_deleted AFTER DELETE ON hook_state BEGIN SELECT count_deletion(); END");
  return () => (native.inTransaction ? undefined : `${dataVersion.get()} ${deletions}`);
}

function sqliteStore(file: string, writer: Connection, reader: Connection): Store {
  reader.native.pragma("query_only = ON");
  return {
    tenant: "",
    ids: "integer",
    location: file,
    read: (work) => reader.transaction("BEGIN", work),
    write: (work) => writer.transaction("BEGIN IMMEDIATE", work),
    // A write transaction already excludes every other writer.
    lockScope: async () => undefined,
    hookStateStamp: watchHookState(writer),
    scrub: () => writer.alone(() => scrub(writer)),
    close: async () => {
      await reader.close();
      await writer.close();
    },
  };
}
