import { z } from "zod";
import type { Config } from "../../config/schema.js";
import { messageOf } from "../../system/errors.js";
import { networkFetch } from "../../system/network.js";
import { retryAfterMs } from "../../system/retry-after.js";
import type { Embedder } from "./embedder.js";

const TIMEOUT_MS = 60_000;
/** These may be about one text. llama.cpp answers 500 to one that is too long. */
const REFUSALS = [400, 413, 422, 500];

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1).max(16_384) })),
});

export class RefusedText extends Error {}

export class AskedToWait extends Error {
  constructor(
    message: string,
    readonly ms: number,
  ) {
    super(message);
  }
}

/** An OpenAI-compatible embeddings API. `base` may end in `/embeddings` or not. */
export function remoteEmbedder(base: string, { model, api_key, related }: Config["embeddings"]): Embedder {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, "/embeddings");
  const name = `the embeddings API at ${url.host}`;
  const running = new Set<AbortController>();

  async function ask(texts: readonly string[], signal: AbortSignal): Promise<number[][]> {
    const response = await networkFetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(api_key && { authorization: `Bearer ${api_key}` }) },
      body: JSON.stringify({ model, input: texts.map((text) => text.toWellFormed()) }),
      redirect: "error",
      signal,
    }).catch((error) => {
      throw new Error(
        `${name} did not answer: ${url.password ? "its URL holds a password; use embeddings.api_key" : messageOf(error.cause ?? error)}`,
      );
    });
    // The body of an error may quote the text, so it is not passed on.
    const reply = replySchema.safeParse(await response.json().catch(() => undefined));
    if (!response.ok) {
      const message = `${name} answered ${response.status}`;
      const wait = retryAfterMs(Object.fromEntries(response.headers));
      if (wait) throw new AskedToWait(`${message}, and asks to wait ${Math.ceil(wait / 1000)} s`, wait);
      throw new (REFUSALS.includes(response.status) ? RefusedText : Error)(message);
    }
    if (reply.data?.data.length !== texts.length) throw new Error(`${name} did not return one vector for each text`);
    return reply.data.data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
  }

  return {
    model: `${model}@${url.host}`,
    englishOnly: false,
    related,
    batchSize: 64,
    async embed(texts) {
      const call = new AbortController();
      const timer = setTimeout(() => call.abort(new Error("it took too long")), TIMEOUT_MS);
      running.add(call);
      try {
        return await ask(texts, call.signal);
      } finally {
        clearTimeout(timer);
        running.delete(call);
      }
    },
    close() {
      for (const call of running) call.abort();
    },
  };
}
