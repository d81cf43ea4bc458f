import { z } from "zod";
import { section } from "../setting.js";

const days = z.int().min(0).max(36_500);

export const retentionSettings = {
  retention: section({
    source_days: days
      .default(0)
      .describe("Sources older than this many days are deleted, unless something cites them; 0 keeps them for ever."),
    trace_days: days
      .default(30)
      .describe("Hook traces older than this many days are deleted; 0 leaves only the limit of `traces.max_events`."),
  }),
};
