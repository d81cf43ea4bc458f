import type { OutgoingMessage } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { dropThinking, putThinkingFirst } from "./repairs.js";

const isSigned = ({ parts }: OutgoingMessage): boolean => parts.some((part) => part.type === "thinking" && part.signed);

export const thinkingBlockValidator: Hook = {
  name: "thinking-block-validator",
  tier: "core",
  summary:
    "Where a provider signs thinking, puts a message's own thinking first and leaves out thinking that was cut off unsigned. It invents none.",
  needs: ["Transform:repairHistory"],
  on: {
    Transform({ messages }) {
      // Only providers that sign thinking mind about it.
      if (!messages.some(isSigned)) return;
      const repairs = messages.flatMap((message) => (isSigned(message) ? putThinkingFirst : dropThinking)(message));
      return repairs.length > 0 ? { type: "repairHistory", repairs } : undefined;
    },
  },
};
