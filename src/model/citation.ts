import { z } from "zod";
import { label } from "./fields.js";

/** Lines of a file in the project that a memory is about. */
export const citationSchema = z
  .object({
    /** Relative to the project's root, with forward slashes. */
    path: label(1024),
    from: z.int().min(1),
    to: z.int().min(1),
    /** Recognises the cited code later, wherever it has moved. Opaque here; `src/recall/citations` makes and reads it. */
    anchor: z.string().max(16_384),
  })
  .meta({ id: "Citation" });

export type Citation = z.infer<typeof citationSchema>;
