import { z } from "zod";
import { section } from "../setting.js";

export const traceSettings = {
  traces: section({
    max_events: z
      .int()
      .min(0)
      .default(5000)
      .describe("How many hook events are kept for `cortex hooks trace`; 0 keeps none."),
  }),
};
