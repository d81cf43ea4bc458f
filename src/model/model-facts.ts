import { z } from "zod";
import { EFFORTS } from "../config/sections/agents.js";

export const factsSchema = z
  .object({
    /** As models.dev names it, such as `claude-opus` or `gpt-mini`. */
    family: z.string(),
    reasoning: z.boolean(),
    /** The levels of effort that it takes. Absent also for a model that thinks by a budget of tokens. */
    efforts: z.array(z.enum(EFFORTS)).readonly(),
    temperature: z.boolean(),
    toolCalls: z.boolean(),
    /** Modalities, such as `text`, `image` and `pdf`. */
    input: z.array(z.string()).readonly(),
    output: z.array(z.string()).readonly(),
    contextTokens: z.number(),
    outputTokens: z.number(),
  })
  .partial();

/** What one source says of a model. An absent fact is unknown, which is not the same as `false`. */
export type ModelFacts = z.infer<typeof factsSchema>;

export type Effort = (typeof EFFORTS)[number];

/** The names among `levels` that are levels of effort, lowest first; `undefined` when there is none. */
export function effortsAmong(levels: readonly unknown[]): Effort[] | undefined {
  const efforts = EFFORTS.filter((effort) => levels.includes(effort));
  return efforts.length > 0 ? efforts : undefined;
}

/** The highest of `levels` that is not above `effort`, else the lowest of them. */
export function nearestEffort(effort: Effort, levels: readonly unknown[]): Effort | undefined {
  const efforts = effortsAmong(levels) ?? [];
  return efforts.findLast((level) => EFFORTS.indexOf(level) <= EFFORTS.indexOf(effort)) ?? efforts[0];
}

export const statedFacts = (facts: ModelFacts = {}): [keyof ModelFacts, unknown][] =>
  Object.entries(facts).filter(([, value]) => value !== undefined) as [keyof ModelFacts, unknown][];
