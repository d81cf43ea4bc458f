// What hosts have said of the models that they ran. It is kept because doctor runs without a host.
import { join } from "node:path";
import { z } from "zod";
import type { Paths } from "../../../config/paths.js";
import { factsSchema, type ModelFacts } from "../../../model/model-facts.js";
import { fileStamp, readJsonc, writePrivateFile } from "../../../system/files.js";

const MAX_MODELS = 200;

const fileOf = ({ cacheDir }: Paths): string => join(cacheDir, "host-models.json");

let loaded: { key: string; models: Map<string, ModelFacts> } | undefined;

function reportedModels(paths: Paths): Map<string, ModelFacts> {
  const key = `${fileOf(paths)}:${fileStamp(fileOf(paths))}`;
  if (loaded?.key === key) return loaded.models;
  let stored = {};
  try {
    stored = z.record(z.string(), factsSchema).parse(readJsonc(fileOf(paths)) ?? {});
  } catch {
    // The next request writes a damaged file anew.
  }
  loaded = { key, models: new Map(Object.entries(stored)) };
  return loaded.models;
}

export const reportedFacts = (paths: Paths, model: string): ModelFacts => reportedModels(paths).get(model) ?? {};

export function keepReported(paths: Paths, model: string, reported: ModelFacts): void {
  const facts = factsSchema.parse(reported);
  if (JSON.stringify(reportedFacts(paths, model)) === JSON.stringify(facts)) return;
  const others = [...reportedModels(paths)].filter(([name]) => name !== model);
  const models = Object.fromEntries([...others.slice(1 - MAX_MODELS), [model, facts]]);
  writePrivateFile(fileOf(paths), JSON.stringify(models));
}
