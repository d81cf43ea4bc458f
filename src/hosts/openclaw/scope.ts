import type { Config } from "../../config/schema.js";
import { explicitScopeId, sha256 } from "../../scope/id.js";

/** An agent's own scope. In project mode it keeps the agent, so that two agents in one repository stay apart. */
export function agentScope(agentId: string, mode: Config["openclaw"]["scope_mode"], projectKey?: string): string {
  const project = mode === "project" && projectKey ? `:project:${sha256(projectKey).slice(0, 32)}` : "";
  return explicitScopeId(`openclaw:agent:${encodeURIComponent(agentId.toWellFormed())}${project}`);
}
