import { z } from "zod";
import { harmless, section } from "../setting.js";

export const handoffSettings = {
  handoffs: section({
    max_age_days: harmless(z.number().min(0).default(7).describe("Unfinished work older than this is not announced.")),
  }),
};
