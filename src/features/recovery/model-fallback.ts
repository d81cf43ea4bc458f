import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { modelOf } from "../../pipeline/session/model.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { cooldowns, timeUntil } from "./chains.js";
import { DETOUR, FALLBACK, nextModel } from "./detour.js";

/** Claude Code resumes a session on the model that last answered, and so takes a stand-in for the user's choice. */
const MISTAKEN: Slot<{ standIn?: string; chosen?: string }> = { name: "fallback.mistaken", initial: {} };

/** Ends the last turn's detour, and returns the stand-in that this one starts on, if it needs one. */
function openTurn(session: Session, context: HookContext): string | undefined {
  const { state, paths } = context;
  const chosen = modelOf(session);
  if (!chosen) return undefined;
  const before = state.get(DETOUR);
  const until = cooldowns(paths).get(chosen);
  // With every model resting, the user's own choice is as good a try as any.
  const model = until === undefined ? undefined : nextModel(session, [chosen], context);
  if (until === undefined || !model) {
    const returned = before.model && before.left[0] === chosen && until === undefined;
    const news = returned ? { model: chosen, message: `Cortex: back on ${chosen}.` } : undefined;
    if (before.left.length > 0 || before.news) state.set(DETOUR, { left: [], news });
    return undefined;
  }
  const message = `Cortex: ${chosen} is resting for another ${timeUntil(until)}, so ${model} answers.`;
  state.set(DETOUR, { left: [chosen], model, news: before.model === model ? before.news : { model, message } });
  return model;
}

export const modelFallback: Hook = {
  ...FALLBACK,
  name: "model-fallback",
  summary:
    "Starts each turn on the first model of the chain that is not resting, so the chosen model returns once its cooldown is over.",
  // After the hooks that choose a turn's agent and model.
  stage: "arbitrate",
  on: {
    Message({ session, synthetic, text }, context) {
      // What Cortex or the host adds belongs to the turn that is under way.
      if (synthetic || text.includes(CONTINUATION_MARK) || !context.can("switchModel")) return;
      const model = openTurn(session, context);
      return model ? { type: "switchModel", model } : undefined;
    },
    SessionStart({ session, source }, { state }) {
      if (source !== "resume" || session.host !== "claude-code") return;
      const { model, left } = state.get(DETOUR);
      state.set(MISTAKEN, { standIn: model, chosen: left[0] });
    },
    // Where a turn opens here, runtime-fallback moves each request to the stand-in, this one too.
    Params({ session, opensTurn }, context) {
      const { standIn, chosen } = context.state.get(MISTAKEN);
      const model = standIn === modelOf(session) ? chosen : undefined;
      if (standIn && !model) context.state.set(MISTAKEN, {});
      if (opensTurn) openTurn({ ...session, model: model ?? session.model }, context);
      return model ? { type: "switchModel", model } : undefined;
    },
  },
};
