import { z } from "zod";
import { section } from "../setting.js";

export const continuationSettings = {
  continuation: section({
    max_turns: z.int().min(0).max(150).default(50).describe("Automatic turns after one prompt of the user's."),
    max_minutes: z.number().positive().max(1440).default(120).describe("How long after the first they may start."),
    max_tokens: z
      .int()
      .positive()
      .default(30_000_000)
      .describe("Context tokens, cached ones too, that those turns may read, where the host reports them."),
  }),
};
