// A laptop's record of how far each scope is synced. A cursor moves in the transaction that stores what it passes, so
// a crash repeats a page or has both.

import { z } from "zod";
import type { Author, Writer } from "../../model/author.js";
import type { PulledScope } from "../../model/sync.js";
import {
  countChanges,
  deleteReceivedPurges,
  type LogFilter,
  logHeads,
  markPurgesAnswered,
} from "../../store/changes.js";
import { findScope, type ScopeRow } from "../../store/scopes.js";
import type { Db } from "../../store/store.js";
import {
  clearRefusals,
  deleteRefusalsOf,
  everyScope,
  firstRefusedChange,
  insertRefusals,
  noteRun,
  type RefusalRow,
  readRun,
  type SyncScope,
  saveSyncScope,
  syncScopes,
} from "../../store/sync-state.js";
import { setAuthors } from "../entries/authors.js";
import { type Outgoing, type Page, type Room, readPage } from "../entries/outgoing.js";
import type { Entry, RevisionEntry } from "../entries/schema.js";
import { namesOf } from "../erase.js";
import type { RevisedKind } from "../kinds/kind.js";
import { REVISED_KINDS } from "../kinds/registry.js";
import type { Ledger } from "../ledger.js";
import { receive } from "./receive.js";
import { rollBack } from "./roll-back.js";

export type { SyncScope };
export type Refused = Omit<RefusalRow, "change_id"> & { by: "server" | "laptop"; rolled_back?: boolean; copy?: string };
/** A local change that the server would not take. `home` is the other scope in which it has the row. */
export type Declined = Outgoing & { reason: string; home?: string; final?: boolean };

const KEPT_ROLLBACKS = 20;

export const toRefused = ({ change_id, ...row }: RefusalRow): Refused => ({
  ...row,
  by: change_id === null ? "laptop" : "server",
});

/** Which local changes the server has yet to answer for. A source that may have been sent can always be purged. */
export const unsent = ({ pushed, resend_through, sources }: SyncScope): LogFilter => ({
  after: pushed,
  receivedThrough: resend_through,
  sources: ({ on: "all", was: "purges", off: "none" } as const)[sources],
});

const START = { pulled: null, newest: null, pushed: 0, resend_through: 0 };

export const freshCursor = (scope_id: string, sources: boolean): SyncScope => ({
  scope_id,
  ...START,
  sources: sources ? "on" : "off",
  access: null,
  writer_id: null,
  written_by: null,
});

const word = z.string().max(40).catch("unknown");
/** As much of an entry as names it, even of one that this version cannot read. */
const named = z.object({ type: word, uuid: word, revision: z.object({ uuid: word }).optional().catch(undefined) });

function nameOf(entry: unknown): Pick<RefusalRow, "entity" | "uuid" | "revision_uuid"> {
  const { type, uuid, revision } = named.catch({ type: "unknown", uuid: "unknown" }).parse(entry);
  return { entity: type, uuid, revision_uuid: revision?.uuid ?? null };
}

/** A revision that took a reviewer to make. It answers any that this token was refused for the same row. */
const isDecision = (kind: RevisedKind, { revision }: RevisionEntry): boolean =>
  kind.rank(revision) > 0 && kind.needsReview?.({ ...revision, revision: revision.number }, revision) !== undefined;

/** The cursors of one run. A write that fails leaves them ahead of the database, and so must end the run. */
export class Cursors {
  /** As stored, for the scopes that are synced. */
  readonly all = new Map<string, SyncScope>();

  constructor(
    private readonly ledger: Ledger,
    private readonly sources: boolean,
  ) {}

  of(scopeId: string): SyncScope {
    return this.all.get(scopeId) ?? freshCursor(scopeId, this.sources);
  }

  /** Loads the cursors, and brings them in line with the settings. An idle run writes nothing here. */
  async load(matches: (scopeId: string) => boolean, full?: boolean): Promise<void> {
    const { all, sources, ledger } = this;
    const [stored, local] = await ledger.store.read(
      async (db) => [await syncScopes(db), await everyScope(db)] as const,
    );
    for (const cursor of stored) if (matches(cursor.scope_id)) all.set(cursor.scope_id, cursor);
    const added = local.filter(({ scope_id }) => matches(scope_id) && !all.has(scope_id));
    const restarted = [...(full ? all.values() : []), ...added];
    const switched = [...all.values()].filter((cursor) => (cursor.sources === "on") !== sources);
    if (restarted.length + switched.length === 0) return;
    await ledger.store.write(async (db) => {
      // While sources were off the cursors skipped them, so turning them on starts both cursors again.
      for (const { scope_id } of switched) {
        await this.move(db, scope_id, sources ? { sources: "on", pulled: null, pushed: 0 } : { sources: "was" });
      }
      for (const { scope_id } of restarted) await this.restart(db, scope_id);
    });
  }

  /** Records what the server says of the scopes themselves. */
  async takeStanding(scopes: readonly PulledScope[], writer?: Writer): Promise<void> {
    const { writer_id = null, written_by = null } = writer ?? {};
    const news = scopes.filter(({ scope_id, access, lost }) => {
      const known = this.all.get(scope_id);
      return lost || known?.access !== access || known.writer_id !== writer_id;
    });
    if (news.length === 0) return;
    await this.ledger.store.write(async (db) => {
      for (const { scope_id, access, lost } of news) {
        if (lost || !this.all.has(scope_id)) await this.restart(db, scope_id);
        // A reader cannot offer its old purges, so it gives them up and takes what the server has.
        const local = lost && access === "read" && (await findScope(db, scope_id));
        if (local) await deleteReceivedPurges(db, local.id);
        // Another role may be allowed what was refused.
        const refused = await firstRefusedChange(db, scope_id);
        const pushed = Math.min(this.of(scope_id).pushed, (refused ?? Number.POSITIVE_INFINITY) - 1);
        await this.move(db, scope_id, { access, writer_id, written_by, pushed });
      }
    });
  }

