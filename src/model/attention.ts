import { z } from "zod";
import { idSchema } from "./fields.js";

export const doubtSchema = z
  .object({
    id: idSchema,
    title: z.string(),
    why: z
      .enum(["stale", "missing", "contradicted", "reversed"])
      .describe(
        "Its cited code has changed or is gone, another memory contradicts it, or a later prompt overturns it.",
      ),
    detail: z.string().describe("The cited files, the other memory's title, or the later statement."),
  })
  .meta({ id: "Doubt", description: "A memory that is still recalled, and may no longer be true." });

export type Doubt = z.infer<typeof doubtSchema>;
