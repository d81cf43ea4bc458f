import { z } from "zod";

export const scopeStatusSchema = z
  .object({
    known: z.boolean().describe("`false` when nothing was ever written to the scope."),
    similar: z
      .array(z.string())
      .describe("Scopes that the caller may read and may have meant, nearest first. They may be other tenants' names."),
  })
  .meta({ id: "ScopeStatus", description: 'Tells "nothing matches" from "nothing was ever written here".' });

export const scopeSummarySchema = z.object({
  scope_id: z.string(),
  folder: z.string().optional().describe("For a `local:` scope: the name of its folder, where this machine knows it."),
  aliases: z.array(z.string()),
  sources: z.int().describe("Without the actions."),
  actions: z.int().describe("Sources that record a command or an edit."),
  memories: z.int(),
  retired: z.int(),
  links: z.int(),
  sessions: z.int(),
  active_sessions: z.int(),
});

export const scopeOverviewSchema = scopeSummarySchema.extend({
  last_active: z.string(),
  pending: z.int().describe("Candidates that wait for review."),
  similar: z.array(z.string()).describe("Scopes that may be the same project under another id."),
  newer: z.array(z.string()).describe("Those of `similar` that came into use after this scope."),
  activity: z
    .array(z.object({ day: z.string(), memories: z.int(), sources: z.int() }))
    .describe("The caller's last 30 calendar days, oldest first."),
});

export const purgedSchema = z.object({
  sources: z.int(),
  memories: z.int(),
  handoffs: z
    .int()
    .optional()
    .describe("Written handoffs that went too, because an erased prompt was their objective."),
  retired: z.int().optional().describe("Teammates' rows, which the caller's role may retire but not erase."),
  kept: z.int().optional().describe("Teammates' rows that the caller's role may neither erase nor retire."),
  deleted_copies: z
    .array(z.string())
    .optional()
    .describe("The automatic backups and damaged files that were deleted too."),
  own_backups: z
    .array(z.string())
    .optional()
    .describe("Files of `cortex backup` in the home, which may still hold the text."),
});

export type ScopeStatus = z.infer<typeof scopeStatusSchema>;
export type ScopeSummary = z.infer<typeof scopeSummarySchema>;
export type ScopeOverview = z.infer<typeof scopeOverviewSchema>;
export type ActivityDay = ScopeOverview["activity"][number];
export type Purged = z.infer<typeof purgedSchema>;

/** The sentence that every door shows in place of an empty result. */
export function explainEmpty(scopeId: string, { known, similar }: ScopeStatus, what = "No match"): string {
  const fact = known ? `${what} in scope ${scopeId}.` : `Nothing was ever written to scope ${scopeId}.`;
  return similar.length > 0 ? `${fact} Similar scopes with data: ${similar.join(", ")}.` : fact;
}
