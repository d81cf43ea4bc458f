// What a person sees and sends to move a memory, or to keep its citations true.
import { z } from "zod";

export const audienceSchema = z
  .enum(["personal", "team", "global"])
  .describe("This project on this machine, this project wherever it syncs, or all of the user's projects.");

const excerptSchema = z.object({ path: z.string(), from: z.int(), to: z.int(), text: z.string() });

export const citedCodeSchema = z.object({
  cited: excerptSchema
    .extend({ commit: z.string() })
    .optional()
    .describe("The lines as they were cited. Unset when no commit in the checkout has them."),
  now: excerptSchema.optional().describe("The lines that stand in their place. Unset when the code is gone."),
});

export type Audience = z.infer<typeof audienceSchema>;
export type Excerpt = z.infer<typeof excerptSchema>;
export type CitedCode = z.infer<typeof citedCodeSchema>;
