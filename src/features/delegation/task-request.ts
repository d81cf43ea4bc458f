// What a delegation asks for beyond the host's own arguments, and how each host spells a delegation.

import type { Config } from "../../config/schema.js";
import type { ToolCall } from "../../pipeline/events.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { categoriesOf, ROLE, ROLES, roleOf, workerFor } from "../agents/roles.js";

export type TaskCall = Extract<ToolCall, { kind: "task" }>;

/** Cortex's own tool for background tasks. Only its tasks get Cortex's notice, since a host announces its own. */
export const BACKGROUND_TOOL = "background_task";

const SKILLS_LINE = /^[ \t]*load_skills:(.*)$/im;

/** A list, or names and commas as a model may write one in text. */
function namesIn(value: unknown): string[] {
  const items = Array.isArray(value) ? value.map(String) : typeof value === "string" ? value.split(",") : [];
  return items.flatMap((item) => item.replace(/[[\]"'`]/g, "").trim() || []).filter((name) => name !== "none");
}

/** Only OpenCode's tools can be given more arguments, so skills may also be named in the prompt's first lines. */
export function skillsOf({ args, prompt }: TaskCall): string[] {
  const line = SKILLS_LINE.exec(prompt.split("\n", 3).join("\n"))?.[1];
  return [...new Set([...namesIn(args.load_skills), ...namesIn(line)])];
}

export function categoryOf({ args }: TaskCall): string | undefined {
  return typeof args.category === "string" ? args.category.trim() || undefined : undefined;
}

/** One of Cortex's agents, by the name that the host gives it. */
export const hostNameOf = ({ traits: { delegation } }: HostProfile, agent: string): string =>
  delegation ? delegation.agentPrefix + agent : agent;

export const hasExtendedTaskTool = ({ traits: { delegation } }: HostProfile): boolean =>
  delegation !== false && delegation.extendedTaskTool;

/** Whom to delegate to, in the host's own words. */
export function delegationChoices(host: HostProfile, config: Config): string {
  const agents = ROLES.filter(({ mode, name }) => mode === "subagent" && roleOf(config, name)).map(({ name }) => name);
  if (hasExtendedTaskTool(host)) {
    const categories = [...categoriesOf(config)].map(([name, description]) => `${name} (${description})`);
    return `Agents: ${agents.join(", ")}. Categories, which run ${ROLE.worker.name}: ${categories.join(", ")}.`;
  }
  const workers = Object.keys(config.categories).map((category) => workerFor(config, category));
  const names = [...agents, ...workers.filter((name) => roleOf(config, name))];
  return `Agents: ${names.map((name) => hostNameOf(host, name)).join(", ")}.`;
}
