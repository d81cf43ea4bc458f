// Remembers which files an import has read, so that the next one opens only those that have changed.
import { VERSION } from "../config/package.js";
import { type FileMark, readFileMarks, saveFileMarks } from "../memory/imported/files.js";
import { sha256 } from "../scope/id.js";
import { fileStamp } from "../system/files.js";
import type { ImportJob } from "./importer.js";

export class ReadFiles {
  private readonly fresh: FileMark[] = [];

  private constructor(
    private readonly job: ImportJob,
    private readonly marks: Map<string, FileMark>,
    private readonly circumstances: string,
  ) {}

  /** A new version may find more in the same file, and a purge or a setting changes what is reported or kept of it. */
  static async open(job: ImportJob): Promise<ReadFiles> {
    const { marks, lastPurge } = await readFileMarks(job.ledger);
    const circumstances = [VERSION, lastPurge, job.keepsActions?.("/")].join();
    return new ReadFiles(job, new Map(marks.map((mark) => [mark.file, mark])), circumstances);
  }

  /** The file as it is now. Ask before reading it, so that what a host appends meanwhile counts as a change. */
  look(path: string): Pick<FileMark, "file" | "stamp"> {
    // A database takes new rows in its log first.
    const log = /\.jsonl?$/.test(path) ? "" : fileStamp(`${path}-wal`);
    return {
      file: sha256(JSON.stringify([path, this.job.scope])).slice(0, 24),
      stamp: sha256([this.circumstances, fileStamp(path), log].join()).slice(0, 16),
    };
  }

  /** What the last import found in the file, if reading it again can be spared. */
  earlier({ file, stamp }: Pick<FileMark, "file" | "stamp">): FileMark | undefined {
    const mark = this.marks.get(file);
    if (mark?.stamp !== stamp || this.job.includePurged) return undefined;
    return this.job.onlyChanged || mark.row_count !== null ? mark : undefined;
  }

  note(mark: FileMark): void {
    this.fresh.push(mark);
  }

  save(): Promise<void> {
    return saveFileMarks(this.job.ledger, this.fresh);
  }
}
