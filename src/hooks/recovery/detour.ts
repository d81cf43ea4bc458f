// What the two fallback hooks share.
import { cooldowns, fallbackChain, hasFallbacks } from "../../agents/fallback.js";
import type { Session } from "../events.js";
import type { Hook, HookContext, Slot } from "../hook.js";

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

/** Claude Code names no provider, and reaches only one. */
const soleProvider = ({ host }: Session): string => (host === "claude-code" ? "anthropic/" : "");

/** As `provider/model`. */
export function modelOf(session: Session): string | undefined {
  return session.model && (session.model.includes("/") ? "" : soleProvider(session)) + session.model;
}

export function chainOf(session: Session, { config }: HookContext): string[] {
  return fallbackChain(config, session.agent).filter((model) => model.startsWith(soleProvider(session)));
}

/** The first model of the chain that is neither resting nor among `left`. */
export function nextModel(session: Session, left: readonly string[], context: HookContext): string | undefined {
  const resting = cooldowns(context.paths);
  return chainOf(session, context).find((model) => !left.includes(model) && !resting.has(model));
}

/** Such as "45 s" or "30 min". */
export function timeUntil(time: number): string {
  const seconds = Math.max(1, Math.round((time - Date.now()) / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const FALLBACK: Pick<Hook, "tier" | "needs" | "optIn" | "limits"> = {
  tier: "core",
  needs: ["ModelError:switchModel"],
  optIn: { key: "fallback_models", enabled: hasFallbacks },
  limits: {
    opencode:
      "its retry event has no status, so any error that it would retry counts, except a network failure; Retry-After is inferred from the time of its next attempt",
    "claude-code": "only with the mod, only among Anthropic's models, and without being told why a request failed",
  },
};
