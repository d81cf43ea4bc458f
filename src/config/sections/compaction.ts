import { z } from "zod";
import { section } from "../setting.js";

export const compactionSettings = {
  compaction: section({
    warn_at: z.number().min(0.1).max(1).default(0.7).describe("The share of the window at which the model is told."),
    compact_at: z.number().min(0.3).max(1).default(0.78).describe("The share at which the history is summarised."),
  }),
};
