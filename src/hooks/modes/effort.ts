import type { Effect } from "../effects.js";
import type { Effort, HostName } from "../events.js";

export const EFFORT_LIMITS: Partial<Record<HostName, string>> = {
  codex: "the host lets no hook change the reasoning effort",
};

/** Raises the effort to high, and never lowers it. */
export function highEffort(effort: Effort | undefined): Effect<"setParams">[] {
  if (effort === "high" || effort === "xhigh" || effort === "max") return [];
  return [{ type: "setParams", params: { effort: "high" } }];
}
