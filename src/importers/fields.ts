// How other programs spell values. All of them leave a field out, or set it to null or "", for "no value".
import { z } from "zod";
import { label, timestamp } from "../model/fields.js";
import { describeIssues } from "../system/validate.js";
import type { ImportReport } from "./importer.js";

export const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional()).optional();

export const optionalText = optional(z.string());

/** A row's id or a reference to one: a number in some programs and text in others. */
export const identifier: z.ZodType<string> = z.preprocess((id) => (typeof id === "number" ? String(id) : id), label());

/** A project's name, which becomes a scope id. */
export const projectName: z.ZodType<string | undefined> = optional(
  label()
    .refine((name) => !/\p{Cc}/u.test(name), "cannot hold control characters")
    .transform((name) => name.trim()),
);

/** SQLite's form, an offset without its colon, and the form in which Go prints a time: `2026-01-31 09:30:00.5 +0100 CET`. */
const LOOSE_TIME = /^(\d{4}-\d\d-\d\d)[ T]([\d:.]+) ?(?:([+-]\d\d):?(\d\d)(?: .*)?|Z)?$/;
const LAST_MILLISECOND = Date.UTC(9999, 11, 31);

function asRfc3339(value: unknown): unknown {
  if (typeof value === "number") return value > 0 && value < LAST_MILLISECOND ? new Date(value).toISOString() : value;
  // Go's zero time.
  if (typeof value !== "string" || value.startsWith("0001-01-01")) return typeof value === "string" ? undefined : value;
  const [, date, time, hours, minutes] = LOOSE_TIME.exec(value) ?? [];
  return date ? `${date}T${time}${hours ? `${hours}:${minutes}` : "Z"}` : value;
}

/** A time as text, read as UTC when it has no zone, or as epoch milliseconds. */
export const moment: z.ZodType<string | undefined> = optional(z.preprocess(asRfc3339, timestamp.optional()));

/** Databases hold a list or an object as JSON text, and exports hold it either way. */
export const jsonText = <T>(schema: z.ZodType<T>): z.ZodType<T> =>
  z.preprocess((value) => {
    try {
      return typeof value === "string" ? JSON.parse(value) : value;
    } catch {
      // The schema reports it.
      return value;
    }
  }, schema);

/** Parses one row or line, or reports why it cannot be. */
export function readRow<T>(schema: z.ZodType<T>, row: unknown, place: string, report: ImportReport): T | undefined {
  const result = schema.safeParse(row);
  if (!result.success) report.problem(place, describeIssues(result.error));
  return result.data;
}
