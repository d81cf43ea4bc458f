import { setTimeout as sleep } from "node:timers/promises";
import type Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import { openDatabase } from "../../sqlite/driver.js";
import { CortexError, codeOf, messageOf } from "../../system/errors.js";
import { WRITER_FUNCTION } from "../schema/sqlite.js";
import type { Db, Tables } from "../store.js";

const BUSY_WAIT_MS = 30_000;
const MAX_CACHED_STATEMENTS = 200;

export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "");

/** A fault that lasts until someone acts has `details.fault`, or the code `disk_full`. */
export function explain(error: unknown, file: string): unknown {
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
  if (isDamage(error)) {
    const message = `${file} is damaged (${messageOf(error)}). Run "cortex repair".`;
    return new CortexError("unavailable", message, { fault: "damaged" });
  }
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EROFS|EACCES|EPERM)/.test(code)) {
    const message = `cannot write to ${file}: it is read-only here, as in a sandbox (${messageOf(error)}). Nothing was saved.`;
    return new CortexError("unavailable", message, { fault: "read_only" });
  }
  if (code.startsWith("SQLITE_IOERR")) {
    return new CortexError("unavailable", `cannot use ${file}: ${messageOf(error)}. Run "cortex doctor".`);
  }
  return error;
}

/** Waits for another process without blocking the event loop, as SQLite's own busy timeout would. */
export async function whenFree<T>(attempt: () => T, patienceMs = BUSY_WAIT_MS): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!codeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() >= deadline) throw error;
      await sleep(1 + Math.random() * 10);
    }
  }
}

/** One connection, used by one caller at a time. */
export class SqliteConnection {
  readonly native: Database.Database;
  private readonly db: Db;
  private readonly statements = new LRUCache<string, Database.Statement>({ max: MAX_CACHED_STATEMENTS });

  constructor(
    private readonly file: string,
    timeout: number,
    /** Is opened in memory in place of the file. */
    image?: Buffer,
  ) {
    this.native = openDatabase(image ?? file, { timeout });
    // Whatever is deleted or replaced may be purged later, when nothing could find its old bytes.
    this.native.pragma("secure_delete = ON");
    this.native.function(WRITER_FUNCTION, () => null);
    const database = { prepare: (sql: string) => this.prepare(sql), close: () => undefined };
    this.db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  }

  private prepare(sql: string): Database.Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      // SQLite plans with the value of a bare `limit ?`, and so compiles the statement again at every use.
      statement = this.native.prepare(sql.replaceAll(" limit ?", " limit +?"));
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
