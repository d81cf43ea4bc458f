import { hasModelFiles, isPulled, MODEL, modelFolder } from "../../recall/semantic/model.js";
import { ok } from "../../system/finding.js";
import type { Check, CheckContext } from "./check.js";

function modeOf({ config, paths }: CheckContext): string {
  const { enabled, url, model } = config.embeddings;
  const folder = modelFolder(config, paths);
  if (!enabled) return "keyword mode, since embeddings.enabled is false";
  if (url) return `hybrid mode, with ${model} at ${new URL(url).host}`;
  if (isPulled(folder)) return `hybrid mode, with ${MODEL.repository} in ${folder}`;
  if (hasModelFiles(folder)) return 'keyword mode: the library that runs the model is missing; run "cortex model pull"';
  return 'keyword mode; "cortex model pull" adds search by meaning';
}

/** A model that fails is in the log, which another check reports. */
export const recallCheck: Check = (context) => [ok("recall", modeOf(context))];
