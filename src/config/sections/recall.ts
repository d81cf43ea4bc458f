import { z } from "zod";
import { harmless } from "../setting.js";

export const recallSettings = {
  model_dir: z.string().optional().describe("Where embedding models are kept. Unset: `models/` in the data folder."),
  recall: z
    .object({
      max_bytes: harmless(
        z.int().min(256).max(9500).default(4000).describe("The budget of the context that a prompt gets."),
      ),
    })
    .prefault({}),
};
