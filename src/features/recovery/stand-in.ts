// What the two fallback hooks share.

import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { providerPrefix } from "../../pipeline/session/model.js";
import { cooldowns, fallbackChain, hasFallbacks } from "./chains.js";

/** Which model answers this turn in the place of the one that the user chose, and why. */
export interface StandIn {
  /** The models that failed or were resting in this turn, the user's first. The turn never goes back to one. */
  left: string[];
  /** The model that stands in. */
  model?: string;
  /** What to tell the user once a request really goes to that model. */
  news?: { model: string; message: string };
}

export const STAND_IN: Slot<StandIn> = { name: "fallback.stand-in", initial: { left: [] } };

export function chainOf(session: Session, { config, host }: HookContext): string[] {
  return fallbackChain(config, session.agent).filter((model) => model.startsWith(providerPrefix(host)));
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
  limits: ({ caveats }) => caveats.fallback,
};
