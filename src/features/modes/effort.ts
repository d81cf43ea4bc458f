import type { Effect } from "../../pipeline/effects.js";
import type { Effort } from "../../pipeline/events.js";

/** Raises the effort to high, and never lowers it. */
export function highEffort(effort: Effort | undefined): Effect<"setParams">[] {
  if (effort === "high" || effort === "xhigh" || effort === "max") return [];
  return [{ type: "setParams", params: { effort: "high" } }];
}
