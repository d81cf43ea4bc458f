import type { Session } from "../events.js";

/** For `limits`: Claude Code's hook protocol has no event for a request to the model. */
export const MOD_ONLY = "only while the mod is loaded";

/** Claude Code names no provider, and reaches only one. */
export const soleProvider = ({ host }: Session): string => (host === "claude-code" ? "anthropic/" : "");

/** As `provider/model`, without the `[1m]` by which Claude Code asks for the same model's larger window. */
export function modelOf(session: Session): string | undefined {
  const model = session.model?.replace(/\[\w+\]$/, "");
  return model && (model.includes("/") ? "" : soleProvider(session)) + model;
}
