// Finds the user's prompt in a history that LangChain's middleware adds to and summarises.
import type { BaseMessage } from "@langchain/core/messages";
import { recentEntry } from "../../plugin-kit/recent.js";

/** LangChain marks a human message that the user did not type, such as a summary, with `lc_source`. */
export const isPrompt = ({ type, additional_kwargs }: BaseMessage): boolean =>
  type === "human" && !additional_kwargs?.lc_source;

/**
 * The prompt that each of the model's messages answers. A summary may replace the prompt in the middle of its turn,
 * but leaves the latest of those. All adapters share this, since recall and capture may be separate hooks.
 */
const answered = new Map<string, BaseMessage>();

/** The latest prompt, also one that a summary has replaced since an earlier call in this process. */
export function promptOf(scopeId: string, messages: readonly BaseMessage[]): BaseMessage | undefined {
  const at = messages.findLastIndex(isPrompt);
  const keys = messages.slice(at + 1).flatMap(({ type, id }) => (type === "ai" && id ? `${scopeId}\n${id}` : []));
  const prompt = messages[at] ?? answered.get(keys.findLast((key) => answered.has(key)) ?? "");
  const latest = keys.at(-1);
  if (prompt && latest) {
    answered.delete(latest);
    recentEntry(answered, latest, () => prompt);
  }
  return prompt;
}
