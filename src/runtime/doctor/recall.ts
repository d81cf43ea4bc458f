import { hasModelFiles, isPulled, MODEL, modelFolder } from "../../recall/semantic/model.js";
import { ok, warn } from "../../system/finding.js";
import type { Check, CheckContext } from "./check.js";

function modeOf({ config, paths }: CheckContext): string {
  const { enabled, url, model } = config.embeddings;
  const folder = modelFolder(config, paths);
  if (!enabled) return "keyword mode, since embeddings.enabled is false";
  if (url) return `hybrid mode, with ${model} at ${new URL(url).host}`;
  if (isPulled(folder)) return `hybrid mode, with ${MODEL.repository} in ${folder}`;
  return 'keyword mode; "cortex model pull" adds search by meaning';
}

/** A model that fails is in the log, which another check reports. */
export const recallCheck: Check = (context) => {
  const { enabled, url } = context.config.embeddings;
  const folder = modelFolder(context.config, context.paths);
  if (enabled && !url && hasModelFiles(folder) && !isPulled(folder))
    return [
      warn("recall", "keyword mode, since the library that runs the model is missing", 'Run "cortex model pull".'),
    ];
  return [ok("recall", modeOf(context))];
};
