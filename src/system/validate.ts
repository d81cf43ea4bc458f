import { closest } from "fastest-levenshtein";
import type { z } from "zod";
import { CortexError } from "./errors.js";

export function describeIssues(error: z.core.$ZodError): string {
  return error.issues
    .slice(0, 3)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}

/** A check with these `params` reports a size limit, which HTTP answers with 413 rather than 400. */
export const SIZE_LIMIT = { sizeLimit: true };

/** Parses `input`, or throws an error that names the fields at fault. */
export function validate<S extends z.ZodType>(schema: S, input: unknown): z.output<S> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const tooLarge = result.error.issues.some((issue) => issue.code === "custom" && issue.params?.sizeLimit);
  throw new CortexError(tooLarge ? "too_large" : "validation", describeIssues(result.error));
}

/** The message for a name that is not among `known`, with the nearest one that is. */
export function unknownName(what: string, name: string, known: readonly (string | { name: string })[]): string {
  const names = known.map((each) => (typeof each === "string" ? each : each.name));
  const hint = known.length > 0 ? `; did you mean "${closest(name.slice(0, 200), names)}"?` : "";
  return `unknown ${what} "${name}"${hint}`;
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function parseJsonBytes(bytes: ArrayBuffer): unknown {
  try {
    return JSON.parse(UTF8.decode(bytes));
  } catch {
    throw new CortexError("invalid_json", "invalid JSON");
  }
}
