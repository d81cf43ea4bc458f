import { z } from "zod";
import { SIZE_LIMIT } from "../system/validate.js";
import { redact } from "../text/redact.js";

export const MAX_MEMORY_BYTES = 64 * 1024;
export const MAX_SOURCE_BYTES = 256 * 1024;

const isFilled = (text: string): boolean => text.trim() !== "";

/** Stored text: not blank, and refused as too large past `maxBytes`. */
export function body(maxBytes: number): z.ZodString {
  return z
    .string()
    .refine(isFilled, "must not be blank")
    .refine((text) => Buffer.byteLength(text) <= maxBytes, {
      message: `is larger than the limit of ${maxBytes} bytes`,
      params: SIZE_LIMIT,
    });
}

/** An id or a short name that is stored as it was sent. */
export function label(maxLength = 256): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .refine(isFilled, "must not be blank")
    .refine((text) => !text.includes("\0") && text.isWellFormed(), "must be valid text without NUL");
}

/** An RFC 3339 time, or a date or time without a zone, which is read as UTC. Stored in UTC. */
export const timestamp: z.ZodType<string, string> = z
  .union([z.iso.datetime({ offset: true, local: true }), z.iso.date()], "must be a time such as 2026-01-31T09:30:00Z")
  .transform((text) => new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text).toISOString());

/** Text that a person or an agent wrote, of at most `maxBytes`. Parsing redacts it. */
export const prose = (maxBytes: number): z.ZodType<string, string> =>
  body(maxBytes).transform((text) => redact(text).trim());
