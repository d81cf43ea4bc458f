// `cortex-context/langchain`
import { AIMessage } from "@langchain/core/messages";
import { ensureConfig } from "@langchain/core/runnables";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { AgentMemory, type AutomaticOptions } from "./agent-memory.js";

export { MissingScopeError } from "../../scope/resolve.js";
export type { AdapterOptions } from "./agent-memory.js";
export { CortexRetriever, type HitMetadata, type RetrieverOptions } from "./retriever.js";
export { cortexTools } from "./tools.js";

export interface MiddlewareOptions extends AutomaticOptions {
  /** Keep each turn's prompt and final reply as sources. Default: `false`. */
  capture?: boolean;
}

/** For `createAgent`: adds what the run's scope remembers to each request's system message, and to no state. */
export function cortexMiddleware(options: MiddlewareOptions = {}): AgentMiddleware {
  const memory = new AgentMemory(options);
  // Both hooks read the run's own config: `runtime.context` holds only the fields that a middleware declares,
  // and a scope callback may need any.
  return createMiddleware({
    name: "CortexMiddleware",
    async wrapModelCall(request, handler) {
      const [{ state, systemMessage: own }, run] = [request, ensureConfig()];
      const text = await memory.recall(state.messages, run);
      const systemMessage = text && own.concat(own.text ? `\n\n${text}` : text);
      const answer = await handler(systemMessage ? { ...request, systemMessage } : request);
      if (!AIMessage.isInstance(answer)) return answer;
      // The graph would give it an id only later.
      if (!answer.id) answer._updateId(crypto.randomUUID());
      await memory.follow([...state.messages, answer], run);
      return answer;
    },
    ...(options.capture && { afterAgent: ({ messages }) => memory.capture(messages, ensureConfig()) }),
  });
}
