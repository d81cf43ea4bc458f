import { constants, createReadStream, existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { chmod, copyFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import Database from "better-sqlite3";
import { CortexError } from "../system/errors.js";
import { fileStamp } from "../system/files.js";
import { IS_WINDOWS } from "../system/windows.js";

export type ForeignRow = Record<string, unknown>;

const ATTEMPTS = 4;
const WAL_HEADER_BYTES = 32;
const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });
const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Changes at a checkpoint and when the log starts over, but not when a commit is appended, which harms no copy. */
async function generation(file: string): Promise<string> {
  const header = await buffer(createReadStream(`${file}-wal`, { end: WAL_HEADER_BYTES - 1 })).catch(() => undefined);
  return `${fileStamp(file)} ${header?.toString("hex")}`;
}

async function copyWithLogs(file: string, copy: string): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = await generation(file);
    for (const suffix of ["", "-wal", "-journal"]) {
      await rm(copy + suffix, { force: true });
      if (!existsSync(file + suffix)) continue;
      await copyFile(file + suffix, copy + suffix, constants.COPYFILE_FICLONE);
      await chmod(copy + suffix, 0o600);
    }
    if ((await generation(file)) === before) return;
  }
  throw new CortexError("conflict", "it keeps changing; close the program that writes it and try again");
}

/**
 * Another program's database, as it stood at one moment. It is read from a private copy, because even a read-only
 * connection creates or changes the `-wal` and `-shm` files beside a database.
 */
export class ForeignDatabase {
  private constructor(
    private readonly native: Database.Database,
    private readonly folder: string,
  ) {}

  static async open(file: string): Promise<ForeignDatabase> {
    const folder = mkdtempSync(join(tmpdir(), "cortex-import-"));
    let native: Database.Database | undefined;
    try {
      await copyWithLogs(realpathSync(file), join(folder, "copy.db"));
      native = new Database(join(folder, "copy.db"));
      native.pragma("journal_mode = DELETE");
      native.pragma("query_only = ON");
      // The connection keeps the copy readable, and a killed import leaves no unredacted text behind.
      // Windows deletes no open file, so there the copy stays until `close`.
      if (!IS_WINDOWS) remove(folder);
      return new ForeignDatabase(native, folder);
    } catch (error) {
      native?.close();
      remove(folder);
      throw error;
    }
  }

  /** Whether there is such a table, with all these columns. */
  has(table: string, ...columns: string[]): boolean {
    const present = this.native.prepare("SELECT name FROM pragma_table_info(?)").pluck().all(table);
    return present.length > 0 && columns.every((column) => present.includes(column));
  }

  count(table: string): number {
    if (!this.has(table)) return 0;
    return this.native
      .prepare(`SELECT count(*) FROM ${quoted(table)}`)
      .pluck()
      .get() as number;
  }

  /** Streams a table's rows, or those whose columns equal `where`. A table that is not there has none. */
  *rows(table: string, where: ForeignRow = {}, orderBy: readonly string[] = []): Generator<ForeignRow> {
    if (!this.has(table)) return;
    const filter = ["1", ...Object.keys(where).map((column) => `${quoted(column)} = ?`)].join(" AND ");
    const order = orderBy.length > 0 ? `ORDER BY ${orderBy.map(quoted).join()}` : "";
    const query = this.native.prepare<unknown[], ForeignRow>(`SELECT * FROM ${quoted(table)} WHERE ${filter} ${order}`);
    yield* query.iterate(...Object.values(where));
  }

  close(): void {
    this.native.close();
    remove(this.folder);
  }
}
