// Fills a new database with the rows of a damaged one, under their old ids, and with those of backups in the gaps.
import type Database from "better-sqlite3";
import { markOf } from "../purge-marks.js";
import type { Table } from "../schema/declare.js";
import { HOOK_TABLES } from "../schema/hooks.js";
import { SEARCH_TABLES } from "../schema/search.js";
import { SYNC_TABLES } from "../schema/sync.js";
import { TABLES } from "../schema/tables.js";
import type { Purges } from "./copies.js";
import type { Row, Salvage } from "./salvage.js";

/** Made again from the other rows. Without `imported_files`, the next import reads every transcript for lost turns. */
const DERIVED = [...Object.keys(SEARCH_TABLES), "cited_paths", "imported_files"];
/** Working data, which is of no use once it is old, and of which a purge leaves no record. */
const PASSING = [...Object.keys(HOOK_TABLES), ...Object.keys(SYNC_TABLES)].filter((table) => table !== "machine");
/** The record of purges comes first, because it decides which other rows may come back. */
const FIRST = ["scopes", "changes", "purge_marks"];
const KEPT = Object.keys(TABLES).filter((table) => !DERIVED.includes(table));
/** These change after a row is stored, so an index knows them better than a backup does. */
const PLACE = ["scope_key", "position", "source_id", "hidden_at"];

export interface Refilled {
  salvaged: number;
  from_backup: number;
  damaged: boolean;
}

type Backup = { purges: Set<string>; predatesPurge: boolean };

const tombstoneKey = ({ uuid, stamp }: Record<string, unknown>): string => `${uuid} ${stamp}`;
const markKey = ({ session, purged_at }: Record<string, unknown>): string => `${session} ${purged_at}`;

export class Refill {
  readonly tables = new Map<string, Refilled>();
  /** The backups that gave a row. */
  readonly used = new Set<string>();
  /** The backups of some other database, whose ids name other rows. */
  readonly foreign = new Set<string>();
  private readonly statements = new Map<string, Database.Statement>();
  private readonly backups = new Map<Salvage, Backup | undefined>();

  /** `native` is in a transaction, with foreign keys off. `candidates` are newest first. */
  constructor(
    private readonly native: Database.Database,
    private readonly damaged: Salvage,
    private readonly candidates: readonly Salvage[],
    private readonly predatesPurge: (backup: string) => boolean,
  ) {}

  run(purges: Purges): void {
    for (const table of KEPT) this.salvage(table);
    for (const table of FIRST) this.fillGaps(table);
    this.nameLostScopes();
    this.restorePurges(purges);
    for (const table of KEPT) if (!FIRST.includes(table) && !PASSING.includes(table)) this.fillGaps(table);
  }

  /** What the indexes say of the rows that are still missing. */
  missing(table: string): Row[] {
    return [...this.damaged.register(table).rows.values()].filter(({ id }) => !this.has(table, id));
  }

  /** Call last: drops the rows whose owner is lost, and sets what is counted from the rows. */
  settle(): void {
    for (const [table, { columns }] of Object.entries<Table>(TABLES)) {
      for (const [column, { spec }] of Object.entries(columns)) {
        if (spec.owner) this.native.exec(`DELETE FROM ${table} WHERE ${column} NOT IN (SELECT id FROM ${spec.owner})`);
      }
    }
    // The id of a lost row must not come to name another.
    const last = [...this.damaged.rows("sqlite_sequence")].map(({ name, seq }) => [name, seq]);
    for (const [table, { damaged }] of this.tables) {
      for (const { id } of damaged ? this.missing(table) : []) last.push([table, id]);
    }
    for (const [name, seq] of last) {
      if (this.sql("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?").run(seq, name).changes === 0)
        this.sql("INSERT INTO sqlite_sequence VALUES (?, ?)").run(name, seq);
    }
    // The next sync compares everything, and so brings back what the team has.
    this.native.exec(`UPDATE sync_scopes SET pulled = NULL, newest = NULL, pushed = 0,
      resend_through = (SELECT coalesce(max(id), 0) FROM changes)`);
  }

  /** Gives a scope to the rows that have lost theirs, and brings each scope's own row in line with what it holds. */
  settleScopes(): void {
    const keys = ["sources", "memories", "records"].map((table) => `SELECT scope_key FROM ${table}`).join(" UNION ");
    for (const key of this.sql(keys).pluck().all() as number[]) this.addScope(key, `recovered-${key}`);
    this.native.exec(`
      UPDATE scopes SET known = 1, merged_into = NULL WHERE id IN (${keys});
      UPDATE scopes SET merged_into = NULL WHERE merged_into NOT IN (SELECT id FROM scopes);
      UPDATE scopes SET last_position = max(last_position,
        coalesce((SELECT max(position) FROM sources WHERE scope_key = scopes.id), 0),
        coalesce((SELECT max(position) FROM cursors WHERE scope_key = scopes.id), 0))`);
  }

  private sql(text: string): Database.Statement {
    const statement = this.statements.get(text) ?? this.native.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }

  private has(table: string, id: unknown): boolean {
    return this.sql(`SELECT 1 FROM ${table} WHERE id = ?`).get(id) !== undefined;
  }

  /** Returns 1 if the row was new. A column that today's format lacks is left out. */
  private insert(table: string, row: Record<string, unknown>): number {
    const { columns } = (TABLES as Record<string, Table>)[table] as Table;
    const names = Object.keys(row).filter((name) => name === "id" || name in columns);
    const text = `INSERT OR IGNORE INTO ${table} ("${names.join('", "')}") VALUES (${names.map(() => "?")})`;
    return this.sql(text).run(names.map((name) => row[name])).changes;
  }

