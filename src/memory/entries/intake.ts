import type { Author } from "../../model/author.js";
import type { Right } from "../../model/rights.js";
import { withdrawnIn } from "../../store/archive.js";
import type { Authored } from "../../store/authors.js";
import { type Change, tombstonesOf } from "../../store/changes.js";
import { uuidsOf } from "../../store/rows.js";
import { scopeByKey } from "../../store/scopes.js";
import { authorColumns, authorOf, isResent } from "../authors.js";
import type { Kind, RevisedKind } from "../kinds/kind.js";
import { MEMORIES } from "../kinds/memory.js";
import type { ScopeWrite } from "../ledger.js";
import type { Entry, FixedEntry, RevisionEntry } from "./schema.js";

/**
 * Who takes entries in, which decides what is admitted:
 * - the `server` trusts no sender, and makes the decisions that need a single judge;
 * - a `laptop` takes the server's word;
 * - an `import` takes local rows too, and only ever adds. What it stores counts as this database's own work.
 */
export type Side = "server" | "laptop" | "import";

export const byUuid = <Row extends { uuid: string }>(rows: readonly Row[]): Map<string, Row> =>
  new Map(rows.map((row) => [row.uuid, row]));

/** A batch of entries on its way into a scope, inside the transaction that stores it. */
export class Intake {
  /** `reason` is kept and shown, so it never quotes stored text. `home` is the other scope that holds the row. */
  readonly refused: { entry: Entry; reason: string; home?: string; final?: boolean }[] = [];
  /** How many entries were news. */
  applied = 0;
  /** How many were left out because their row has been purged. */
  leftOut = 0;
  /** Whether this side made changes of its own, which the sender has yet to learn. */
  answered = false;
  /** The author that was recorded for each new entry. */
  readonly authors = new Map<Entry, Author | undefined>();
  /** Entries that were here already, under another author. */
  readonly reattributed = new Map<Entry, Author | undefined>();
  /** On a laptop, the id of its own token. */
  self?: string | null;
  /** For storing what the sender said, which need not be sent back. */
  readonly received: ScopeWrite;
  /** For what this side decides. */
  readonly own: ScopeWrite;

  constructor(
    write: ScopeWrite,
    public entries: readonly Entry[],
    readonly side: Side,
    /** Lets an import bring purged rows back. */
    private readonly includePurged = false,
  ) {
    const asReceived = (change: Change): Change => ({ ...change, reach: change.reach ?? "received" });
    this.received = side === "import" ? write : { ...write, log: (changes) => write.log(changes.map(asReceived)) };
    this.own = {
      ...write,
      counted: true,
      log: (changes) => {
        this.answered ||= changes.length > 0;
        return write.log(changes);
      },
    };
  }

  of<Type extends FixedEntry["type"]>(type: Type): FixedEntry<Type>[] {
    return this.entries.filter((entry): entry is FixedEntry<Type> => entry.type === type);
  }

  revisionsOf({ name }: RevisedKind): RevisionEntry[] {
    return this.entries.filter((entry): entry is RevisionEntry => entry.type === name);
  }

  /** The author's columns for an entry that is being stored. */
  attribute(entry: Entry): Required<Authored> {
    const author = authorOf(this.own, entry.resent) ?? (this.side === "server" ? undefined : entry.writer);
    this.authors.set(entry, author);
    return authorColumns(author);
  }

  /** For an entry that is here already. A laptop takes the server's word, and an author may claim what was resent. */
  reattribute(entry: Entry, stored: Authored): void {
    const { writer_id, written_at } = authorColumns(entry.writer);
    if (isResent({ writer_id }) && this.side === "laptop" && stored.writer_id === this.self) return;
    if (this.side === "laptop" && (writer_id !== stored.writer_id || written_at !== stored.written_at))
      this.reattributed.set(entry, entry.writer);
    if (this.side === "server" && isResent(stored) && !entry.resent) this.reattributed.set(entry, authorOf(this.own));
  }

  may(right: Right, scopeId = this.own.scope.scope_id): boolean {
    return this.own.access(scopeId, right);
  }

  refuse(entry: Entry, reason: string, home?: string): void {
    this.refused.push({ entry, reason, home });
  }

  /** Refuses what the token may not do. The sender then takes the change back. */
  forbid(entry: Entry, reason: string): void {
    this.refused.push({ entry, reason, final: true });
  }

  isHere(row: { scope_key: number }): boolean {
    return row.scope_key === this.own.scope.id;
  }

  /** The id of the scope that holds a row, if the sender may know it. */
  async homeOf(row: { scope_key: number }): Promise<string | undefined> {
    const { scope_id } = await scopeByKey(this.own.db, row.scope_key);
    return this.may("read", scope_id) ? scope_id : undefined;
  }

  async refuseAsForeign(entry: Entry, row: { scope_key: number }): Promise<void> {
    const home = await this.homeOf(row);
    const reason = this.side === "import" ? `another scope holds this ${entry.type} here` : undefined;
    this.refuse(
      entry,
      reason ?? (home ? `the ${this.side} has it in the scope ${home}` : "its id cannot be used"),
      home,
    );
  }

  /** Which of these rows must not be made again: those purged here, or in a scope that may have been merged with it. */
  async purged({ name }: Kind, uuids: readonly string[]): Promise<Set<string>> {
    const { db, scope } = this.own;
    const found = this.includePurged ? [] : await tombstonesOf(db, name, uuids);
    const tombstones = found.filter(({ scope_id }) => this.may("read", scope_id));
    // A purge that was not synced cleared only this copy, and the team's may fill it again.
    if (this.side !== "import") return new Set(uuidsOf(tombstones.filter(({ reach }) => reach !== "local")));
    // Under its old UUID, a memory that has been made personal would be shared again.
    return new Set(uuidsOf([...tombstones, ...(name === MEMORIES.name ? await withdrawnIn(db, scope.id) : [])]));
  }
}
