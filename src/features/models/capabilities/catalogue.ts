// The cache: a catalogue in the format of models.dev's api.json, `{ PROVIDER: { models: { ID: entry } } }`.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Paths } from "../../../config/paths.js";
import { effortsAmong, type ModelFacts, statedFacts } from "../../../model/model-facts.js";
import { CortexError } from "../../../system/errors.js";
import { fileStamp, isRecord, readUserFile } from "../../../system/files.js";
import { plainName } from "./names.js";

/** One field in a shape that the format has since changed must not cost the others. */
const lenient = <S extends z.ZodType>(field: S) => field.optional().catch(undefined);
/** The format says "no limit known" with 0. */
const tokens = lenient(z.int().positive());
const modalities = lenient(z.array(z.string()));

/** The fields that Cortex uses. */
export const entrySchema = z.object({
  family: lenient(z.string().min(1).max(100)),
  reasoning: lenient(z.boolean()),
  reasoning_options: lenient(z.array(z.object({ type: z.string(), values: lenient(z.array(z.unknown())) }))),
  temperature: lenient(z.boolean()),
  tool_call: lenient(z.boolean()),
  modalities: lenient(z.object({ input: modalities, output: modalities })),
  limit: lenient(z.object({ context: tokens, output: tokens })),
});

/** `undefined` for an entry that says nothing of its model. */
export function factsOfEntry(value: unknown): ModelFacts | undefined {
  const entry = entrySchema.safeParse(value).data;
  const facts = entry && {
    family: entry.family,
    reasoning: entry.reasoning,
    efforts: effortsAmong(entry.reasoning_options?.find(({ type }) => type === "effort")?.values ?? []),
    temperature: entry.temperature,
    toolCalls: entry.tool_call,
    input: entry.modalities?.input,
    output: entry.modalities?.output,
    contextTokens: entry.limit?.context,
    outputTokens: entry.limit?.output,
  };
  return statedFacts(facts).length > 0 ? facts : undefined;
}

export interface Listing {
  provider: string;
  id: string;
  entry: unknown;
}

/** Throws unless `text` describes at least one model. `origin` names it in the error. */
export function parseCatalogue(text: string, origin: string): Listing[] {
  let providers: unknown;
  try {
    providers = JSON.parse(text);
  } catch {
    throw new CortexError("validation", `${origin} is not valid JSON`);
  }
  const listings = Object.entries(isRecord(providers) ? providers : {}).flatMap(([provider, about]) =>
    Object.entries(isRecord(about) && isRecord(about.models) ? about.models : {}).map(([id, entry]) => ({
      provider,
      id,
      entry,
    })),
  );
  if (listings.some(({ entry }) => factsOfEntry(entry))) return listings;
  throw new CortexError("validation", `${origin} describes no model in the format of models.dev's api.json`);
}

export const cacheFile = ({ cacheDir }: Paths): string => join(cacheDir, "model-capabilities.json");

/** `undefined` when there is no cache. Throws for a damaged one. */
export function readCache(paths: Paths): Listing[] | undefined {
  const text = readUserFile(cacheFile(paths));
  return text === undefined ? undefined : parseCatalogue(text, cacheFile(paths));
}

const MAKERS = ["anthropic", "openai", "google"];

function factsIn(listings: readonly Listing[], model: string): ModelFacts {
  const exact = listings.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === model.toLowerCase());
  if (exact) return factsOfEntry(exact.entry) ?? {};

  // A gateway or a local server: the maker's word counts, else what all the providers of that model agree on.
  const name = plainName(model);
  const namesakes = listings.filter(({ id }) => plainName(id) === name);
  const makers = namesakes.filter(({ provider }) => MAKERS.includes(provider));
  const stated = (makers.length > 0 ? makers : namesakes).flatMap(({ entry }) => statedFacts(factsOfEntry(entry)));
  const agreed = stated.filter(([fact, value]) =>
    stated.every(([other, theirs]) => other !== fact || isDeepStrictEqual(theirs, value)),
  );
  // Each provider sets its own limits.
  const limitless = model.includes("/") && { contextTokens: undefined, outputTokens: undefined };
  return { ...Object.fromEntries(agreed), ...limitless };
}

/** The catalogue is megabytes and a runtime meets few models, so only the answers are kept. */
const answers = new LRUCache<string, ModelFacts>({ max: 200 });

export function cachedFacts(paths: Paths, model: string): ModelFacts {
  const key = JSON.stringify([cacheFile(paths), fileStamp(cacheFile(paths)), model]);
  if (!answers.has(key)) {
    try {
      answers.set(key, factsIn(readCache(paths) ?? [], model));
    } catch {
      // The other sources still answer, and doctor reports the damage.
      answers.set(key, {});
    }
  }
  return answers.get(key) ?? {};
}
