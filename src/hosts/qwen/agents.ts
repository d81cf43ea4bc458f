import { stringify } from "yaml";
import type { Config } from "../../config/schema.js";
import { agentsToInstall, type InstalledAgent, modelAt, ROLE, type Role } from "../../features/agents/roles.js";
import { AGENT_PREFIX } from "./profile.js";

/** Qwen Code's agents can only be spawned, and the first two need the user's own conversation. The third is for GPT. */
const LEFT_OUT: readonly Role[] = [ROLE.orchestrator, ROLE.executor, ROLE.autonomous];
const NAMING = `Here Cortex's agents are named "${AGENT_PREFIX}NAME", such as ${AGENT_PREFIX}explore.`;

function agentFile({ name, role, description, prompt, model }: InstalledAgent): string {
  const withheld = [
    ...(role.writes === "nothing" ? ["write_file", "edit", "notebook_edit"] : []),
    ...(role.delegates === "nobody" ? ["agent"] : []),
  ];
  const head = {
    name: AGENT_PREFIX + name,
    description: role.mode === "primary" ? `${description}. Use only when the user names it.` : description,
    model: modelAt("qwen", model) ?? "inherit",
    disallowedTools: withheld.length > 0 ? withheld : undefined,
  };
  return `---\n${stringify(head, { lineWidth: 0 })}---\n${prompt}\n${role.delegates === "nobody" ? "" : `${NAMING}\n`}`;
}

/** Qwen Code's agents, by path from its folder. */
export function agentFiles(config: Config): Record<string, string> {
  const agents = agentsToInstall(config).filter(({ role }) => !LEFT_OUT.includes(role));
  return Object.fromEntries(agents.map((agent) => [`agents/${AGENT_PREFIX}${agent.name}.md`, agentFile(agent)]));
}
