import { stringify } from "smol-toml";
import { agentsToInstall, type InstalledAgent, modelAt, ROLE, type Role } from "../../features/agents/roles.js";
import { capabilitiesOf, corrections } from "../../features/models/capabilities/capabilities.js";
import type { SetupContext } from "../setup/context.js";

/** Codex's agents can only be spawned, and these two need the user's own conversation. `$start-work` makes that the executor. */
const LEFT_OUT: readonly Role[] = [ROLE.orchestrator, ROLE.executor];

type Settings = Pick<SetupContext, "config" | "paths">;

/** No hook sees Codex's requests, so an effort is fitted to its model here. */
function effortOf({ model, effort: asked }: InstalledAgent, settings: Settings): string | undefined {
  const effort = asked === "max" ? "xhigh" : asked;
  if (!model || !modelAt("openai", model) || !settings.config.model_capabilities.enabled) return effort;
  return { effort, ...corrections({ effort }, capabilitiesOf(model, settings)) }.effort ?? undefined;
}

function agentFile(installed: InstalledAgent, settings: Settings): string {
  const { name, description, prompt, model } = installed;
  const agent = {
    name,
    description,
    model: modelAt("openai", model),
    model_reasoning_effort: effortOf(installed, settings),
    developer_instructions: prompt,
  };
  return `${stringify(agent).trimEnd()}\n`;
}

/** Codex's agent roles, by path from its folder. */
export function agentFiles(settings: Settings): Record<string, string> {
  const agents = agentsToInstall(settings.config).filter(({ role }) => !LEFT_OUT.includes(role));
  return Object.fromEntries(agents.map((agent) => [`agents/cortex-${agent.name}.toml`, agentFile(agent, settings)]));
}
