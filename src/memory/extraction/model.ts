import type { Config } from "../../config/schema.js";
import { networkFetch } from "../../system/network.js";
import { retryAfterMs } from "../../system/retry-after.js";

export type ExtractionSettings = Config["extraction"];

export interface AnswerLimit {
  tokens: number;
  /** OpenAI's reasoning models refuse the older name, and many compatible servers ignore the newer one. */
  name: "max_tokens" | "max_completion_tokens";
}

export interface Reply {
  text: string;
  /** Absent when the provider does not count them. */
  tokens?: number;
  /** It ended at the limit. */
  cut?: boolean;
}

interface Refusal {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  message?: string;
}

const TIMEOUT_MS = 120_000;

/** The clients give an address, never a `Request`. */
const viaProxy: typeof fetch = (url, init) => networkFetch(String(url), init);

/** One request, with no retry. */
export async function callModel(
  settings: ExtractionSettings & { model: string },
  system: string,
  text: string,
  limit: AnswerLimit,
): Promise<Reply> {
  const { provider, url, api_key: apiKey, model } = settings;
  // The key and the address are always given, so that the clients read neither from the environment of some host.
  const client =
    provider === "anthropic"
      ? (await import("@ai-sdk/anthropic")).createAnthropic({
          baseURL: url ?? "https://api.anthropic.com/v1",
          apiKey: apiKey ?? "",
          fetch: viaProxy,
        })
      : (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
          name: provider,
          baseURL: url ?? "https://api.openai.com/v1",
          apiKey,
          fetch: viaProxy,
          includeUsage: true,
          transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [limit.name]: max_tokens }),
        });
  const { stream } = await client.languageModel(model).doStream({
    prompt: [
      { role: "system", content: system },
      { role: "user", content: [{ type: "text", text }] },
    ],
    maxOutputTokens: limit.tokens,
    abortSignal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const reply: Reply = { text: "" };
  for await (const part of stream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-delta") reply.text += part.delta;
    if (part.type !== "finish") continue;
    reply.tokens = (part.usage.inputTokens.total ?? 0) + (part.usage.outputTokens.total ?? 0) || undefined;
    reply.cut = part.finishReason.unified === "length";
  }
  return reply;
}

const refusalOf = (error: unknown): Refusal => error ?? {};

export const waitAskedBy = (error: unknown): number | undefined => retryAfterMs(refusalOf(error).responseHeaders);

/** Providers answer so to a text that they will not take, but also to a wrong setting or a spent balance. */
export const mayBeTheText = (error: unknown): boolean =>
  [400, 413, 422, 500].includes(refusalOf(error).statusCode ?? 0) && !waitAskedBy(error);

export const refusesMaxTokens = (error: unknown): boolean =>
  mayBeTheText(error) && /max_completion_tokens|unsupported.{0,20}max_tokens/i.test(refusalOf(error).message ?? "");
