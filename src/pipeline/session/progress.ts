import { hash } from "node:crypto";
import type { HookContext, Slot } from "../hook.js";

/** `count` only ever grows. `seen` holds digests of the latest changes. */
export const PROGRESS: Slot<{ count: number; seen: string[] }> = { name: "progress", initial: { count: 0, seen: [] } };

const MAX_SEEN = 200;

export const digest = (value: unknown): string => hash("sha256", JSON.stringify(value), "base64url").slice(0, 12);

/**
 * Tells the arbiter of real progress, such as a ticked box. `change` is any JSON that identifies the new state: one
 * that was reported before does not count again, so it is safe to report at every stop, and going in circles is no
 * progress. A sub-agent's progress is also its parent's.
 */
export function reportProgress({ state, mainState }: Pick<HookContext, "state" | "mainState">, change: unknown): void {
  const mark = digest(change);
  for (const target of new Set([state, mainState])) {
    const { count, seen } = target.get(PROGRESS);
    if (!seen.includes(mark)) target.set(PROGRESS, { count: count + 1, seen: [...seen, mark].slice(-MAX_SEEN) });
  }
}
