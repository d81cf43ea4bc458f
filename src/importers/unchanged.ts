// Remembers which files an import has read, so that the next one opens only those that have changed.

import { VERSION } from "../config/package.js";
import { CAPTURED } from "../config/withheld.js";
import { type FileMark, readFileMarks, saveFileMarks } from "../memory/imported/files.js";
import { sha256 } from "../scope/id.js";
import { fileStamp } from "../system/files.js";
import type { ImportJob } from "./importer.js";

export class ReadFiles {
  private readonly fresh: FileMark[] = [];
  private readonly parts: FileMark[] = [];

  private constructor(
    private readonly job: ImportJob,
    private readonly marks: Map<string, FileMark>,
    private readonly circumstances: string,
  ) {}

  /** A new version may find more in the same file, and a purge or a setting changes what is reported or kept of it. */
  static async open(job: ImportJob): Promise<ReadFiles> {
    const { marks, lastPurge } = await readFileMarks(job.ledger);
    const circumstances = [VERSION, lastPurge, CAPTURED.map((kind) => job.keeps?.(kind, "/", ""))].join();
    return new ReadFiles(job, new Map(marks.map((mark) => [mark.file, mark])), circumstances);
  }

  /** The file as it is now. Ask before reading it, so that what a host appends meanwhile counts as a change. */
  look(path: string): Pick<FileMark, "file" | "stamp"> {
    // A database takes new rows in its log first.
    const log = /\.jsonl?$/.test(path) ? "" : fileStamp(`${path}-wal`);
    return this.stateOf(path, fileStamp(path) + log);
  }

  /**
   * For a part of a file, such as one session of a database: whether it can be passed over. `version` changes when the
   * part does. The part counts as read once its file has been.
   */
  hasPart(name: string, version: string): boolean {
    const state = this.stateOf(name, version);
    const isKnown = this.earlier(state) !== undefined;
    if (!isKnown) this.parts.push({ ...state, format: null, row_count: null, broken_lines: null });
    return isKnown;
  }

  private stateOf(name: string, version: string): Pick<FileMark, "file" | "stamp"> {
    return {
      file: sha256(JSON.stringify([name, this.job.scope])).slice(0, 24),
      stamp: sha256(`${this.circumstances} ${version}`).slice(0, 16),
    };
  }

  /** What the last import found in the file, if reading it again can be spared. */
  earlier({ file, stamp }: Pick<FileMark, "file" | "stamp">): FileMark | undefined {
    const mark = this.marks.get(file);
    if (mark?.stamp !== stamp || this.job.includePurged) return undefined;
    return this.job.onlyChanged || mark.row_count !== null ? mark : undefined;
  }

  /** Ends the reading of a file. Without a mark it failed, and so its parts do not count as read either. */
  note(mark?: FileMark): void {
    const parts = this.parts.splice(0);
    for (const each of mark ? [mark, ...parts] : []) this.fresh.push(each);
  }

  save(): Promise<void> {
    return saveFileMarks(this.job.ledger, this.fresh);
  }
}
