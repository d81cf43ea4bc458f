import { z } from "zod";
import { section } from "../setting.js";

export const noticeSettings = {
  notification: section({
    command: z
      .array(z.string().min(1))
      .default([])
      .describe("A program and its arguments, given the title and the text, in place of the system's notifier."),
    force_enable: z.boolean().default(false).describe("Notify even when the host has another notifier."),
  }),
  update: section({
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('A JSON document with the newest "version". Unset: Cortex never looks for updates.'),
  }),
};
