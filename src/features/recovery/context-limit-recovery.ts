import { notice } from "../../pipeline/effects.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { classify } from "./classify.js";

/** Overflows since the model last answered. */
const OVERFLOWS: Slot<number> = { name: "recovery.overflows", initial: 0 };
const MAX_COMPACTIONS = 2;

function reset(_event: unknown, { state }: HookContext): void {
  if (state.get(OVERFLOWS) > 0) state.set(OVERFLOWS, 0);
}

export const contextLimitRecovery: Hook = {
  name: "anthropic-context-window-limit-recovery",
  tier: "core",
  summary:
    "When a request overflows any provider's context window, has the history summarised and resumes the turn. It stops after two compactions that did not help.",
  needs: ["ModelError:compact", "ModelError:continue"],
  on: {
    Message: (event, context) => (isFromUser(event) ? reset(event, context) : undefined),
    PreToolUse: reset,
    Stop: reset,
    ModelError(event, { state }) {
      if (classify(event) !== "overflow") return;
      const count = state.get(OVERFLOWS) + 1;
      state.set(OVERFLOWS, count);
      if (count > MAX_COMPACTIONS) {
        const reason = `Cortex: the request still overflows the context window after ${MAX_COMPACTIONS} compactions. Shorten the prompt or its attachments, or choose a model with a larger window.`;
        return { type: "block", reason };
      }
      const told = notice("the context window overflowed. Compacting and resuming.");
      // The host has recognised the overflow, and compacts by itself.
      if (event.retrying) return told;
      const prompt = "The context window overflowed, and the history has been summarised. Go on with the task.";
      return [told, { type: "compact" }, { type: "continue", prompt }];
    },
  },
};
