import type { Session } from "../../pipeline/events.js";

/** How full the context window is, from 0 to 1, or `undefined` when the host does not say. */
export function usedShare({ usage }: Session): number | undefined {
  if (usage?.tokens === undefined || !usage.limit) return undefined;
  return Math.min(Math.max(usage.tokens / usage.limit, 0), 1);
}
