import type { Ledger } from "../../memory/ledger.js";
import { Cursors, type Refused } from "../../memory/sync/cursors.js";
import { SHOWN_REFUSALS } from "../../memory/sync/status.js";
import type { PulledScope } from "../../model/sync.js";
import { syncedScopes } from "../../scope/glob.js";
import type { Remote } from "./remote.js";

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

/** One run on a laptop: what its pulls and pushes share. */
export class SyncRun {
  readonly report: SyncReport = { pulled: 0, pushed: 0, refused_count: 0, refused: [], healed: [], notices: [] };
  readonly matches: (scopeId: string) => boolean;
  readonly cursors: Cursors;
  /** Whether the server has something that another pull would bring. */
  behind = false;
  /** What the last pull said of each scope. */
  told = new Map<string, Omit<PulledScope, "page">>();

  constructor(
    readonly ledger: Ledger,
    readonly remote: Remote,
    readonly options: SyncOptions,
  ) {
    this.matches = syncedScopes(options.scopes);
    this.cursors = new Cursors(ledger, options.sources);
  }

  noteRefusals(rows: readonly Refused[]): void {
    const { report } = this;
    report.refused_count += rows.length;
    report.refused.push(...rows.slice(0, SHOWN_REFUSALS - report.refused.length));
  }

  notice(text: string): void {
    if (!this.report.notices.includes(text)) this.report.notices.push(text);
  }
}
