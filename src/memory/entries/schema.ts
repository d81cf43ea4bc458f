// The entries that sync and an export both carry: a row, one revision of a row, or the removal of a row.

import { z } from "zod";
import { authorSchema } from "../../model/author.js";
import { label, timestamp } from "../../model/fields.js";
import { linkStateSchema, syncedLinkStateSchema } from "../../model/link.js";
import { sourceStateSchema, syncedSourceStateSchema } from "../../model/source.js";
import type { RevisedKind, Version } from "../kinds/kind.js";
import { KINDS, REVISED_KINDS } from "../kinds/registry.js";
import { type Birth, REVISION_REASONS } from "../revisions.js";

/** Which of a kind's state schemas admits an entry: `stored` from an export, `synced` from another machine. */
type Form = keyof RevisedKind["state"];

export const uuidSchema = z.guid().lowercase();
const uuid = uuidSchema;
export const sessionIdSchema = z.literal("").or(label());

/** Parsing would sort the keys as the schema lists them, and an export of an import would then differ from it. */
const inGivenOrder = (schema: z.ZodType<object>) =>
  z.record(z.string(), z.unknown()).transform((given, context): object => {
    const { data, error } = schema.safeParse(given);
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: "custom", path, message });
    return {
      ...Object.fromEntries(Object.entries(given).filter(([key]) => data && Object.hasOwn(data, key))),
      ...data,
    };
  });

const revisionSchema = z.object({
  uuid,
  number: z.int().min(1).max(2_000_000_000),
  parent_uuid: uuid.nullable(),
  settles: z.array(uuid).max(10_000),
  created_at: timestamp,
  /** The sources that `state` cites, as far as the sender has them. The receiver may know one by another id. */
  cited: z.array(z.object({ source_id: label(), uuid })).optional(),
});

const provenance = {
  /** What a team server recorded. No server believes it of a client. */
  writer: authorSchema.optional().catch(undefined),
  /** In a push: the sender only hands back what a server once had. */
  resent: z.boolean().optional(),
};

/** Each entry repeats what never changes about its row. */
const revisedRowSchema = z.object({
  type: z.string(),
  uuid,
  session_id: sessionIdSchema,
  created_at: timestamp,
  /** Whether the revision is its sender's head. */
  current: z.boolean().optional(),
  ...provenance,
});

export type RevisionEntry = z.output<typeof revisedRowSchema> &
  Pick<Birth, "kind" | "name"> & { revision: z.output<typeof revisionSchema> & Version & { reason?: string } };

function revisionEntrySchema({ name, variants, statuses, state }: RevisedKind, form: Form) {
  const said = statuses ? { status: z.enum(statuses) } : { reason: z.enum(REVISION_REASONS) };
  return revisedRowSchema
    .extend({
      type: z.literal(name),
      ...(variants && { kind: z.enum(variants), name: label(form === "stored" ? 1024 : 256) }),
      revision: revisionSchema.extend({
        ...said,
        state: form === "stored" ? inGivenOrder(state.stored) : state.synced,
      }),
    })
    .refine(
      ({ kind, revision }) => [kind, undefined].includes(Reflect.get(revision.state, "kind")),
      "its state is of another kind",
    );
}

function fixedSchemas(form: Form) {
  const source = { stored: sourceStateSchema, synced: syncedSourceStateSchema }[form].shape;
  const { type: relation, ...link } = { stored: linkStateSchema, synced: syncedLinkStateSchema }[form].shape;
  return [
    z.object({ type: z.literal("source"), uuid, ...source, occurred_at: timestamp, ...provenance }),
    z.object({
      type: z.literal("link"),
      uuid,
      from: uuid,
      to: uuid,
      relation,
      ...link,
      created_at: timestamp,
      ...provenance,
    }),
    z.object({ type: z.literal("tombstone"), uuid, entity: z.enum(KINDS.map(({ name }) => name)), ...provenance }),
    /** A shared memory was made personal. Only the server acts on it. */
    z.object({ type: z.literal("withdrawal"), uuid, ...provenance }),
  ] as const;
}

export type FixedEntry<Type = string> = Extract<z.output<ReturnType<typeof fixedSchemas>[number]>, { type: Type }>;
export type Entry = FixedEntry | RevisionEntry;

/** In the form `synced`, parsing redacts, as an ordinary write does. */
export const entrySchema = (form: Form) =>
  z.discriminatedUnion("type", [
    ...fixedSchemas(form),
    ...REVISED_KINDS.map((kind) => revisionEntrySchema(kind, form)),
  ] as never) as z.ZodType as z.ZodType<Entry>;
