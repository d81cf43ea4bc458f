import { z } from "zod";

export const traceSettings = {
  traces: z
    .object({
      max_events: z
        .int()
        .min(0)
        .default(5000)
        .describe("How many hook events are kept for `cortex hooks trace`; 0 keeps none."),
    })
    .prefault({}),
};
