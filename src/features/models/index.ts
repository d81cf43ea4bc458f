import { agentSettings } from "./agent-settings.js";
import { anthropicEffort } from "./anthropic-effort.js";
import { modelParameters } from "./model-parameters.js";

export const modelHooks = [agentSettings, anthropicEffort, modelParameters];
