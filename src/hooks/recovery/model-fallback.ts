import { cooldowns } from "../../agents/fallback.js";
import type { Hook } from "../hook.js";
import { CONTINUATION_MARK } from "../session/prompt.js";
import { DETOUR, FALLBACK, modelOf, nextModel, timeUntil } from "./detour.js";

export const modelFallback: Hook = {
  ...FALLBACK,
  name: "model-fallback",
  summary:
    "Starts each turn on the first model of the chain that is not resting, so the chosen model returns once its cooldown is over.",
  // After the hooks that choose a turn's agent and model.
  order: 70,
  on: {
    Message({ session, synthetic, text }, context) {
      const { state, paths, can } = context;
      const chosen = modelOf(session);
      const before = state.get(DETOUR);
      // What Cortex or the host adds belongs to the turn that is under way.
      if (!chosen || synthetic || text.includes(CONTINUATION_MARK)) return;

      const until = cooldowns(paths).get(chosen);
      // With every model resting, the user's own choice is as good a try as any.
      const model = until === undefined ? undefined : nextModel(session, [chosen], context);
      if (until === undefined || !model) {
        const returned = before.model && before.left[0] === chosen && until === undefined;
        const news = returned ? { model: chosen, message: `Cortex: back on ${chosen}.` } : undefined;
        return before.left.length > 0 || before.news ? state.set(DETOUR, { left: [], news }) : undefined;
      }
      const message = `Cortex: ${chosen} is resting for another ${timeUntil(until)}, so ${model} answers.`;
      state.set(DETOUR, { left: [chosen], model, news: before.model === model ? before.news : { model, message } });
      // Elsewhere runtime-fallback moves each request.
      return can("switchModel") ? { type: "switchModel", model } : undefined;
    },
  },
};
