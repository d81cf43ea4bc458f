import { z } from "zod";
import { section } from "../setting.js";

export const terminalSettings = {
  tmux: section({
    enabled: z.boolean().default(false).describe("Track the agent's `cortex-*` tmux sessions, and end them with it."),
  }),
};
