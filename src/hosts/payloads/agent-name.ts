import { roleNamed } from "../../features/agents/roles.js";

/**
 * What hooks call an agent on a host that puts `prefix` before Cortex's. Limits go by name, so an `oracle` of the user's,
 * the host's or another plugin's is kept apart from Cortex's.
 */
export function agentName(prefix: string, reported: string | undefined): string | undefined {
  if (reported?.startsWith(prefix)) return reported.slice(prefix.length);
  const name = reported?.split(":").at(-1);
  return roleNamed(name) ? `other:${name}` : name;
}
