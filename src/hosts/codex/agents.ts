import { stringify } from "smol-toml";
import { agentsToInstall, type InstalledAgent, modelAt, ROLE, type Role } from "../../agents/roles.js";
import type { Config } from "../../config/schema.js";

/** Codex's agents can only be spawned, and these two need the user's own conversation. `$start-work` makes that the executor. */
const LEFT_OUT: readonly Role[] = [ROLE.orchestrator, ROLE.executor];

function agentFile({ name, description, prompt, model, effort }: InstalledAgent): string {
  const agent = {
    name,
    description,
    model: modelAt("openai", model),
    model_reasoning_effort: effort === "max" ? "xhigh" : effort,
    developer_instructions: prompt,
  };
  return `${stringify(agent).trimEnd()}\n`;
}

/** Codex's agent roles, by path from its folder. */
export function agentFiles(config: Config): Record<string, string> {
  const agents = agentsToInstall(config).filter(({ role }) => !LEFT_OUT.includes(role));
  return Object.fromEntries(agents.map((agent) => [`agents/cortex-${agent.name}.toml`, agentFile(agent)]));
}
