import { z } from "zod";
import { section } from "../setting.js";

export const sourceUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export const modelSettings = {
  model_capabilities: section({
    enabled: z
      .boolean()
      .default(true)
      .describe("Uses the cache of model capabilities, and lowers or drops parameters that a model cannot take."),
    auto_refresh_on_start: z
      .boolean()
      .default(false)
      .describe("Refreshes the cache in the background when the runtime starts, and daily while it runs."),
    refresh_timeout_ms: z.int().min(1).max(600_000).default(5000).describe("How long a refresh may take."),
    source_url: sourceUrl
      .default("https://models.dev/api.json")
      .describe("Where a refresh gets a catalogue in the format of models.dev."),
  }),
};
