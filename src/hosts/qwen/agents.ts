import type { Config } from "../../config/schema.js";
import { type InstalledAgent, modelAt, ROLE } from "../../features/agents/roles.js";
import { markdownAgents } from "../setup/agent-files.js";
import { AGENT_PREFIX } from "./profile.js";

function fields({ role, model }: InstalledAgent): object {
  const withheld = [
    ...(role.writes === "nothing" ? ["write_file", "edit", "notebook_edit"] : []),
    ...(role.delegates === "nobody" ? ["agent"] : []),
  ];
  return { model: modelAt("qwen", model) ?? "inherit", disallowedTools: withheld.length > 0 ? withheld : undefined };
}

/** The autonomous agent is for GPT. */
export const agentFiles = (config: Config): Record<string, string> =>
  markdownAgents(config, { prefix: AGENT_PREFIX, extension: ".md", without: [ROLE.autonomous], fields });
