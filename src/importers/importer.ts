import type { Captured } from "../config/withheld.js";
import type { Ledger } from "../memory/ledger.js";
import type { ForeignDatabase } from "../sqlite/foreign.js";

/** Something in the input that could not be read. The rest is imported all the same. */
export interface Problem {
  /** `file:line`, or a file with a table and row. */
  place: string;
  message: string;
}

export interface ForeignProject {
  /** The folders in which its sessions ran. */
  directories: Set<string>;
  /** Their ids, which may be the host's own. */
  sessions: Set<string>;
  /** For a worktree, the project of its repository. */
  parent?: string;
}

/** Past this, problems are only counted, so that a file of rubbish cannot fill the memory. */
const MAX_PROBLEMS = 1000;

/** What an import did, counting rows. */
export class ImportReport {
  imported = 0;
  /** Every row that was not stored: already there, deleted at its origin, `purged` or `unreadable`. */
  skipped = 0;
  /** Left out because the user purged them here. */
  purged = 0;
  unreadable = 0;
  /** Left out because capture is off, or was for their session. */
  withheld = 0;
  readonly problems: Problem[] = [];
  /** How many sources and memories were added to each scope, by its id. */
  readonly scopes = new Map<string, number>();
  /** For a `local:` scope, whose id does not say: the folder that it stands for. */
  readonly folders = new Map<string, string>();
  /** For a scope that is named after another tool's project: what tells its repository. */
  readonly projects = new Map<string, ForeignProject>();

  problem(place: string, message: string): void {
    this.skipped++;
    if (++this.unreadable <= MAX_PROBLEMS) this.problems.push({ place, message });
  }

  /** Counts rows that were read and not stored, `purged` of them because the user had purged them. */
  leftOut(rows: number, purged: number): void {
    this.skipped += rows;
    this.purged += purged;
  }

  /** Counts sources or memories that were stored. */
  added(scopeId: string, rows: number): void {
    this.imported += rows;
    if (rows > 0) this.scopes.set(scopeId, (this.scopes.get(scopeId) ?? 0) + rows);
  }
}

/** One import, of one file or of many. */
export interface ImportJob {
  ledger: Ledger;
  report: ImportReport;
  /** Everything goes to this scope, whatever the input says. */
  scope?: string;
  /** Also stores what the user has purged. */
  includePurged?: boolean;
  /** Whether the capture policy allows this of a session, and did while it ran. The default is yes. */
  keeps?(kind: Captured, directory: string, sessionId: string): boolean;
  /** Passes over every file that has not changed since it was last read, whatever was reported about it then. */
  onlyChanged?: boolean;
  /** Whether a part of the current file is as the last import found it. See `ReadFiles.hasPart`. */
  hasPart?(name: string, version: string): boolean;
  /** Told how much of the current file is done, from 0 to 1. */
  progress?(fraction: number): void;
}

/** The start of a file: enough to tell its format. */
export interface Sample {
  path: string;
  /** The first 64 KiB as text, without a byte order mark. Empty for a database. */
  head: string;
  /** The first lines that are JSON objects, parsed. */
  entries: Record<string, unknown>[];
  /** Set for a SQLite database, and open until its import has ended. */
  database?: ForeignDatabase;
}

/** Reads one format. It never writes to its input, and a second run over the same input stores nothing. */
export interface Importer {
  /** The format's name, as shown to the user. */
  format: string;
  /** Reads a host's transcripts, of which a second reading can tell nothing new. */
  isTranscript?: boolean;
  recognises(sample: Sample): boolean;
  /**
   * Commits in short transactions, so that prompts are answered meanwhile and a killed run keeps its work.
   * Reports a bad row and goes on; throws only when the whole file, or the database, cannot be used.
   */
  run(path: string, job: ImportJob, sample: Sample): Promise<void>;
}
