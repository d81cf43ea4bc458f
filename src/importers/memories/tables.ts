// The containers in which other memory tools keep their rows, each seen as named tables.
import { createReadStream, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { PassThrough, pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { JSONParser } from "@streamparser/json";
import tar from "tar-stream";
import type { z } from "zod";
import type { ForeignDatabase } from "../../sqlite/foreign.js";
import { codeOf, messageOf } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { readRow } from "../fields.js";
import type { ImportJob, ImportReport } from "../importer.js";
import { jsonLines } from "../lines.js";

interface Placed {
  place: string;
  row: unknown;
}

/** Streams the rows of a table. One that is not there has none. */
export type Tables = (name: string) => AsyncIterable<Placed> | Iterable<Placed>;

/** The rows of these tables that fit `schema`. The others are reported. */
export async function* rowsOf<T extends object>(
  tables: Tables,
  names: readonly string[],
  schema: z.ZodType<T>,
  report: ImportReport,
): AsyncGenerator<T & { place: string }> {
  for (const name of names) {
    for await (const { place, row } of tables(name)) {
      const parsed = readRow(schema, row, place, report);
      if (parsed) yield { ...parsed, place };
    }
  }
}

export function databaseTables(path: string, database: ForeignDatabase, job: ImportJob): Tables {
  const total = database.count("observations") + database.count("user_prompts") + 1;
  let done = 0;
  return function* (name) {
    for (const row of database.rows(name)) {
      if (name === "observations" || name === "user_prompts") job.progress?.(++done / total);
      yield { place: `${path}: ${name} ${row.id}`, row };
    }
  };
}

/** The lists of a parsed document. */
export function documentTables(document: Record<string, unknown>): Tables {
  return (name) => {
    const rows = document[name];
    return Array.isArray(rows) ? rows.map((row, index) => ({ place: `${name}[${index}]`, row })) : [];
  };
}

/**
 * The lists of a JSON file, which is read once for each, so that no more than a row is ever held. A file that is one
 * bare list is the table `observations`. Rows before a fault in the JSON are kept.
 */
export function jsonFileTables(path: string, isList: boolean, report: ImportReport): Tables {
  const names = new Set<unknown>();
  let isRead = false;
  return async function* (name) {
    if (isRead && !names.has(name)) return;
    const parser = new JSONParser({ paths: [isList ? "$.*" : "$.*.*"], keepStack: false });
    const found: Placed[] = [];
    let line = 1;
    parser.onValue = ({ value, key, stack }) => {
      const table = isList ? "observations" : stack[1]?.key;
      names.add(table);
      if (table === name) found.push({ place: `${path}: ${name}[${key}]`, row: value });
    };
    const utf8 = new TextDecoder("utf-8", { fatal: true });
    try {
      for await (const chunk of createReadStream(path)) {
        for (const text of utf8.decode(chunk, { stream: true }).split(/(?<=\n)/)) {
          parser.write(text);
          if (text.endsWith("\n")) line++;
        }
        yield* found.splice(0);
      }
      if (!parser.isEnded) parser.end();
    } catch (error) {
      const fault = codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA" ? "not UTF-8 text" : "not valid JSON";
      if (!isRead) report.problem(`${path}:${line}`, `${fault} from here on; the rows before it were read`);
      yield* found;
    }
    isRead = true;
  };
}

/** Go writes a nullable column as `{"String": …, "Valid": true}`. */
const unwrapped = (value: unknown): unknown =>
  isRecord(value) && "Valid" in value
    ? value.Valid
      ? (value.String ?? value.Int64 ?? value.Float64 ?? value.Time)
      : undefined
    : value;

async function* backupRows(
  file: string | AsyncIterable<Buffer>,
  name: string,
  report: ImportReport,
): AsyncGenerator<Placed> {
  for await (const { entry, fault, number } of jsonLines(file)) {
    const place = `${name}:${number}`;
    if (entry)
      yield { place, row: Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, unwrapped(value)])) };
    else report.problem(place, fault);
  }
}

/** One file of a tar.gz, as a stream. Nothing is written to disk. */
export async function* archivedFile(path: string, name: string): AsyncGenerator<Buffer> {
  const [archive, content] = [tar.extract(), new PassThrough()];
  archive.on("entry", (header, stream, next) => {
    stream.on("end", next).on("error", () => undefined);
    if (basename(header.name) === name) stream.pipe(content, { end: false });
    else stream.resume();
  });
  pipeline(createReadStream(path), createGunzip(), archive, (error) =>
    error ? content.destroy(new Error(`the archive is damaged (${messageOf(error)})`)) : content.end(),
  );
  try {
    yield* content;
  } finally {
    archive.destroy();
  }
}

/** The Go Cortex's backup: a file of JSON Lines for each table, in a tar.gz or unpacked beside the manifest. */
export function backupTables(path: string, report: ImportReport): Tables {
  return (table) => {
    const name = `${table}.jsonl`;
    if (basename(path) !== "manifest.json") return backupRows(archivedFile(path, name), `${path}: ${name}`, report);
    const file = join(path, "..", name);
    return existsSync(file) ? backupRows(file, file, report) : [];
  };
}
