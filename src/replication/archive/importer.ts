import { statSync } from "node:fs";
import type { Importer, ImportJob } from "../../importers/importer.js";
import { jsonLines } from "../../importers/lines.js";
import { BATCH, paced } from "../../importers/writes.js";
import { readBackup } from "../../memory/backup.js";
import { hasUserScope } from "../../memory/user-scope.js";
import { USER_SCOPE } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { exportLines } from "./export.js";
import { END, HEADER, type Line } from "./format.js";
import { copyInto, readLine, upgraderOfVersion1 } from "./read-line.js";
import { type Placed, restoreBatch } from "./restore.js";

/** One row's revisions go in together, so that none is the head for a while, unless they are larger than this. */
const MAX_HISTORY_BYTES = 32 * 1024 * 1024;

/** Takes the lines of one export in order, and stores them in short transactions. */
class Restorer {
  private batch: Placed[] = [];
  private bytes = 0;
  private readonly foreign = new Map<string, boolean>();
  private upgrade?: (line: Line) => void;
  /** Whether the last line was the closing one. */
  ended = false;

  constructor(private readonly job: ImportJob) {}

  async take(raw: Record<string, unknown>, place: string, bytes: number): Promise<void> {
    this.ended = raw.type === END.type;
    if (this.ended) return;
    if (raw.format === HEADER.format) {
      this.upgrade = raw.version === 1 ? upgraderOfVersion1() : undefined;
      if (this.upgrade || raw.version === HEADER.version) return;
      const found = `${place}: this export has version ${JSON.stringify(raw.version)}`;
      throw new CortexError(
        "config",
        `${found}, and this Cortex reads up to version ${HEADER.version}; upgrade Cortex`,
      );
    }
    let line: Line | undefined;
    try {
      line = readLine(raw);
    } catch (error) {
      if (!(error instanceof CortexError)) throw error;
      return this.job.report.problem(place, error.message);
    }
    if (line.scope_id === USER_SCOPE && !hasUserScope(this.job.ledger)) {
      if (line.type === "entry") this.job.report.problem(place, "it is global, and a team server holds only projects");
      return;
    }
    this.upgrade?.(line);
    const isCopy = await this.isForeign(line.scope_id);
    const origin = isCopy && line.type === "entry" ? line.entry.uuid : undefined;
    if (isCopy) line = copyInto(this.job.scope as string, line);
    if (!line) return;
    if (!this.continues(line)) await this.flush();
    this.batch.push({ ...line, place, origin });
    this.bytes += bytes;
  }

  async flush(): Promise<void> {
    const [first, ...rest] = this.batch;
    [this.batch, this.bytes] = [[], 0];
    if (first) await paced(() => restoreBatch([first, ...rest], this.job));
  }

  private continues(line: Line): boolean {
    const last = this.batch.at(-1);
    if (line.type === "scope" || last?.type !== line.type || last.scope_id !== line.scope_id) return false;
    const [before, next] = [last, line].map((each) => ("entry" in each ? each.entry : undefined));
    if (before?.type !== next?.type) return false;
    const sameRow = before && next && "revision" in next && before.uuid === next.uuid;
    return sameRow ? this.bytes < MAX_HISTORY_BYTES : this.batch.length < BATCH.rows && this.bytes < BATCH.characters;
  }

  /** Whether `--scope` names another scope than this one, aliases considered. */
  private async isForeign(scopeId: string): Promise<boolean> {
    const { scope, ledger } = this.job;
    if (scope === undefined) return false;
    if (!this.foreign.has(scopeId)) {
      const resolved = (id: string) => ledger.read(id, async (_db, row) => row?.scope_id ?? id);
      this.foreign.set(scopeId, (await resolved(scope)) !== (await resolved(scopeId)));
    }
    return this.foreign.get(scopeId) === true;
  }
}

export const exportImporter: Importer = {
  format: "cortex",
  recognises: ({ entries }) => entries[0]?.format === HEADER.format,
  async run(path, job) {
    const { size } = statSync(path);
    const restorer = new Restorer(job);
    let [place, start] = [path, 0];
    for await (const { number, end, entry, fault } of jsonLines(path)) {
      place = `${path}:${number}`;
      if (entry) await restorer.take(entry, place, end - start);
      else job.report.problem(place, fault);
      start = end;
      job.progress?.(end / size);
    }
    await restorer.flush();
    if (!restorer.ended) job.report.problem(place, "the export has no closing line, so it was cut short here");
  },
};

export const backupImporter: Importer = {
  format: "cortex-database",
  recognises: ({ database }) => database?.has("memory_revisions", "parent_uuid", "settles") ?? false,
  async run(path, job) {
    const restorer = new Restorer(job);
    await readBackup(job.ledger, path, async (backup, db) => {
      for await (const line of exportLines(backup, db)) {
        const place = "uuid" in line ? `${path}, ${line.type} ${line.uuid}` : path;
        await restorer.take(line, place, JSON.stringify(line).length);
      }
    });
    await restorer.flush();
  },
};
