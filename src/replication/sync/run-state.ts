import type { Ledger } from "../../memory/ledger.js";
import type { Right } from "../../model/rights.js";
import { RIGHTS } from "../../model/rights.js";
import { scopeMatcher } from "../../scope/glob.js";
import { type LogFilter, logHeads } from "../../store/changes.js";
import { findScope } from "../../store/scopes.js";
import type { Db } from "../../store/store.js";
import { deleteRefusalsOf, type RefusalRow, type SyncScope, saveSyncScope } from "../../store/sync-state.js";
import type { PulledScope, Remote } from "./protocol.js";

export interface SyncOptions {
  /** The scopes that may leave this machine, and that are pulled. */
  scopes: readonly string[];
  sources: boolean;
  /** Forgets the cursors first, so that everything is compared again. */
  full?: boolean;
  /** The most changes in one request. Default: the most that the server takes. */
  limit?: number;
  /** Called after each page. */
  progress?(report: SyncReport): void;
}

export type Refused = Omit<RefusalRow, "change_id"> & { by: "server" | "laptop" };

/** What one run did. */
export interface SyncReport {
  pulled: number;
  pushed: number;
  refused_count: number;
  /** The first of them. */
  refused: Refused[];
  /** Scopes in which the server had lost data, and was offered all that this machine has. */
  healed: string[];
  /** Why a scope is not synced in full. */
  notices: string[];
}

export const SHOWN_REFUSALS = 100;

export const toRefused = ({ change_id, ...row }: RefusalRow): Refused => ({
  ...row,
  by: change_id === null ? "laptop" : "server",
});

export const allows = (access: string | null | undefined, right: Right): boolean =>
  RIGHTS.indexOf(access as Right) >= RIGHTS.indexOf(right);

/** Which local changes the server has yet to answer for. A source that may have been sent can always be purged. */
export const unsent = ({ pushed, resend_through, sources }: SyncScope): LogFilter => ({
  after: pushed,
  receivedThrough: resend_through,
  sources: ({ on: "all", was: "purges", off: "none" } as const)[sources],
});

export const freshCursor = (scope_id: string, sources: boolean): SyncScope => ({
  scope_id,
  pulled: null,
  newest: null,
  pushed: 0,
  resend_through: 0,
  sources: sources ? "on" : "off",
  access: null,
});

/** One run on a laptop: what its pulls and pushes share. */
export class SyncRun {
  readonly report: SyncReport = { pulled: 0, pushed: 0, refused_count: 0, refused: [], healed: [], notices: [] };
  readonly matches: (scopeId: string) => boolean;
  /** As stored, for the scopes that match. */
  readonly cursors = new Map<string, SyncScope>();
  /** What the last pull said of each scope. */
  told = new Map<string, Omit<PulledScope, "page">>();

  constructor(
    readonly ledger: Ledger,
    readonly remote: Remote,
    readonly options: SyncOptions,
  ) {
    this.matches = scopeMatcher(options.scopes);
  }

  cursorOf(scopeId: string): SyncScope {
    return this.cursors.get(scopeId) ?? freshCursor(scopeId, this.options.sources);
  }

  /** Call in the transaction that stores what the cursor passes. A failure of that ends the run. */
  async move(db: Db, scopeId: string, fields: Partial<SyncScope>): Promise<void> {
    const cursor = { ...this.cursorOf(scopeId), ...fields };
    await saveSyncScope(db, cursor);
    this.cursors.set(scopeId, cursor);
  }

  /** Assumes nothing more of the server: the scope is pulled from its start, and all that is here is offered. */
  async restart(db: Db, scopeId: string): Promise<void> {
    const local = await findScope(db, scopeId);
    const resend_through = (local && (await logHeads(db, [local.id])).get(local.id)?.id) ?? 0;
    await this.move(db, scopeId, { pulled: null, newest: null, pushed: 0, resend_through });
    await deleteRefusalsOf(db, scopeId);
    // An alias's rows are sent from the log of the scope that took them over.
    if (local && this.cursors.has(local.scope_id)) await this.move(db, local.scope_id, { pushed: 0, resend_through });
  }

  noteRefusals(rows: readonly RefusalRow[]): void {
    const { report } = this;
    report.refused_count += rows.length;
    report.refused.push(...rows.slice(0, SHOWN_REFUSALS - report.refused.length).map(toRefused));
  }

  notice(text: string): void {
    if (!this.report.notices.includes(text)) this.report.notices.push(text);
  }
}
