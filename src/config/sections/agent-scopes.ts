import { z } from "zod";
import { section } from "../setting.js";

export const agentScopeSettings = {
  openclaw: section({
    scope_mode: z
      .enum(["agent", "project"])
      .default("agent")
      .describe("`agent`: one scope for each OpenClaw agent. `project`: one for each agent and repository."),
    shared_agents: z
      .array(z.string().trim().min(1))
      .default([])
      .describe("OpenClaw agents that use the coding hosts' scope for their workspace, in place of their own."),
  }),
};
