// A request to the model and its failure, between OpenCode's terms and the hooks'.
import { effortsAmong, nearestEffort } from "../../model/model-facts.js";
import type { ModelParams } from "../../pipeline/effects.js";
import type { Effort, EventPayloads } from "../../pipeline/events.js";
import { retryAfterMs as headerDelayMs } from "../../system/retry-after.js";
import { reportedFacts } from "./model-facts.js";
import type { Payload, Reply } from "./protocol.js";

/** OpenCode calls a level of effort a variant, and users may name others. */
export const effortOf = (variant: string | undefined): Effort | undefined => effortsAmong([variant])?.[0];

/** The parameters as hooks should see them: with what was set for the whole turn. */
export function paramsOf({ params, turnParams, model, variants = {} }: Payload<"Params">): EventPayloads["Params"] {
  const reported = reportedFacts(model, Object.keys(variants));
  const all = { ...params, effort: effortOf(params.effort), ...turnParams, reported };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null && value !== undefined));
}

/** An effort becomes the options of the model's nearest variant, the lower one first. A model without any keeps its own. */
export function changeRequest({ effort, ...params }: ModelParams, variants: Payload<"Params">["variants"] = {}): Reply {
  if (effort === undefined) return { params };
  if (effort === null) {
    const names = ["reasoningEffort", ...Object.values(variants).flatMap(Object.keys)];
    return { params, options: Object.fromEntries(names.map((name) => [name, null])) };
  }
  const nearest = nearestEffort(effort, Object.keys(variants));
  return { params, options: nearest && variants[nearest] };
}

/**
 * OpenCode's retry event has no headers, but it says when the next attempt is due. Its own back-off is 2 s, doubled
 * at each attempt, plus up to a quarter, and at times capped at 30 s. Any other delay came from `Retry-After`.
 */
function impliedDelayMs({ attempt, delayMs }: { attempt: number; delayMs: number }): number | undefined {
  const backOff = 2000 * 2 ** (attempt - 1);
  const slack = 250;
  return delayMs >= Math.min(backOff, 30_000) - slack && delayMs <= backOff * 1.25 ? undefined : Math.max(delayMs, 0);
}

export function modelErrorOf({ error, retry, retrying }: Payload<"ModelError">): EventPayloads["ModelError"] {
  const { name, status, message = name ?? "" } = error;
  const retryAfterMs = error.retryAfterMs ?? headerDelayMs(error.headers) ?? (retry && impliedDelayMs(retry));
  return { message, name, status, retryAfterMs, retrying };
}
