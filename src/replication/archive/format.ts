// The lines of `cortex export`, as docs/backup.md describes them: the entries that sync carries too, each with its
// scope, and the lines that only a whole copy needs.
import { z } from "zod";
import { type Entry, sessionIdSchema, uuidSchema } from "../../memory/entries/schema.js";
import { label, timestamp } from "../../model/fields.js";
import { checkScopeId } from "../../scope/id.js";

/** `version` rises when a reader of the last one would misread the file. A new type of line or field does not. */
export const HEADER = { format: "cortex-export", version: 2 } as const;

const text = z.string().max(4 * 1024 * 1024);
const scope_id = z.string().superRefine((id, context) => {
  try {
    checkScopeId(id);
  } catch (error) {
    context.addIssue((error as Error).message);
  }
});

export const placeSchema = z.object({
  scope_id,
  /** When the user had the row hidden. Each of a row's revisions says so. */
  hidden_at: timestamp.optional(),
  /** Of a source: the times that it was sent as a prompt. */
  prompts: z
    .array(z.object({ uuid: uuidSchema, session_id: sessionIdSchema, created_at: timestamp, content: text }))
    .optional(),
});

const lineOf = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), scope_id, ...shape });

export const archiveLineSchema = z.discriminatedUnion("type", [
  lineOf("scope", { created_at: timestamp, aliases: z.array(z.object({ scope_id, created_at: timestamp })) }),
  lineOf("session", {
    uuid: uuidSchema,
    session_id: label(),
    directory: z.string().max(4096),
    host: label().nullable().default(null),
    started_at: timestamp,
    ended_at: timestamp.nullable(),
    summary: text.nullable(),
  }),
  lineOf("cursor", { name: label(), uuid: uuidSchema, sources: z.int() }),
  lineOf("purge_mark", { session: z.string().regex(/^[0-9a-f]*$/), purged_at: timestamp }),
]);

export type ArchiveLine<Type = string> = Extract<z.output<typeof archiveLineSchema>, { type: Type }>;
export type EntryLine = z.output<typeof placeSchema> & { type: "entry"; entry: Entry };

/** A line as it was read. In the file, an entry's fields stand beside those of `placeSchema`. */
export type Line = ArchiveLine | EntryLine;

/** The last line, without which a file has been cut short. */
export const END = { type: "end" } as const;
