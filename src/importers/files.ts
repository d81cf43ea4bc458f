// From a path that the user named to the importers that read what is there.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { ForeignDatabase } from "../sqlite/foreign.js";
import { CortexError, messageOf } from "../system/errors.js";
import type { Importer, ImportJob, ImportReport, Sample } from "./importer.js";
import { jsonLines, NOT_JSON, startOf } from "./lines.js";
import { ReadFiles } from "./unchanged.js";

export interface InputFile {
  path: string;
  bytes: number;
}

export interface FilesRead {
  /** How many files there were of each format. */
  formats: Record<string, number>;
  /** How many files were not opened, because they are as the last import found them. */
  unchanged: number;
  /** Files of no known format, with the reason where there is more to say. */
  ignored: { path: string; reason?: string }[];
}

const WORTH_A_LOOK = /\.(?:jsonl?|ndjson|db|sqlite3?|t?gz|zst)$/i;
const NEVER_SEARCHED = ["node_modules", ".git"];
const HEAD_BYTES = 64 * 1024;
const SAMPLE = { lines: 200, entries: 20, lineBytes: 8 * 1024 * 1024 };
/** What a file's first bytes, in hexadecimal, say about why it cannot be read. */
const UNREADABLE: [RegExp, string][] = [
  [/^(?:fffe|feff)/, "it is UTF-16 text; save it as UTF-8"],
  [/^(?:1f8b|28b52ffd|504b0304)/, "it is compressed; unpack it first"],
];

function* filesBelow(folder: string, visited: Set<string>, report: ImportReport): Generator<InputFile> {
  const folders: string[] = [];
  for (const name of readdirSync(folder).sort()) {
    const path = join(folder, name);
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() && WORTH_A_LOOK.test(name)) yield { path, bytes: stats.size };
      if (stats?.isDirectory() && !NEVER_SEARCHED.includes(name)) folders.push(path);
    } catch (error) {
      report.problem(path, messageOf(error));
    }
  }
  // Files first, so that a session comes before its sub-agents.
  for (const path of folders) {
    try {
      const real = realpathSync(path);
      if (!visited.has(real)) yield* filesBelow(path, visited.add(real), report);
    } catch (error) {
      report.problem(path, messageOf(error));
    }
  }
}

/** The file itself, or the files below a folder whose names make them worth a look. */
export function inputFiles(path: string, report: ImportReport): InputFile[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new CortexError("not_found", `${path} does not exist`);
  if (stats.isDirectory()) return [...filesBelow(path, new Set([realpathSync(path)]), report)];
  if (!stats.isFile()) throw new CortexError("invalid_request", `${path} is not a regular file; save it to one first`);
  return [{ path, bytes: stats.size }];
}

async function manifestOf(path: string): Promise<Buffer> {
  const { archivedFile } = await import("./memories/tables.js");
  try {
    for await (const chunk of archivedFile(path, "manifest.json")) return chunk;
  } catch {
    // Not a tar file.
  }
  return Buffer.alloc(0);
}

async function sampleOf(path: string, start: Buffer): Promise<Sample> {
  if (start.toString("latin1", 0, 16) === "SQLite format 3\0") {
    return { path, head: "", entries: [], database: await ForeignDatabase.open(path) };
  }
  if (/\.t?gz$/.test(path)) return { path, head: (await manifestOf(path)).toString(), entries: [] };
  const entries: Sample["entries"] = [];
  let lines = 0;
  for await (const { entry } of jsonLines(path, { maxBytes: SAMPLE.lineBytes })) {
    if (entry) entries.push(entry);
    if (entries.length >= SAMPLE.entries || ++lines >= SAMPLE.lines) break;
  }
  return { path, head: new TextDecoder().decode(start), entries };
}

