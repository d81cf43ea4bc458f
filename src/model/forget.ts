import { z } from "zod";
import { timeSchema } from "./fields.js";
import { purgedSchema } from "./scope.js";

export const copySchema = z
  .object({
    spared: z.boolean().optional().describe("After erasing: it is a teammate's, so it was only retired, or left."),
    locked: z.boolean().optional().describe("Before erasing: your role may neither erase nor retire it."),
    handle: z.string().describe("Such as `#12`, `s40`, `h3` or `c2`; for a summary, its session's id."),
    kind: z.enum(["memory", "prompt", "reply", "action", "source", "handoff", "candidate", "rule", "summary"]),
    time: timeSchema,
    text: z.string().describe("The part that matches, or the start."),
    hidden_at: timeSchema.optional().describe("Items that were hidden together have the same time."),
  })
  .meta({ id: "Copy", description: "An item that holds a text. A rule is listed, but never hidden or erased." });

export const copiesSchema = z.object({ items: z.array(copySchema) }).meta({ id: "Copies" });

export const purgedWithCopiesSchema = purgedSchema
  .extend({ also_in: z.array(z.string()).optional().describe("The handles of other items that hold the same text.") })
  .meta({ id: "PurgedWithCopies" });

export type Copy = z.infer<typeof copySchema>;
export type PurgedWithCopies = z.infer<typeof purgedWithCopiesSchema>;
