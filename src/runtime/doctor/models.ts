import { statSync } from "node:fs";
import { AUTONOMOUS_PAIRING, ORCHESTRATOR_PAIRING } from "../../features/agents/pairings.js";
import { agentSettingFaults, type Resolved, resolveAll } from "../../features/agents/roles.js";
import { type Capabilities, capabilitiesOf, corrections } from "../../features/models/capabilities/capabilities.js";
import { cacheFile, readCache } from "../../features/models/capabilities/catalogue.js";
import { cooldowns, timeUntil } from "../../features/recovery/chains.js";
import { messageOf } from "../../system/errors.js";
import type { Finding } from "../../system/finding.js";
import type { Check, CheckContext } from "./check.js";

const area = "models";
const REFRESH = '"cortex refresh-model-capabilities"';

const ok = (message: string): Finding => ({ area, status: "ok", message });
const warn = (message: string, fix: string): Finding => ({ area, status: "warn", message, fix });

function cacheFinding({ config, paths }: CheckContext): Finding {
  if (!config.model_capabilities.enabled) {
    return ok("model_capabilities.enabled is false: no cache is used, and parameters are sent as they are");
  }
  try {
    const listings = readCache(paths);
    if (!listings) return ok(`there is no cache of model capabilities; ${REFRESH} makes one`);
    const date = statSync(cacheFile(paths)).mtime.toISOString().slice(0, 10);
    return ok(`the cache of model capabilities has ${listings.length} models, from ${date}`);
  } catch (error) {
    return warn(`the cache of model capabilities is not used: ${messageOf(error)}`, `Run ${REFRESH}.`);
  }
}

function describe({ family, reasoning, efforts, input, contextTokens, source }: Capabilities): string {
  const thinking = efforts ? `effort ${efforts[0]} to ${efforts.at(-1)}` : "reasoning";
  const facts = [family, reasoning && thinking, input?.join("+"), contextTokens && `${contextTokens} tokens`];
  const known = [...facts.filter(Boolean), `from ${source === "name rules" ? "" : "the "}${source}`];
  return source ? known.join(", ") : "capabilities unknown";
}

/** Agents and categories that resolve to the same model share a line, so the default settings take only two. */
function resolutions(all: readonly Resolved[], context: CheckContext): Finding[] {
  const groups = new Map<string, string[]>();
  for (const { kind, name, model, modelFrom, fallback_models = context.config.fallback_models } of all) {
    const chosen = model
      ? `${model}, by ${modelFrom} (${describe(capabilitiesOf(model, context))})`
      : "none is set, so the model that you choose in the host";
    const chain = fallback_models.length > 0 ? `; falls back to ${fallback_models.join(", ")}` : "";
    const line = `${kind} \0: ${chosen}${chain}`;
    groups.set(line, [...(groups.get(line) ?? []), name]);
  }
  return [...groups].map(([line, names]) => ok(line.replace("\0", names.join(", "))));
}

const labelOf = ({ kind, name }: Resolved): string => `${kind} ${name}`;

/** Faults of the models that the settings name, each once, with those who use it. */
function modelFaults(all: readonly Resolved[], context: CheckContext): Finding[] {
  const named = all.flatMap(({ model, fallback_models = [] }) => [model ?? [], fallback_models].flat());
  return [...new Set([...named, ...context.config.fallback_models])].flatMap((model) => {
    const users = all.filter((one) => one.model === model).map(labelOf);
    const subject = `${model} (${users.join(", ") || "a fallback"})`;
    const { source, toolCalls } = capabilitiesOf(model, context);
    if (toolCalls === false) return warn(`${subject} cannot call tools`, "Choose a model that can.");
    if (source && source !== "name rules") return [];
    const basis = source ? "rests on name rules" : "is unknown, even to the name rules";
    return warn(
      `${subject} ${basis}`,
      `Check its spelling, then run ${REFRESH}, or use it once in a host that reports on its models.`,
    );
  });
}

function overrideFaults(resolved: Resolved, context: CheckContext): Finding[] {
  const { kind, name, model, effort, temperature, top_p } = resolved;
  if (!model) return [];
  const capabilities = capabilitiesOf(model, context);
  const changes = corrections({ effort, temperature, topP: top_p }, capabilities);
  const overrides = [
    ["effort", effort, changes.effort],
    ["temperature", temperature, changes.temperature],
    ["top_p", top_p, changes.topP],
  ] as const;
  const findings = overrides.flatMap(([key, asked, sent]) => {
    if (sent === undefined) return [];
    const outcome = context.config.model_capabilities.enabled
      ? `, so it is ${sent ? `sent as ${sent}` : "dropped"}`
      : "";
    const fix = `${sent ? `Set its ${key} to "${sent}"` : `Remove its ${key}`}, or choose another model.`;
    return warn(`${labelOf(resolved)}: ${model} cannot take ${key} ${asked}${outcome}`, fix);
  });
  const pairing = [ORCHESTRATOR_PAIRING, AUTONOMOUS_PAIRING].find(({ role }) => kind === "agent" && role.name === name);
  if (pairing?.unfit(model, capabilities) && !pairing.tolerated?.(context.config)) {
    findings.push(warn(`agent ${name} does not suit ${model}: ${pairing.why}`, `Change ${resolved.modelFrom}.`));
  }
  return findings;
}

function restingModels(all: readonly Resolved[], { config, paths }: CheckContext): Finding[] {
  const resting = cooldowns(paths);
  const standIn = (chain: readonly string[] = config.fallback_models): string => {
    const model = chain.find((each) => !resting.has(each));
    return model ? `on the fallback ${model}` : "without a fallback";
  };
  return [...resting].map(([model, until]) => {
    const users = all.filter((one) => one.model === model);
    const moved = users.map((one) => `${labelOf(one)} is ${standIn(one.fallback_models)}`).join(", ");
    return warn(
      `${model} failed and rests for another ${timeUntil(until)}: ${moved || `a session that chose it is ${standIn()}`}`,
      `Wait, or delete model-cooldowns.json in ${paths.stateDir} to try it again now.`,
    );
  });
}

export const modelsCheck: Check = (context) => {
  const all = resolveAll(context.config);
  return [
    cacheFinding(context),
    ...resolutions(all, context),
    ...agentSettingFaults(context.config).map((fault) => warn(fault, "Correct or remove that entry.")),
    ...modelFaults(all, context),
    ...all.flatMap((resolved) => overrideFaults(resolved, context)),
    ...restingModels(all, context),
  ];
};