/** Gives the importer that read the file, if one did. */
async function importFile(
  path: string,
  importers: readonly Importer[],
  job: ImportJob,
  read: FilesRead,
): Promise<Importer | undefined> {
  // Merely closing one of these files would drop this process's locks on the database.
  const { location } = job.ledger.database;
  if (existsSync(location) && realpathSync(path).replace(/-(?:wal|shm)$/, "") === realpathSync(location)) {
    return void read.ignored.push({ path, reason: "it is the database that is being imported into" });
  }
  const start = startOf(path, HEAD_BYTES);
  const sample = await sampleOf(path, start);
  try {
    const importer = importers.find((each) => each.recognises(sample));
    if (importer) {
      read.formats[importer.format] = (read.formats[importer.format] ?? 0) + 1;
      await importer.run(path, job, sample);
      return importer;
    }
    const hex = sample.entries.length > 0 ? "" : start.toString("hex", 0, 4);
    const reason = start.length === 0 ? "it is empty" : UNREADABLE.find(([magic]) => magic.test(hex))?.[1];
    return void read.ignored.push({ path, reason });
  } finally {
    sample.database?.close();
  }
}

/** Whether the fault is in Cortex's own database or rights, so that the next file would meet it too. */
const isFatal = (error: unknown): boolean =>
  error instanceof CortexError && ["disk_full", "unavailable", "forbidden"].includes(error.code);

/**
 * Imports each file with the first importer that recognises it. A file that cannot be read is reported and the rest go
 * on, unless it is the only one.
 */
export async function importFilesWith(
  files: readonly InputFile[],
  loadImporters: () => Promise<readonly Importer[]>,
  job: ImportJob,
): Promise<FilesRead> {
  const read: FilesRead = { formats: {}, unchanged: 0, ignored: [] };
  const { progress, report } = job;
  const known = await ReadFiles.open(job);
  const due = files.flatMap((file) => {
    const state = known.look(file.path);
    const { format, row_count, broken_lines } = known.earlier(state) ?? {};
    if (format === undefined) return { ...file, state };
    read.unchanged++;
    if (format !== null) read.formats[format] = (read.formats[format] ?? 0) + 1;
    report.skipped += row_count ?? 0;
    for (const line of broken_lines?.split(" ") ?? [])
      if (job.onlyChanged) report.skipped++;
      else report.problem(`${file.path}:${line}`, NOT_JSON);
    return [];
  });
  const importers = due.length > 0 ? await loadImporters() : [];
  const total = due.reduce((sum, file) => sum + file.bytes, 1);
  let [done, current] = [0, 0];
  const each = {
    ...job,
    hasPart: known.hasPart.bind(known),
    progress: (fraction: number) => progress?.((done + fraction * current) / total),
  };
  const counts = () => ({
    rows: report.imported + report.skipped,
    remarks: report.unreadable + report.purged + report.withheld,
  });
  for (const { path, bytes, state } of due) {
    current = bytes;
    const before = { ...counts(), problems: report.problems.length };
    try {
      const importer = await importFile(path, importers, each, read);
      // A host that was killed leaves half a line for good. That is reported again without reading the file again.
      const broken = report.problems
        .slice(before.problems)
        .filter(({ place, message }) => message === NOT_JSON && place.startsWith(`${path}:`))
        .map(({ place }) => place.slice(path.length + 1));
      // A `.json` file is one of many that make up a session, and the others may change without it.
      const isSettled =
        importer?.isTranscript && !path.endsWith(".json") && counts().remarks === before.remarks + broken.length;
      known.note({
        ...state,
        format: importer?.format ?? null,
        row_count: isSettled ? counts().rows - before.rows - broken.length : null,
        broken_lines: (isSettled && broken.join(" ")) || null,
      });
    } catch (error) {
      if (isFatal(error)) throw error;
      if (files.length === 1) throw new CortexError("config", `cannot import ${path}: ${messageOf(error)}`);
      report.problem(path, messageOf(error));
      known.note();
    }
    each.progress(1);
    done += bytes;
  }
  await known.save();
  return read;
}
