import type { Session } from "../../pipeline/events.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { modelOf } from "../../pipeline/session/model.js";
import { CONTINUATION_MARK } from "../../pipeline/session/prompt.js";
import { cooldowns, timeUntil } from "./chains.js";
import { FALLBACK, nextModel, STAND_IN } from "./stand-in.js";

/** A host that resumes on the model that last answered takes a stand-in for the user's choice. This undoes that. */
const RESUMED_ON_STAND_IN: Slot<{ standIn?: string; chosen?: string }> = { name: "fallback.mistaken", initial: {} };

/** Forgets the last turn's stand-in, and returns the one that this turn starts on, if it needs one. */
function openTurn(session: Session, context: HookContext): string | undefined {
  const { state, paths } = context;
  const chosen = modelOf(session, context.host);
  if (!chosen) return undefined;
  const before = state.get(STAND_IN);
  const until = cooldowns(paths).get(chosen);
  // With every model resting, the user's own choice is as good a try as any.
  const model = until === undefined ? undefined : nextModel(session, [chosen], context);
  if (until === undefined || !model) {
    const returned = before.model && before.left[0] === chosen && until === undefined;
    const news = returned ? { model: chosen, message: `Cortex: back on ${chosen}.` } : undefined;
    if (before.left.length > 0 || before.news) state.set(STAND_IN, { left: [], news });
    return undefined;
  }
  const message = `Cortex: ${chosen} is resting for another ${timeUntil(until)}, so ${model} answers.`;
  state.set(STAND_IN, { left: [chosen], model, news: before.model === model ? before.news : { model, message } });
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
    SessionStart({ source }, { state, host }) {
      if (source !== "resume" || !host.traits.resumesOnLastModel) return;
      const { model, left } = state.get(STAND_IN);
      state.set(RESUMED_ON_STAND_IN, { standIn: model, chosen: left[0] });
    },
    // A host whose prompt names no model opens the turn at its first request. runtime-fallback then makes the switch.
    Params({ session, opensTurn }, context) {
      const { standIn, chosen } = context.state.get(RESUMED_ON_STAND_IN);
      const model = standIn === modelOf(session, context.host) ? chosen : undefined;
      if (standIn && !model) context.state.set(RESUMED_ON_STAND_IN, {});
      if (opensTurn) openTurn({ ...session, model: model ?? session.model }, context);
      return model ? { type: "switchModel", model } : undefined;
    },
  },
};
