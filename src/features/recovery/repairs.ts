// Faults that make a provider refuse a history, each with the repairs that mend it.
import type { HistoryRepair } from "../../pipeline/effects.js";
import type { OutgoingMessage } from "../../pipeline/events.js";

const INTERRUPTED =
  "This call was interrupted and its result is lost. It may have taken effect in part: check before you repeat it.";

export function answerTools({ id, parts }: OutgoingMessage): HistoryRepair[] {
  return parts.flatMap((part) =>
    part.type === "tool" && !part.answered
      ? { repair: "answerTool", messageId: id, callId: part.callId, text: INTERRUPTED }
      : [],
  );
}

const thinks = ({ parts }: OutgoingMessage): boolean => parts.some(({ type }) => type === "thinking");

/** Thinking between other parts is in order, as long as the message also opens with it. */
export function putThinkingFirst(message: OutgoingMessage): HistoryRepair[] {
  return thinks(message) && message.parts[0]?.type !== "thinking"
    ? [{ repair: "thinkingFirst", messageId: message.id }]
    : [];
}

export function dropThinking(message: OutgoingMessage): HistoryRepair[] {
  return thinks(message) ? [{ repair: "dropThinking", messageId: message.id }] : [];
}
