// Each stored kind has up to three schemas, made from one list of fields:
//   input   what a caller may send: the limits apply, and parsing redacts
//   state   what is stored, as restore and every reader take it: the shape alone
//   synced  state from another machine: redacted again, and held to the limits without counting the masks
// Redaction can make text longer, so stored text must never be checked against the limits on input again.
import { z } from "zod";
import { SIZE_LIMIT } from "../system/validate.js";
import { MASK, redact } from "../text/redact.js";

export const MAX_MEMORY_BYTES = 64 * 1024;
export const MAX_SOURCE_BYTES = 256 * 1024;

/** NUL does not count, because redaction removes it. */
const isFilled = (text: string): boolean => /[^\s\0]/.test(text);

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

/** Makes the schema of a text field from the limit on what a caller may send in it. */
export type TextField = (limit: number) => z.ZodType<string, string>;

/** Text that a person or an agent wrote, of at most `maxBytes`. Parsing redacts it. */
export const prose: TextField = (maxBytes) => body(maxBytes).transform((text) => redact(text).trim());

export const storedText: TextField = () => z.string();

/** Redaction at worst turns 7 characters into 16, so this leaves room to spare. */
const MAX_GROWTH = 4;

/**
 * Text from another machine, which may be empty. Redaction adds nothing but masks, so without them the text of an
 * honest sender is within the limit. That is checked after redacting here too, so the next machine admits it as well.
 */
export const syncedTextOrBlank: TextField = (limit) =>
  z
    .string()
    .transform(redact)
    .refine(
      (text) => text.length <= limit * MAX_GROWTH && text.replaceAll(MASK, "").length <= limit,
      `is longer than the limit of ${limit}`,
    );

export const syncedText: TextField = (limit) => syncedTextOrBlank(limit).refine(isFilled, "must not be blank");

export const idSchema = z.union([z.int(), z.string()]).describe("An integer locally, a UUID on the team server.");

export type Id = z.infer<typeof idSchema>;

/** How a citation names an item: `#12` is a memory, and `s12` a source or the episode that it begins. */
export const handleOf = (kind: "memory" | "source" | "episode", id: Id): string =>
  `${kind === "memory" ? "#" : "s"}${id}`;

/** A time in a reply. The format makes it a `datetime` in Python. */
export const timeSchema = z.string().meta({ format: "date-time" });

export const writtenBySchema = z
  .string()
  .optional()
  .describe("The name of the team token that wrote it. Unset until a team server has it.");

/** What every kind with revisions shows beside its state. */
export const headSchema = z.object({
  id: idSchema,
  uuid: z.string(),
  scope_id: z.string(),
  revision: z.int(),
  created_at: timeSchema,
  updated_at: timeSchema,
  written_by: writtenBySchema,
});

export type RecordHead = z.infer<typeof headSchema>;
