import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { printableJson } from "../text/printable.js";
import { redact } from "../text/redact.js";
import { attempt, messageOf } from "./errors.js";

export interface LogEntry {
  time: string;
  level: "info" | "failure";
  area: string;
  message: string;
}

/** Never throws. Entries hold causes and counts, never stored text or a prompt. */
export interface Log {
  info(area: string, message: string, fields?: Record<string, unknown>): void;
  /** Records a failure that was swallowed, for `cortex doctor` to report. */
  failure(area: string, error: unknown): void;
}

const ROTATE_AT_BYTES = 1024 * 1024;

/** A log of JSON lines, each handed to `write`. */
export function jsonLog(write: (line: string) => void): Log {
  const append = (entry: Omit<LogEntry, "time">): void => {
    // A full disk must not turn a swallowed failure into a crash.
    attempt(() => write(`${printableJson(JSON.stringify({ time: new Date().toISOString(), ...entry }))}\n`));
  };
  return {
    info: (area, message, fields) => append({ level: "info", area, message: redact(message), ...fields }),
    failure: (area, error) => append({ level: "failure", area, message: redact(messageOf(error)).slice(0, 500) }),
  };
}

/** Appends to `file`, which several processes may share, and keeps one earlier megabyte beside it. */
export function fileLog(file: string): Log {
  return jsonLog((line) => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, line, { mode: 0o600 });
  });
}

export function failuresSince(file: string, since: Date): LogEntry[] {
  if (!existsSync(file)) return [];
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line) => {
      // A line may have been only half written when a process crashed.
      const entry = attempt((): LogEntry => JSON.parse(line));
      return entry?.level === "failure" && new Date(entry.time) >= since ? [entry] : [];
    });
}
