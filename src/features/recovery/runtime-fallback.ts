import { RUN } from "../../pipeline/arbiter/silence.js";
import type { EffectAt } from "../../pipeline/effects.js";
import { type Hook, write } from "../../pipeline/hook.js";
import { modelOf } from "../../pipeline/session/model.js";
import { reportProgress } from "../../pipeline/session/progress.js";
import { coolDown, cooldowns, cooldownsWith, timeUntil } from "./chains.js";
import { classify, isSpent } from "./classify.js";
import { chainOf, FALLBACK, nextModel, STAND_IN } from "./stand-in.js";

const RESUME =
  "The last request failed at the provider, and another model has taken over. Go on with the task from where it stopped.";

/** A failure that comes with no reason may have been a bad request, for which no model should rest long. */
const UNEXPLAINED_REST_SECONDS = 60;

export const runtimeFallback: Hook = {
  ...FALLBACK,
  name: "runtime-fallback",
  summary:
    "On a rate limit, overload or spent quota, rests the model and moves the same turn to the next one in `fallback_models`.",
  // After model-fallback, and before the hooks that fit a request to its model.
  stage: "arbitrate",
  on: {
    ModelError(event, context) {
      const { session, message, status, retryAfterMs } = event;
      const { state, config, paths } = context;
      const standIn = state.get(STAND_IN);
      const failed = standIn.model ?? modelOf(session, context.host);
      const failure = classify(event);
      // A misspelt or forbidden stand-in must not end the turn while the chain has others.
      const badStandIn = failure === "unusable" && standIn.model !== undefined;
      const chain = chainOf(session, context);
      if (!failed || chain.length === 0) return;
      // A host may give the error's words only when the turn is over. The next one then starts on another model.
      if (event.final && isSpent(event) && !cooldowns(paths).has(failed)) {
        return write(() => coolDown(paths, failed, config.fallback_cooldown_seconds * 1000));
      }
      if (event.final || (failure !== "capacity" && !badStandIn)) return;

      const longest = status === undefined && message === "" ? UNEXPLAINED_REST_SECONDS : Number.POSITIVE_INFINITY;
      const restMs = retryAfterMs ?? Math.min(config.fallback_cooldown_seconds, longest) * 1000;
      const rest = badStandIn ? [] : [write(() => coolDown(paths, failed, restMs))];
      const left = [...new Set([...standIn.left, failed])];
      const model = nextModel(session, left, context);
      const cause =
        [status, message.replace(/\s+/g, " ").slice(0, 160)].filter(Boolean).join(": ") || "no reason given";
      if (!model) {
        const resting = badStandIn ? cooldowns(paths) : cooldownsWith(paths, failed, restMs);
        const models = [...new Set([...left, ...chain])].map((name) => {
          const until = resting.get(name);
          return until ? `${name} (back in ${timeUntil(until)})` : name;
        });
        state.set(STAND_IN, { left, model: standIn.model });
        const reason = `Cortex: ${failed} failed (${cause}) and no fallback model is left: ${models.join(", ")}. Wait, or choose another model, and send your prompt again.`;
        return [
          context.can("block") ? { type: "block", reason } : { type: "notify", level: "error", message: reason },
          ...rest,
        ];
      }
      const news = { model, message: `Cortex: ${failed} failed (${cause}), so this turn goes on with ${model}.` };
      state.set(STAND_IN, { left, model, news });
      // The arbiter stops after three continuations without progress, so each new model counts as progress, once.
      reportProgress(context, ["fallback", model, context.mainState.get(RUN).id]);
      return [
        { type: "switchModel", model },
        ...rest,
        ...(context.can("continue") ? [{ type: "continue", prompt: RESUME } as const] : []),
      ];
    },

    Params({ session }, { state, can, host }) {
      const { news, ...standIn } = state.get(STAND_IN);
      const effects: EffectAt<"Params">[] = [];
      let model = modelOf(session, host);
      if (standIn.model && standIn.model !== model) {
        // The switch was refused or has not come through, so a further failure is still this model's.
        if (!can("switchModel")) return state.set(STAND_IN, { left: standIn.left });
        model = standIn.model;
        effects.push({ type: "switchModel", model });
      }
      if (news && news.model === model) {
        state.set(STAND_IN, standIn);
        effects.push({ type: "notify", level: standIn.model ? "warning" : "info", message: news.message });
      }
      return effects;
    },
  },
};
