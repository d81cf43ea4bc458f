import { type Protocol, textOf, type Wire } from "./protocol.js";

const resultOf = ({ response }: Wire): string => response.output ?? response.error ?? JSON.stringify(response);

/** Google's Gemini API. The model's name is in the path, and the drivers use only this one. */
export const gemini: Protocol = {
  path: "/v1beta/models/gemini-2.5-flash:streamGenerateContent",

  view: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    messages: body.contents.flatMap(({ role, parts }: Wire) => [
      ...parts.flatMap(({ functionResponse }: Wire) =>
        functionResponse ? { role: "tool", text: resultOf(functionResponse) } : [],
      ),
      ...(textOf(parts) ? [{ role: role === "model" ? "assistant" : role, text: textOf(parts) }] : []),
    ]),
    tools: (body.tools ?? []).flatMap((tool: Wire) => tool.functionDeclarations ?? []).map(({ name }: Wire) => name),
  }),

  stream: (reply) => [`data: ${JSON.stringify(answerOf(reply))}\n\n`],
};

/** The same without streaming, as Gemini CLI asks for a summary. */
export const geminiWhole: Protocol = {
  ...gemini,
  path: gemini.path.replace("streamGenerate", "generate"),
  stream: (reply) => [JSON.stringify(answerOf(reply))],
};

function answerOf({ text, calls, tokens }: Parameters<Protocol["stream"]>[0]): object {
  const parts = [
    ...(text ? [{ text }] : []),
    ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  return {
    candidates: [{ index: 0, finishReason: "STOP", content: { role: "model", parts } }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 5, totalTokenCount: tokens + 5 },
  };
}
