import { type HistoryRepair, notice } from "../../pipeline/effects.js";
import type { OutgoingMessage } from "../../pipeline/events.js";
import type { Hook, Slot } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { classify, type Failure } from "./classify.js";
import { answerTools, dropThinking, putThinkingFirst } from "./repairs.js";

interface Remedy {
  fault: string;
  mend(message: OutgoingMessage): HistoryRepair[];
}

const REMEDIES: Partial<Record<Failure, Remedy>> = {
  "tool-result": { fault: "a tool call without a result", mend: answerTools },
  "thinking-order": { fault: "thinking in the wrong order", mend: putThinkingFirst },
  "thinking-refused": { fault: "earlier thinking that it cannot take", mend: dropThinking },
  // The prompt that resumes the turn is the remedy.
  prefill: { fault: "an unfinished reply at its end", mend: () => [] },
};

/** The remedies tried since the user's last prompt. */
const TRIED: Slot<Failure[]> = { name: "recovery.tried", initial: [] };
/** Each remedy in force, with the id of the last message that it covers; `null` until the next request shows that. */
const IN_FORCE: Slot<Partial<Record<Failure, string | null>>> = { name: "recovery.in-force", initial: {} };

export const sessionRecovery: Hook = {
  name: "session-recovery",
  tier: "core",
  summary:
    "When the provider refuses the history for a missing tool result or for its thinking blocks, repairs it and resumes the turn, once for each fault.",
  needs: ["ModelError:continue", "Transform:repairHistory"],
  on: {
    Message(event, { state }) {
      if (isFromUser(event) && state.get(TRIED).length > 0) state.set(TRIED, []);
    },

    ModelError(event, { state }) {
      const tried = state.get(TRIED);
      const found = classify(event);
      // If the provider still refuses the thinking after it was reordered, the thinking is left out.
      const failure = found === "thinking-order" && tried.includes(found) ? "thinking-refused" : found;
      const remedy = REMEDIES[failure];
      if (!remedy || event.retrying) return;
      if (tried.includes(failure)) {
        const message = `Cortex could not repair this session: the provider still finds ${remedy.fault}. Compact it, or start a new one.`;
        return { type: "notify", level: "error", message };
      }
      state.set(TRIED, [...tried, failure]);
      state.set(IN_FORCE, { ...state.get(IN_FORCE), [failure]: null });
      return [
        notice(`the provider refused the history for ${remedy.fault}. Repairing it.`, "warning"),
        {
          type: "continue",
          prompt: `The provider refused the history for ${remedy.fault}, which is now repaired. Go on with the task.`,
        },
      ];
    },

    Transform({ messages }, { state }) {
      const repairs = Object.entries(state.get(IN_FORCE)).flatMap(([failure, bound]) => {
        const last = bound ?? messages.at(-1)?.id;
        if (bound === null) state.set(IN_FORCE, { ...state.get(IN_FORCE), [failure]: last });
        // Only messages up to the failure are repaired: a provider needs the thinking of later ones as it sent it.
        const covered = messages.slice(0, messages.findIndex(({ id }) => id === last) + 1);
        return covered.flatMap((message) => REMEDIES[failure as Failure]?.mend(message) ?? []);
      });
      return repairs.length > 0 ? { type: "repairHistory", repairs } : undefined;
    },
  },
};
