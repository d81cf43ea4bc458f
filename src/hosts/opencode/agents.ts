import type { Config } from "../../config/schema.js";
import { agentsToInstall, type InstalledAgent } from "../../features/agents/roles.js";
import type { AgentDefinition } from "./extension.js";
import { parseModel } from "./model-name.js";

/** An agent's rules go over the user's, so nothing that could change a file is ever allowed here. */
function permissionsOf({ role }: InstalledAgent): AgentDefinition["permission"] {
  return {
    // OpenCode withholds these from every agent that does not ask for them.
    ...(role.mode === "primary" && { question: "allow" }),
    ...(role.id === "worker" && { todowrite: "allow" }),
    ...(role.writes === "nothing" && { edit: "deny" }),
    ...(role.delegates === "nobody" && { task: "deny", "background_*": "deny" }),
  };
}

function definitionOf(agent: InstalledAgent): AgentDefinition {
  const { role, description, prompt, model, effort, temperature, top_p } = agent;
  return {
    mode: role.mode,
    description,
    prompt,
    model: model && parseModel(model) ? model : undefined,
    variant: effort,
    temperature,
    top_p,
    permission: permissionsOf(agent),
  };
}

export const agentDefinitions = (config: Config): Record<string, AgentDefinition> =>
  Object.fromEntries(agentsToInstall(config).map((agent) => [agent.name, definitionOf(agent)]));