  private salvage(table: string): void {
    let salvaged = 0;
    for (const row of this.damaged.rows(table)) salvaged += this.insert(table, row);
    this.tables.set(table, { salvaged, from_backup: 0, damaged: !this.damaged.isWhole(table) });
  }

  private fillGaps(table: string): void {
    const counts = this.tables.get(table) as Refilled;
    if (!counts.damaged) return;
    for (const row of this.damaged.strayRows(table)) counts.salvaged += this.insertIfAlive(table, row);
    const listed = this.damaged.register(table).whole;
    for (const candidate of this.candidates) {
      if (listed && this.missing(table).length === 0) return;
      const backup = this.admit(candidate);
      if (!backup) continue;
      const before = counts.from_backup;
      for (const rows of [candidate.rows(table), candidate.strayRows(table)]) {
        for (const row of rows) counts.from_backup += this.insertIfAlive(table, row, backup);
      }
      if (counts.from_backup > before) this.used.add(candidate.file);
      // What only an older backup has was deleted on purpose.
      if (!listed && candidate.isWhole(table)) return;
    }
  }

  /** Every change has a random stamp, so a database with another history differs in the changes that both have. */
  private admit(salvage: Salvage): Backup | undefined {
    if (this.backups.has(salvage)) return this.backups.get(salvage);
    const purges = new Set([...salvage.rows("purge_marks")].map(markKey));
    const differs = (table: string, column: string, row: Row): boolean =>
      this.sql(`SELECT 1 FROM ${table} WHERE id = ? AND ${column} != ?`).get(row.id, row[column]) !== undefined;
    let foreign = [...salvage.rows("scopes")].some((row) => differs("scopes", "scope_id", row));
    for (const row of salvage.rows("changes")) {
      foreign ||= differs("changes", "stamp", row);
      if (row.op === "purge") purges.add(tombstoneKey(row));
    }
    if (foreign) this.foreign.add(salvage.file);
    this.backups.set(salvage, foreign ? undefined : { purges, predatesPurge: this.predatesPurge(salvage.file) });
    return this.backups.get(salvage);
  }

  private insertIfAlive(table: string, row: Row, backup?: Backup): number {
    if (this.has(table, row.id)) return 0;
    const register = this.damaged.register(table);
    const known = register.rows.get(row.id);
    if (known ? (known.uuid ?? row.uuid) !== row.uuid : register.whole || this.wasPurged(table, row, backup)) return 0;
    // A purged row's revisions and prompts have no tombstones of their own.
    for (const [column, { spec }] of Object.entries(((TABLES as Record<string, Table>)[table] as Table).columns)) {
      if (!spec.owner || spec.owner === "scopes" || this.has(spec.owner, row[column])) continue;
      if (backup && !this.damaged.register(spec.owner).rows.has(row[column] as number)) return 0;
    }
    const place = PLACE.flatMap((column) => (known?.[column] === undefined ? [] : [[column, known[column]]]));
    // A session's summary is erased in its place, which leaves no tombstone.
    const erased = table === "sessions" && backup?.predatesPurge && { summary: null };
    return this.insert(table, { ...row, ...Object.fromEntries(place), ...erased });
  }

  /** A purge that the backup itself records came before it, so a row that it holds all the same was stored again. */
  private wasPurged(table: string, row: Row, backup?: Backup): boolean {
    const isNews = (key: string): boolean => !backup?.purges.has(key);
    if (table === "sessions") {
      const marks = this.sql(`SELECT session, purged_at FROM purge_marks WHERE purged_at >= ?
        AND (session = ? OR session = '' AND scope_key IN (SELECT id FROM scopes WHERE scope_id = ?))`);
      const found = marks.all(row.started_at, markOf(String(row.session_id)), row.scope_id) as Row[];
      return found.map(markKey).some(isNews);
    }
    if (table === "changes" || row.uuid === undefined) return false;
    const tombstones = this.sql("SELECT uuid, stamp FROM changes WHERE op = 'purge' AND uuid = ?").all(row.uuid);
    return (tombstones as Row[]).map(tombstoneKey).some(isNews);
  }

  private addScope(id: number, scope_id: unknown): void {
    this.insert("scopes", { id, scope_id, known: 0, last_position: 0, created_at: new Date().toISOString() });
  }

  private nameLostScopes(): void {
    for (const { id, scope_id } of this.missing("scopes")) this.addScope(id, scope_id);
  }

  private restorePurges({ tombstones, marks }: Purges): void {
    const keyOf = (scopeId: string): unknown =>
      this.sql("SELECT id FROM scopes WHERE scope_id = ?").pluck().get(scopeId);
    const present = this.sql("SELECT 1 FROM changes WHERE op = 'purge' AND uuid = ? AND stamp = ?");
    // One whose scope is lost does its work here, and `settle` drops it.
    for (const { scope_id, ...tombstone } of tombstones) {
      if (present.get(tombstone.uuid, tombstone.stamp)) continue;
      this.insert("changes", { ...tombstone, op: "purge", scope_key: keyOf(scope_id) ?? 0 });
    }
    const mark = this.sql(`INSERT INTO purge_marks (scope_key, session, purged_at) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET purged_at = max(purged_at, excluded.purged_at)`);
    for (const { scope_id, session, purged_at } of marks) mark.run(keyOf(scope_id) ?? 0, session, purged_at);
  }
}
