// The models that two of the roles do not suit.
import type { Config } from "../../config/schema.js";
import type { ModelFacts } from "../../model/model-facts.js";
import { versionOf } from "../models/capabilities/names.js";
import { ROLE, type Role } from "./roles.js";

export interface Pairing {
  role: Role;
  /** The role that suits the models which this one does not. */
  instead: Role;
  unfit(model: string, facts: ModelFacts): boolean;
  why: string;
  /** The user accepts the pairing, and is only warned. */
  tolerated?(config: Config): boolean;
}

/** Goes by the model's family, since a deployment of a GPT model may have any name. */
const isGpt = ({ family }: ModelFacts): boolean => family?.startsWith("gpt") ?? false;

export const ORCHESTRATOR_PAIRING: Pairing = {
  role: ROLE.orchestrator,
  instead: ROLE.autonomous,
  // A GPT whose name has no version gets the benefit of the doubt.
  unfit: (model, facts) => isGpt(facts) && (facts.family === "gpt-oss" || (versionOf(model) ?? 504) < 504),
  why: "its instructions rest on delegating, and for GPT models before 5.4 there is an agent that works alone",
};

export const AUTONOMOUS_PAIRING: Pairing = {
  role: ROLE.autonomous,
  instead: ROLE.orchestrator,
  unfit: (_model, facts) => !isGpt(facts),
  why: "it is the agent for GPT models (agents.hephaestus.allow_non_gpt_model lifts this)",
  tolerated: ({ agents }) => agents.hephaestus?.allow_non_gpt_model === true,
};
