import type { Paths } from "../../../config/paths.js";
import type { Config } from "../../../config/schema.js";
import { type ModelFacts, nearestEffort, statedFacts } from "../../../model/model-facts.js";
import type { ModelParams } from "../../../pipeline/effects.js";
import { cachedFacts } from "./catalogue.js";
import { factsByName } from "./names.js";
import { reportedFacts } from "./reported.js";
import { snapshotFacts } from "./snapshot.js";

export type Source = "cache" | "host" | "snapshot" | "name rules";

export interface Capabilities extends ModelFacts {
  /** The first source that knows the model; absent when none does. */
  source?: Source;
  /** The source of each fact. */
  from: { [Fact in keyof ModelFacts]?: Source };
}

/** Each fact comes from the first source that states it. `reported` is what the host says now, if it does. */
export function capabilitiesOf(
  model: string,
  { config, paths }: { config: Config; paths: Paths },
  reported: ModelFacts = reportedFacts(paths, model),
): Capabilities {
  const sources: [Source, ModelFacts][] = [
    ["cache", config.model_capabilities.enabled ? cachedFacts(paths, model) : {}],
    ["host", reported],
    ["snapshot", snapshotFacts(model)],
    ["name rules", factsByName(model)],
  ];
  const capabilities: Capabilities = { from: {} };
  for (const [source, facts] of sources) {
    for (const [fact, value] of statedFacts(facts)) {
      if (capabilities.from[fact]) continue;
      Object.assign(capabilities, { [fact]: value });
      capabilities.from[fact] = source;
      capabilities.source ??= source;
    }
  }
  return capabilities;
}

/** The parameters that must change for a model to accept `asked`. Whatever is unknown stays as it was asked for. */
export function corrections(asked: ModelParams, model: Capabilities): ModelParams {
  const changes: ModelParams = {};
  if (asked.effort) {
    const effort =
      model.reasoning === false ? null : (nearestEffort(asked.effort, model.efforts ?? []) ?? asked.effort);
    if (effort !== asked.effort) changes.effort = effort;
  }
  if (model.temperature === false) {
    if (asked.temperature !== undefined) changes.temperature = null;
    // A model that refuses one refuses both, but a host also says "no temperature" when nobody has told it.
    if (asked.topP !== undefined && model.from.temperature !== "host") changes.topP = null;
  }
  if (model.outputTokens && (asked.maxOutputTokens ?? 0) > model.outputTokens) {
    changes.maxOutputTokens = model.outputTokens;
  }
  return changes;
}