  /** Records how far the server's log is known, when there is nothing of it to store but the authors of a push. */
  advance(
    scopeId: string,
    marks: Pick<SyncScope, "pulled" | "newest">,
    authors = new Map<Entry, Author>(),
  ): Promise<void> {
    return this.ledger.store.write(async (db) => {
      await setAuthors(db, authors);
      await this.move(db, scopeId, marks);
    });
  }

  /** Stores a pulled page. */
  takePage(
    scope_id: string,
    { entries, ...marks }: NonNullable<PulledScope["page"]>,
  ): Promise<{ applied: number; refused: Refused[] }> {
    return this.ledger.write(scope_id, async (write) => {
      const { db } = write;
      const { intake, refused } = await receive(write, entries, "laptop", this.of(scope_id).writer_id);
      const decided = REVISED_KINDS.flatMap((kind) => intake.revisionsOf(kind).filter((one) => isDecision(kind, one)));
      await clearRefusals(db, [...entries.map(nameOf), ...decided.map(({ uuid }) => ({ uuid, revision_uuid: null }))]);
      const rows = refused.map(({ index, reason }) => ({
        ...nameOf(entries[index]),
        scope_id,
        change_id: null,
        reason,
      }));
      await insertRefusals(db, rows);
      await this.move(db, scope_id, marks);
      return { applied: intake.applied, refused: rows.map(toRefused) };
    });
  }

  /** The next local changes to push. */
  nextPage({ id, scope_id }: ScopeRow, room: Room): Promise<Page> {
    return this.ledger.store.read((db) => readPage(db, id, unsent(this.of(scope_id)), room));
  }

  /** How many of the changes that were made on this machine have not been pushed. */
  countOwn({ id, scope_id }: ScopeRow): Promise<number> {
    return this.ledger.store.read((db) => countChanges(db, id, { ...unsent(this.of(scope_id)), receivedThrough: 0 }));
  }

  /** Records the server's answer to a page. One that was not cut short takes the cursor at least to `end`. */
  takeAnswer(scope_id: string, { outgoing, cut }: Page, declined: Declined[], end: number): Promise<Refused[]> {
    const sent = outgoing.map(({ change }) => change);
    const toRow = ({ change: { id, entity, uuid, revision_uuid }, reason }: Declined): RefusalRow => {
      return { scope_id, change_id: id, entity, uuid, revision_uuid, reason: reason.slice(0, 500) };
    };
    const rows = declined.filter(({ final }) => !final).map(toRow);
    const final = declined.filter((each) => each.final);
    return this.ledger.store.write(async (db) => {
      await clearRefusals(db, sent);
      await insertRefusals(db, rows);
      await this.move(db, scope_id, { pushed: cut?.id ?? Math.max(end, sent.at(-1)?.id ?? 0) });
      if (final.length === 0) return rows.map(toRefused);

      const write = await this.ledger.enter(db, scope_id, "write");
      const copies = await rollBack(
        write,
        final.map(({ change }) => change),
      );
      // After a merge that only this laptop has made, the server may have the row under an alias.
      for (const name of await namesOf(write)) if (this.all.has(name)) await this.move(db, name, { pulled: null });
      const undone = final.map((each) => ({
        ...toRefused(toRow(each)),
        rolled_back: true,
        copy: copies.get(each.change.uuid),
      }));
      const latest = undone
        .slice(-KEPT_ROLLBACKS)
        .map(({ entity, uuid, reason, copy }) => ({ scope_id, entity, uuid, reason, copy, time: write.now }));
      const { rolled_back = [] } = await readRun(db);
      await noteRun(db, { rolled_back: [...latest.reverse(), ...rolled_back].slice(0, KEPT_ROLLBACKS) });
      return [...rows.map(toRefused), ...undone];
    });
  }

  private async move(db: Db, scopeId: string, fields: Partial<SyncScope>): Promise<void> {
    const { pushed } = this.of(scopeId);
    const cursor = { ...this.of(scopeId), ...fields };
    const rewound = cursor.pushed < pushed && (await findScope(db, scopeId));
    if (rewound && rewound.scope_id === scopeId) await markPurgesAnswered(db, rewound.id, pushed);
    await saveSyncScope(db, cursor);
    this.all.set(scopeId, cursor);
  }

  /** Assumes nothing more of the server: the scope is pulled from its start, and all that is here is offered. */
  private async restart(db: Db, scopeId: string): Promise<void> {
    const local = await findScope(db, scopeId);
    const resend_through = (local && (await logHeads(db, [local])).get(local.id)?.id) ?? 0;
    await this.move(db, scopeId, { ...START, resend_through });
    await deleteRefusalsOf(db, scopeId);
    // An alias's rows are sent from the log of the scope that took them over.
    if (local && this.all.has(local.scope_id)) await this.move(db, local.scope_id, { pushed: 0, resend_through });
  }
}
