// What travels, in both directions. Parsing redacts, as an ordinary write does.
import { z } from "zod";
import { REVISION_REASONS } from "../../memory/revisions.js";
import { CANDIDATE_STATUSES, syncedCandidateStateSchema } from "../../model/candidate.js";
import { label, timestamp } from "../../model/fields.js";
import { HANDOFF_STATUSES, syncedHandoffStateSchema } from "../../model/handoff.js";
import { syncedLinkStateSchema } from "../../model/link.js";
import { syncedMemoryStateSchema } from "../../model/memory.js";
import { syncedSourceStateSchema } from "../../model/source.js";
import { FOLDED } from "../../store/records.js";

const uuid = z.guid().lowercase();
const session_id = z.literal("").or(label());

const revision = z.object({
  uuid,
  revision: z.int().min(1).max(2_000_000_000),
  parent_uuid: uuid.nullable(),
  settles: z.array(uuid).max(10_000),
  created_at: timestamp,
});

/** `current` says that the revision is its sender's head. */
const revised = { uuid, session_id, created_at: timestamp, current: z.boolean() };

export const itemSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("memory"),
    ...revised,
    revision: revision.extend({ reason: z.enum(REVISION_REASONS), state: syncedMemoryStateSchema }),
  }),
  z.object({
    kind: z.literal("handoff"),
    ...revised,
    name: label(),
    revision: revision.extend({ status: z.enum([...HANDOFF_STATUSES, FOLDED]), state: syncedHandoffStateSchema }),
  }),
  z.object({
    kind: z.literal("candidate"),
    ...revised,
    name: label(),
    revision: revision.extend({ status: z.enum(CANDIDATE_STATUSES), state: syncedCandidateStateSchema }),
  }),
  z.object({
    kind: z.literal("link"),
    uuid,
    from: uuid,
    to: uuid,
    ...syncedLinkStateSchema.shape,
    created_at: timestamp,
  }),
  z.object({
    kind: z.literal("source"),
    uuid,
    ...syncedSourceStateSchema.shape,
  }),
  z.object({ kind: z.literal("purge"), uuid, entity: z.enum(["source", "memory", "link", "handoff", "candidate"]) }),
  z.object({ kind: z.literal("withdraw"), uuid }),
]);

export type Item = z.output<typeof itemSchema>;
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;
