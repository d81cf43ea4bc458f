// Cortex's agents for a host that reads each from a Markdown file, and can only spawn them.
import { stringify } from "yaml";
import type { Config } from "../../config/schema.js";
import { agentsToInstall, type InstalledAgent, ROLE, type Role } from "../../features/agents/roles.js";

/** These two need the user's own conversation. */
const LEFT_OUT: readonly Role[] = [ROLE.orchestrator, ROLE.executor];

interface Layout {
  prefix: string;
  extension: string;
  /** Further roles to leave out. */
  without?: readonly Role[];
  /** The host's own fields of the front matter. */
  fields(agent: InstalledAgent): object;
}

/** By path from the host's folder. */
export function markdownAgents(
  config: Config,
  { prefix, extension, without = [], fields }: Layout,
): Record<string, string> {
  const naming = `Here Cortex's agents are named "${prefix}NAME", such as ${prefix}explore.\n`;
  const file = (agent: InstalledAgent): [path: string, text: string] => {
    const { name, role, description, prompt } = agent;
    const head = {
      name: prefix + name,
      description: role.mode === "primary" ? `${description}. Use only when the user names it.` : description,
      ...fields(agent),
    };
    const text = `---\n${stringify(head, { lineWidth: 0 })}---\n${prompt}\n${role.delegates === "nobody" ? "" : naming}`;
    return [`agents/${prefix}${name}${extension}`, text];
  };
  const agents = agentsToInstall(config).filter(({ role }) => ![...LEFT_OUT, ...without].includes(role));
  return Object.fromEntries(agents.map(file));
}
