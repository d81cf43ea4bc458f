import { setImmediate as nextTick } from "node:timers/promises";
import type { Paths } from "../../../config/paths.js";
import type { Config } from "../../../config/schema.js";
import { CortexError, messageOf } from "../../../system/errors.js";
import { writePrivateFile } from "../../../system/files.js";
import { networkFetch } from "../../../system/network.js";
import { cacheFile, entrySchema, factsOfEntry, parseCatalogue } from "./catalogue.js";

/** Six times the size of the public catalogue. */
const MAX_BYTES = 32 * 1024 * 1024;

export interface Refreshed {
  source_url: string;
  path: string;
  providers: number;
  models: number;
}

async function download(url: string, signal: AbortSignal): Promise<string> {
  const response = await networkFetch(url, { signal, headers: { accept: "application/json" } });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`it answered with status ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error("its answer is larger than 32 MiB");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Replaces the cache, or throws and leaves it as it was. */
export async function refreshCapabilities(
  paths: Paths,
  { source_url, refresh_timeout_ms }: Config["model_capabilities"],
  cancel?: AbortSignal,
): Promise<Refreshed> {
  // A query or a user name may hold a secret.
  const { origin, pathname } = new URL(source_url);
  const shown = origin + pathname;
  const timeout = AbortSignal.timeout(refresh_timeout_ms);
  const providers = new Map<string, [id: string, entry: unknown][]>();
  try {
    const text = await download(source_url, cancel ? AbortSignal.any([timeout, cancel]) : timeout);
    for (const [index, { provider, id, entry }] of parseCatalogue(text, "its answer").entries()) {
      // In the runtime, hooks are waiting for this thread.
      if (index % 200 === 0) await nextTick();
      if (!factsOfEntry(entry)) continue;
      if (!providers.has(provider)) providers.set(provider, []);
      providers.get(provider)?.push([id, entrySchema.parse(entry)]);
    }
  } catch (error) {
    const why = timeout.aborted
      ? `it did not answer within ${refresh_timeout_ms} ms (model_capabilities.refresh_timeout_ms)`
      : messageOf((error as Error).cause ?? error).replaceAll(source_url, shown);
    throw new CortexError("unavailable", `cannot refresh from ${shown}: ${why}. The cache is as it was.`);
  }
  const kept = [...providers].map(([provider, models]) => [provider, { models: Object.fromEntries(models) }]);
  writePrivateFile(cacheFile(paths), JSON.stringify(Object.fromEntries(kept)));
  const models = [...providers.values()].flat().length;
  return { source_url: shown, path: cacheFile(paths), providers: providers.size, models };
}
