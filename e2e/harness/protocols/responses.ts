import { event, type Protocol, textOf, type Wire } from "./protocol.js";

const toolNames = (tools: Wire[] = []): string[] =>
  tools.flatMap((tool) =>
    tool.type === "namespace" ? toolNames(tool.tools).map((name) => `${tool.name}.${name}`) : (tool.name ?? tool.type),
  );

/** OpenAI's Responses API, which Codex speaks. */
export const responses: Protocol = {
  path: "/v1/responses",

  view: (body) => ({
    system: body.instructions ?? "",
    messages: body.input.flatMap((item: Wire) => {
      if (item.type?.endsWith("call_output")) return { role: "tool", text: textOf(item.output) };
      return item.content ? { role: item.role ?? "user", text: textOf(item.content) } : [];
    }),
    tools: [body, ...body.input].flatMap((holder) => toolNames(holder.tools)),
    effort: body.reasoning?.effort,
  }),

  stream({ id, text, calls, tokens }) {
    const items = [
      ...(text === undefined
        ? []
        : [{ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }]),
      ...calls.map(({ id: call_id, name, namespace, input }) =>
        typeof input === "string"
          ? { type: "custom_tool_call", call_id, name, namespace, input }
          : { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(input) },
      ),
    ];
    const usage = { input_tokens: tokens, output_tokens: 5, total_tokens: tokens + 5 };
    return [
      event("response.created", { response: { id } }),
      ...items.map((item) => event("response.output_item.done", { item })),
      event("response.completed", { response: { id, usage } }),
    ];
  },
};
