import { z } from "zod";
import { section } from "../setting.js";

export const claudeCodeHookSettings = {
  claude_code: section({
    hooks: z.boolean().default(true).describe("Run the hooks of Claude Code's settings files on the other hosts."),
  }),
};
