import { z } from "zod";
import { harmless, section } from "../setting.js";

export const modeSettings = {
  keywords: section({
    search: harmless(z.boolean().default(false).describe('Words such as "find" and "where is" enter search mode.')),
    analyze: harmless(z.boolean().default(false).describe('Words such as "debug" and "review" enter analyze mode.')),
  }),
};
