import { event, type Protocol, textOf, type Wire } from "./protocol.js";

/** Anthropic's Messages API, which Claude Code speaks. */
export const anthropic: Protocol = {
  path: "/v1/messages",

  view: (body) => ({
    system: textOf(body.system),
    messages: body.messages.flatMap(({ role, content }: Wire) => [
      ...(Array.isArray(content) ? content : [])
        .filter((part) => part.type === "tool_result")
        // Parallel calls are answered as they finish; the other hosts keep the order of the calls.
        .sort((a, b) => a.tool_use_id.localeCompare(b.tool_use_id, "en", { numeric: true }))
        .map((part) => ({ role: "tool", text: textOf(part.content) })),
      ...(textOf(content) ? [{ role, text: textOf(content) }] : []),
    ]),
    tools: (body.tools ?? []).map((tool: Wire) => tool.name),
    effort: body.output_config?.effort,
  }),

  stream({ id, model, text, calls, tokens }) {
    const usage = { input_tokens: tokens, output_tokens: 5 };
    const blocks = [
      ...(text === undefined ? [] : [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text } }]),
      ...calls.map((call) => ({
        start: { type: "tool_use", id: call.id, name: call.name, input: {} },
        delta: { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      })),
    ];
    return [
      event("message_start", { message: { id, type: "message", role: "assistant", model, content: [], usage } }),
      ...blocks.flatMap(({ start, delta }, index) => [
        event("content_block_start", { index, content_block: start }),
        event("content_block_delta", { index, delta }),
        event("content_block_stop", { index }),
      ]),
      event("message_delta", { delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage }),
      event("message_stop", {}),
    ];
  },
};
