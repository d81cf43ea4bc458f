// Roles, and what an admin sees of a team's changes.
import { z } from "zod";
import { timestamp } from "./fields.js";
import { RIGHTS } from "./rights.js";

export const roleSchema = z.object({
  role: z.enum(RIGHTS).describe("Over the shared rows. Personal ones are their owner's, whatever the role."),
  team: z.boolean().describe("`false` on a laptop that does not sync the scope; the role is then `admin`."),
  name: z.string().optional().describe("The token's name, as in `written_by`."),
});

const subject = z.object({
  scope_id: z.string(),
  kind: z.string(),
  uuid: z.string(),
  title: z.string().describe("Empty for a link, and for a row that was purged."),
  time: z.string(),
});

export const heldRemovalSchema = subject.extend({
  op: z.enum(["purge", "retire"]),
  reason: z.enum(["burst", "restore"]).describe("One of too many at once, or older than a restore of the server."),
  written_by: z.string(),
});

export const heldDecisionSchema = z.object({
  action: z.enum(["release", "discard"]),
  uuids: z.array(z.string()).max(100_000).describe("The rows, as they were listed."),
});

export const heldDecidedSchema = z.object({ count: z.int() });

export const sinceSchema = z.object({ since: timestamp.optional().describe("Only what was done from this time on.") });

export const tokenChangeSchema = subject.extend({
  did: z.enum(["created", "edited", "retired", "purged"]),
  undo: z
    .enum(["retire", "revert", "unlink", "none"])
    .describe("What an undo does. `none` if someone else has the last word, and for a source or a purge."),
});

export type Role = z.infer<typeof roleSchema>;
export type HeldRemoval = z.infer<typeof heldRemovalSchema>;
export type HeldDecision = z.infer<typeof heldDecisionSchema>;
export type TokenChange = z.infer<typeof tokenChangeSchema>;
