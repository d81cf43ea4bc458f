// What a stored kind declares. Writing, conflicts, merge, purge, retention, sync and export read these declarations
// and have no case of their own for a kind. Every hook runs inside the write, so a throw rolls that back.

import type { z } from "zod";
import type { RecordHead } from "../../model/fields.js";
import type { Right } from "../../model/rights.js";
import type { RecordRow } from "../../store/records.js";
import type { HeadRow, HeadTable } from "../../store/revisions.js";
import { type Placement, rowOfKind, type ScopedRow } from "../../store/rows.js";
import { type Db, type PublicId, publicId, type Store } from "../../store/store.js";
import type { Quotes } from "../../text/quotes.js";
import { writtenBy } from "../authors.js";
import type { ScopeWrite } from "../ledger.js";

export interface Kind<Row extends ScopedRow = ScopedRow> extends Placement {
  /** Whether a purge must also wipe the database file. */
  holdsText: boolean;
  /** The right to erase this row even if the caller alone wrote it. Default: `write`. */
  rightToPurge?(row: Row): Right;
  /** For a kind that holds text and has no revisions: does what `noteTexts` in `erase.ts` says. */
  noteTexts?(write: ScopeWrite, rows: Row[], quotes?: Quotes): Promise<void>;
  /** Called before rows are deleted by a purge, to remove what derives from them. `quotes` has their texts. */
  erasing?(write: ScopeWrite, rows: Row[], quotes: Quotes): Promise<void>;
  /** Called after that deletion. */
  erased?(write: ScopeWrite, rows: Row[]): Promise<void>;
  /** For a kind whose rows say in their state, and not in a `local` column, that they stay on this machine. */
  isPersonal?(row: object): boolean;
  /** Tells which of these rows, or of their revisions, sync must keep back although the row is not `local`. */
  withheld?(db: Db, rows: Row[]): Promise<(rowId: number, revision: number) => boolean>;
}

/** What one revision says. */
export interface Version<State = object> {
  state: State;
  /** For a kind that declares `statuses`. */
  status?: string;
}

/** Given the kind and the id of a row that a state refers to, returns the id to put in its place. */
export type Visit = (kind: string, id: string) => string;

/** A kind whose rows are edited: each edit adds an immutable revision, and the row is a copy of the elected one. */
export interface RevisedKind<State = object, Row extends HeadRow = HeadRow, View = unknown> extends Kind<Row> {
  table: HeadTable;
  /** `stored` admits state from an export, and `synced` from another machine. */
  state: { stored: z.ZodType<State>; synced: z.ZodType<State> };
  statuses?: readonly string[];
  /** Of two rival revisions the higher rank wins. From `ENDED` on, a revision takes its row out of use. */
  rank(version: Version<State>): number;
  /** The columns of a head that follow from its revision, made `at` that time. They include the row's identity. */
  columns(version: Version<State>, at: string): Partial<Row>;
  versionOf(row: Row): Version<State>;
  /** The state with every reference to another row passed through `visit`. A source is named by its `source_id`. */
  references(state: State, visit: Visit): State;
  /** If only a reviewer may make this revision, says what it does, such as "editing a candidate". */
  needsReview?(next: Version<State> & { revision: number }, before?: Version<State>): string | undefined;
  /** Whether the row's only author may make this revision although it `needsReview`. */
  authorMay?(next: Version<State>, before: Version<State>): boolean;
  /** The version that takes the row out of use in a way that can be undone; `undefined` if it is out of use. */
  retiring?(version: Version<State>): Version<State> | undefined;
  /** Whether a revision that makes it so counts as a removal. */
  isRetired?(version: Version<State>): boolean;
  /** What to keep for its author of a revision that the server refused. `left` is the row without it, if anything. */
  personalCopy?(refused: Version<State>, left?: Version<State>): Version<State> | undefined;
  /** For a kind of which two laptops can each start the same row. The server then joins the two. */
  twins?: Twins<State, Row>;
  /** Names the row in a list of conflicts. */
  title(row: Row): string;
  view(store: Store, scopeId: string, row: Row): View;
  /** Called before this database edits a row. Returns the head to build on. */
  editing?(write: ScopeWrite, head: Row, next: Version<State>): Promise<Row>;
  /** Called when heads were made or have moved, for whatever cause: keeps indexes current. */
  moved?(write: ScopeWrite, moves: { before?: Row; after: Row }[]): Promise<void>;
  /**
   * Edits the other rows that depend on this one. Those edits are synced, so it is called only where the row was
   * edited, and on the server when a revision that ends the row arrives.
   */
  propagate?(write: ScopeWrite, row: Row): Promise<void>;
}

export interface Twins<State, Row> {
  /** What twins have in common. Empty for a row that can have none. */
  identity(row: Row): string;
  /** The scope's live rows for each of these identities. */
  find(db: Db, scopeKey: number, identities: string[]): Promise<Row[][]>;
  /** The last version of the twin that gives way. Its rank is `ENDED` or more. */
  end(version: Version<State>): Version<State>;
  /** A finished row is nobody's rival, so joining it makes no conflict. */
  isFinished?(row: Row): boolean;
}

export const isRevised = (kind: Kind): kind is RevisedKind => "rank" in kind;

/** Kinds share tables, so a row that was found by its UUID may be another's. */
export const owns = ({ variants }: Kind, row: object): boolean => variants?.includes(Reflect.get(row, "kind")) ?? true;

export const isLocal = ({ local, isPersonal }: Kind, row: object): boolean =>
  local ? Reflect.get(row, local.column) === local.value : (isPersonal?.(row) ?? false);

export const finderOf =
  <Row extends ScopedRow>(kind: Kind<Row>) =>
  (db: Db, id: PublicId) =>
    rowOfKind(db, kind, id) as Promise<ScopedRow | undefined> as Promise<Row | undefined>;

/** Who reads a record. A `past` revision gets nothing that happened after it. */
export type Reading = Pick<ScopeWrite, "writer"> & { past: boolean };

export type RecordKind<State = object, View = unknown> = RevisedKind<State, RecordRow, View> &
  Required<Pick<RevisedKind, "variants" | "statuses">> & {
    table: "records";
    /** Adds to a view what the record only points to. */
    complete?(db: Db, scopeKey: number, view: View, reading: Reading): Promise<View>;
  };

type RecordDeclaration<State, View> = Omit<
  RecordKind<State, View>,
  "table" | "holdsText" | "columns" | "versionOf" | "view"
> & {
  /** The columns `kind` and `name`, where they follow from the state. Otherwise they are fixed when the row is made. */
  identity?(state: State): Pick<RecordRow, "kind" | "name">;
  view(head: RecordHead, row: RecordRow, state: State): View;
};

/** Declares a kind that lives in the shared table `records`, and so needs no migration. */
export function recordKind<State, View>(declared: RecordDeclaration<State, View>): RecordKind<State, View> {
  return {
    ...declared,
    table: "records",
    holdsText: true,
    columns: ({ status, state }) => ({ status, state: JSON.stringify(state), ...declared.identity?.(state) }),
    versionOf: ({ status, state }) => ({ status, state: JSON.parse(state) }),
    view(store, scope_id, row) {
      const { uuid, revision, created_at, updated_at } = row;
      const head = { id: publicId(store, row), uuid, scope_id, revision, created_at, updated_at, ...writtenBy(row) };
      return declared.view(head, row, JSON.parse(row.state));
    },
  };
}
