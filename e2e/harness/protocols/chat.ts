import { type Protocol, textOf, type Wire } from "./protocol.js";

/** OpenAI's Chat Completions API, which most hosts speak. */
export const chat: Protocol = {
  path: "/v1/chat/completions",

  view(body) {
    const messages: Wire[] = body.messages.map(({ role, content }: Wire) => ({ role, text: textOf(content) }));
    return {
      system: textOf(messages.filter(({ role }) => role === "system")),
      messages: messages.filter(({ role }) => role !== "system"),
      tools: (body.tools ?? []).map((tool: Wire) => (tool.function ?? tool.custom).name),
      effort: body.reasoning_effort,
    };
  },

  stream({ id, model, text, calls, tokens }) {
    const chunk = (choice: object, usage?: object) =>
      `data: ${JSON.stringify({ id, object: "chat.completion.chunk", model, choices: [{ index: 0, ...choice }], usage })}\n\n`;
    const tool_calls = calls.map((call, index) => ({
      index,
      id: call.id,
      ...(typeof call.input === "string"
        ? { type: "custom", custom: { name: call.name, input: call.input } }
        : { type: "function", function: { name: call.name, arguments: JSON.stringify(call.input) } }),
    }));
    return [
      chunk({ delta: { role: "assistant", content: text ?? "" } }),
      ...(calls.length > 0 ? [chunk({ delta: { tool_calls } })] : []),
      chunk(
        { delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" },
        { prompt_tokens: tokens, completion_tokens: 5, total_tokens: tokens + 5 },
      ),
      "data: [DONE]\n\n",
    ];
  },
};
