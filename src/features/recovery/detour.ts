// What the two fallback hooks share.

import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { MOD_ONLY, soleProvider } from "../../pipeline/session/model.js";
import { cooldowns, fallbackChain, hasFallbacks } from "./chains.js";

/** How this turn has left the model that the user chose. */
export interface Detour {
  /** The models that this turn has left behind, the user's first. A turn only moves forward. */
  left: string[];
  /** The model that stands in. */
  model?: string;
  /** What to tell the user once a request really goes to that model. */
  news?: { model: string; message: string };
}

export const DETOUR: Slot<Detour> = { name: "fallback.detour", initial: { left: [] } };

export function chainOf(session: Session, { config }: HookContext): string[] {
  return fallbackChain(config, session.agent).filter((model) => model.startsWith(soleProvider(session)));
}

/** The first model of the chain that is neither resting nor among `left`. */
export function nextModel(session: Session, left: readonly string[], context: HookContext): string | undefined {
  const resting = cooldowns(context.paths);
  return chainOf(session, context).find((model) => !left.includes(model) && !resting.has(model));
}

export const FALLBACK: Pick<Hook, "tier" | "needs" | "optIn" | "limits"> = {
  tier: "core",
  needs: ["ModelError:switchModel"],
  optIn: { key: "fallback_models", enabled: hasFallbacks },
  limits: {
    opencode:
      "its retry event has no status, so any error that it would retry counts, except a network failure; Retry-After is inferred from the time of its next attempt",
    "claude-code": `${MOD_ONLY}, and only among Anthropic's models; the mod sees a failure's status but not its text, and where it is not told why a request failed, any failure counts and the model rests for a minute`,
  },
};
