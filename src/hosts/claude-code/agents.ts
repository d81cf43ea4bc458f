import { stringify } from "yaml";
import type { Config } from "../../config/schema.js";
import { agentsToInstall, type InstalledAgent, modelAt } from "../../features/agents/roles.js";

const NAMING = `Here Cortex's agents are named "cortex:NAME", such as cortex:explore.`;

function agentFile({ name, role, description, prompt, model, effort }: InstalledAgent): string {
  const withheld = [
    ...(role.writes === "nothing" ? ["Write", "Edit", "NotebookEdit"] : []),
    ...(role.delegates === "nobody" ? ["Agent"] : []),
  ];
  const head = {
    name,
    // Claude Code offers every agent for delegation, also those that are meant for `--agent`.
    description: role.mode === "primary" ? `${description}. Use only when the user names it.` : description,
    model: modelAt("anthropic", model) ?? "inherit",
    effort: effort === "minimal" ? "low" : effort,
    disallowedTools: withheld.join(", ") || undefined,
  };
  return `---\n${stringify(head, { lineWidth: 0 })}---\n${prompt}\n${role.delegates === "nobody" ? "" : `${NAMING}\n`}`;
}

/** The plugin's agents, by path from Claude Code's folder. */
export function agentFiles(plugin: string, config: Config): Record<string, string> {
  return Object.fromEntries(
    agentsToInstall(config).map((agent) => [`${plugin}/agents/${agent.name}.md`, agentFile(agent)]),
  );
}
