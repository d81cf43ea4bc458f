// OpenCode's own data on a model, in the shapes of both versions.
import { z } from "zod";
import { effortsAmong, type ModelFacts } from "../../model/model-facts.js";

const modalities = z.union([
  z.array(z.string()),
  z.record(z.string(), z.boolean()).transform((has) => Object.keys(has).filter((name) => has[name])),
]);

const modelSchema = z.object({
  family: z.string().nullish(),
  capabilities: z
    .object({
      reasoning: z.boolean(),
      temperature: z.boolean(),
      toolcall: z.boolean(),
      tools: z.boolean(),
      input: modalities,
      output: modalities,
    })
    .partial(),
  limit: z.object({ context: z.number(), output: z.number() }).partial().optional(),
  /** The effort that the user has set for this very model. */
  effort: z.string().optional(),
});

/** `undefined` for data in a shape that a later OpenCode may bring. */
export function reportedFacts(model: unknown, variants: readonly string[]): ModelFacts | undefined {
  const parsed = modelSchema.safeParse(model).data;
  if (!parsed) return undefined;
  const { family, capabilities, limit, effort } = parsed;
  const efforts = effortsAmong([...variants, ...(variants.length > 0 ? [effort] : [])]);
  return {
    family: family || undefined,
    // OpenCode says "no reasoning" of every model that nobody has described, so the user's settings outweigh it.
    reasoning: efforts || effort ? true : capabilities.reasoning,
    efforts,
    temperature: capabilities.temperature,
    toolCalls: capabilities.toolcall ?? capabilities.tools,
    input: capabilities.input,
    output: capabilities.output,
    contextTokens: limit?.context || undefined,
    outputTokens: limit?.output || undefined,
  };
}
