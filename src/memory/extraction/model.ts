import type { Config } from "../../config/schema.js";

export type ExtractionSettings = Config["extraction"];

export const MAX_OUTPUT_TOKENS = 2000;
const TIMEOUT_MS = 120_000;

/** One request, with no retry. `tokens` is absent when the provider does not count them. */
export async function callModel(
  settings: ExtractionSettings & { model: string },
  system: string,
  text: string,
): Promise<{ text: string; tokens?: number }> {
  const { provider, url, api_key: apiKey, model } = settings;
  // The key and the address are always given, so that the clients read neither from the environment of some host.
  const client =
    provider === "anthropic"
      ? (await import("@ai-sdk/anthropic")).createAnthropic({
          baseURL: url ?? "https://api.anthropic.com/v1",
          apiKey: apiKey ?? "",
        })
      : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
          name: provider,
          baseURL: url ?? "https://api.openai.com/v1",
          apiKey,
          includeUsage: true,
        });
  const { stream } = await client.languageModel(model).doStream({
    prompt: [
      { role: "system", content: system },
      { role: "user", content: [{ type: "text", text }] },
    ],
    maxOutputTokens: MAX_OUTPUT_TOKENS,
    abortSignal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const reply: { text: string; tokens?: number } = { text: "" };
  for await (const part of stream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") reply.text += part.delta;
    if (part.type === "finish")
      reply.tokens = (part.usage.inputTokens.total ?? 0) + (part.usage.outputTokens.total ?? 0) || undefined;
  }
  return reply;
}

/** Whether the provider refused this text, rather than being down, busy or wrongly set up. */
export function refusedTheText(error: unknown): boolean {
  return [400, 413, 422].includes((error as { statusCode?: number } | null)?.statusCode ?? 0);
}
