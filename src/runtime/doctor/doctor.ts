import { loadConfig } from "../../config/load.js";
import { resolvePaths } from "../../config/paths.js";
import { type Config, configSchema } from "../../config/schema.js";
import { findCheckout } from "../../scope/checkout.js";
import type { Environment } from "../../system/environment.js";
import { messageOf } from "../../system/errors.js";
import { type Finding, fail } from "../../system/finding.js";
import { briefCheck } from "./brief.js";
import type { Check } from "./check.js";
import { scopeCheck } from "./data.js";
import { databaseCheck } from "./database.js";
import { modelsCheck } from "./models.js";
import { recallCheck } from "./recall.js";
import { failuresCheck, runtimeCheck } from "./runtime.js";
import { secretsCheck } from "./secrets.js";
import { configCheck, gatewayCheck, hostsCheck, trustCheck } from "./settings.js";
import { syncCheck } from "./sync.js";

/** By the area that a throw is reported under. */
const CHECKS: Record<string, Check> = {
  config: configCheck,
  trust: trustCheck,
  scope: scopeCheck,
  database: databaseCheck,
  secrets: secretsCheck,
  recall: recallCheck,
  brief: briefCheck,
  runtime: runtimeCheck,
  hosts: hostsCheck,
  models: modelsCheck,
  gateway: gatewayCheck,
  sync: syncCheck,
  failures: failuresCheck,
};

function bestConfig(env: Environment, directory: string): Config {
  try {
    return loadConfig(env, findCheckout(directory).root).config;
  } catch {
    // The config check reports why.
    return configSchema.parse({});
  }
}

export async function diagnose(env: Environment, directory: string, explicitScope?: string): Promise<Finding[]> {
  const context = { env, paths: resolvePaths(env), config: bestConfig(env, directory), directory, explicitScope };
  const findings: Finding[] = [];
  for (const [area, run] of Object.entries(CHECKS)) {
    try {
      findings.push(...(await run(context)));
    } catch (error) {
      findings.push(fail(area, messageOf(error), "Correct what the message names, then run doctor again."));
    }
  }
  return findings;
}
