// `cortex-context/langgraph`
import { AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import { ensureConfig } from "@langchain/core/runnables";
import { AgentMemory, type AutomaticOptions, type Run } from "./agent-memory.js";
import { isPrompt } from "./prompts.js";

export { MissingScopeError } from "../../scope/resolve.js";
export type { AdapterOptions, AutomaticOptions } from "./agent-memory.js";
export { CortexStore } from "./store.js";
export { cortexTools } from "./tools.js";

type Node<Update> = (state: { messages: BaseMessage[] }, config?: Run) => Promise<Update>;

/**
 * A copy of the user's message with the recalled text in front. It is not a second system message, which some
 * providers refuse. LangGraph checkpoints `llmInputMessages` too, so the copy serialises as the original.
 */
function withRecalled(message: BaseMessage, text: string): BaseMessage {
  const { id, name, additional_kwargs, response_metadata, content: own } = message;
  const content = typeof own === "string" ? `${text}\n\n${own}` : [{ type: "text", text }, ...own];
  const copy = new HumanMessage({ id, name, additional_kwargs, response_metadata, content });
  return Object.defineProperty(copy, "toJSON", { value: () => message.toJSON() });
}

/** A `preModelHook`, or a node. The model should be given `llmInputMessages`; `messages` stays as it is. */
export function cortexRecall(options: AutomaticOptions = {}): Node<{ llmInputMessages: BaseMessage[] }> {
  const memory = new AgentMemory(options);
  return async ({ messages }, config = ensureConfig()) => {
    const text = await memory.recall(messages, config);
    const carrier = messages.findLast(isPrompt) ?? messages.findLast(({ type }) => type === "human");
    const at = messages.lastIndexOf(carrier as BaseMessage);
    // It is set with nothing recalled too, or the model would be given the last turn's list.
    return {
      llmInputMessages: messages.map((each, index) => (text && index === at ? withRecalled(each, text) : each)),
    };
  };
}

/** A `postModelHook`, or a node, that keeps each turn's prompt and final reply as sources. It changes no state. */
export function cortexCapture(options: AutomaticOptions = {}): Node<Record<never, never>> {
  const memory = new AgentMemory(options);
  return async ({ messages }, config = ensureConfig()) => {
    const last = messages.at(-1);
    const goesOn = AIMessage.isInstance(last) && Boolean(last.tool_calls?.length);
    await (goesOn ? memory.follow(messages, config) : memory.capture(messages, config));
    return {};
  };
}
