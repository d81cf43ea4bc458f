// The agents that Cortex installs, as data, and what the settings make of them.
import type { Config } from "../../config/schema.js";
import { unknownName } from "../../system/validate.js";
import { PROMPTS } from "./prompts.js";

export type RoleId = keyof typeof PROMPTS;

export interface Role {
  id: RoleId;
  /** What users, hosts and settings call it. */
  name: string;
  /** The user talks to a primary agent; a sub-agent is delegated to. */
  mode: "primary" | "subagent";
  description: string;
  /** `plans` is Markdown under `.sisyphus/`. */
  writes: "anything" | "plans" | "nothing";
  /** `checking` is the reading commands, and those that test, build and commit. */
  shell: "anything" | "checking" | "reading";
  /** `readers` are the agents that write nothing. */
  delegates: "anyone" | "readers" | "nobody";
}

const FREE = { writes: "anything", shell: "anything", delegates: "anyone" } as const;
const READER = { mode: "subagent", writes: "nothing", shell: "reading", delegates: "nobody" } as const;

export const ROLE: { readonly [Id in RoleId]: Role & { id: Id } } = {
  orchestrator: {
    ...FREE,
    id: "orchestrator",
    name: "sisyphus",
    mode: "primary",
    description: "Leads a task and delegates its parts",
  },
  planner: {
    id: "planner",
    name: "prometheus",
    mode: "primary",
    description: "Writes a plan and changes no code",
    writes: "plans",
    shell: "reading",
    delegates: "readers",
  },
  executor: {
    id: "executor",
    name: "atlas",
    mode: "primary",
    description: "Carries out a plan by delegating",
    writes: "plans",
    shell: "checking",
    delegates: "anyone",
  },
  autonomous: {
    ...FREE,
    id: "autonomous",
    name: "hephaestus",
    mode: "primary",
    description: "Reaches a goal on its own, on a GPT model",
  },
  worker: {
    ...FREE,
    id: "worker",
    name: "sisyphus-junior",
    mode: "subagent",
    description: "Does one coding task",
    delegates: "nobody",
  },
  explorer: { ...READER, id: "explorer", name: "explore", description: "Finds things in the code; read-only" },
  adviser: { ...READER, id: "adviser", name: "oracle", description: "Gives a second opinion; read-only" },
};

export const ROLES: readonly Role[] = Object.values(ROLE);

/** No built-in category has a model, so each runs the plain worker until the settings give it one. */
const BUILT_IN_CATEGORIES: Record<string, string> = {
  quick: "a small, clear change",
  deep: "a hard problem that needs research first",
  ultrabrain: "difficult logic or architecture",
  "visual-engineering": "user interface and styling",
  artistry: "work that calls for an unusual approach",
  writing: "documentation and prose",
  "unspecified-low": "other work of modest size",
  "unspecified-high": "other large work",
};

type Settings = Pick<Config, "agents" | "categories" | "disabled_agents">;

/** For an absent value the user's choice in the host applies, or for `fallback_models` the top-level setting. */
export type Preset = Omit<Config["categories"][string], "description">;

export interface Resolved extends Preset {
  kind: "agent" | "category";
  name: string;
  /** The setting that chose `model`, such as `categories.quick.model`. */
  modelFrom?: string;
}

const own = <T>(table: Record<string, T>, name: string | undefined): T | undefined =>
  name !== undefined && Object.hasOwn(table, name) ? table[name] : undefined;

/** Every category's description, by name. */
export function categoriesOf({ categories }: Pick<Config, "categories">): Map<string, string> {
  const names = Object.keys({ ...BUILT_IN_CATEGORIES, ...categories });
  return new Map(
    names.map((name) => [name, own(categories, name)?.description ?? own(BUILT_IN_CATEGORIES, name) ?? name]),
  );
}

/** A host binds a model to an agent, so a category that has settings is installed as a worker of its own. */
export function workerFor({ categories }: Pick<Config, "categories">, category: string): string {
  return own(categories, category) ? `${ROLE.worker.name}-${category}` : ROLE.worker.name;
}

/** A worker is known by its prefix, so that one whose category has since left the settings keeps its limits. */
export const roleNamed = (agent: string | undefined): Role | undefined =>
  agent?.startsWith(`${ROLE.worker.name}-`) ? ROLE.worker : ROLES.find(({ name }) => name === agent);

/** `undefined` for the host's and the user's own agents, and for a role in `disabled_agents`. */
export function roleOf(config: Settings, agent: string | undefined): Role | undefined {
  const role = roleNamed(agent);
  return role && !config.disabled_agents.includes(role.name) ? role : undefined;
}

/** Later layers win, but every `prompt_append` is kept. */
function merge(layers: [key: string, settings: Config["agents"][string] | Config["categories"][string] | undefined][]) {
  const last = <K extends keyof Preset>(key: K) => layers.findLast(([, settings]) => settings?.[key] !== undefined);
  const value = <K extends keyof Preset>(key: K) => last(key)?.[1]?.[key] as Preset[K];
  const appended = new Set(layers.flatMap(([, settings]) => settings?.prompt_append ?? []));
  const source = last("model");
  return {
    model: value("model"),
    modelFrom: source && `${source[0]}.model`,
    fallback_models: value("fallback_models"),
    effort: value("effort"),
    temperature: value("temperature"),
    top_p: value("top_p"),
    prompt_append: [...appended].join("\n") || undefined,
  };
}

function layersOf({ agents, categories }: Settings, agent: string): Parameters<typeof merge>[0] {
  const settings = own(agents, agent);
  return [
    [`categories.${settings?.category}`, own(categories, settings?.category)],
    [`agents.${agent}`, settings],
  ];
}

/** A category's settings, over the worker's. */
function resolveCategory(config: Settings, name: string): Resolved {
  const layers = layersOf(config, ROLE.worker.name);
  return { kind: "category", name, ...merge([...layers, [`categories.${name}`, own(config.categories, name)]]) };
}

/** The settings of the agent that a host reports: one of Cortex's, a category's worker, or any other, such as `build`. */
export function resolveAgent(config: Settings, agent: string): Resolved {
  const category = [...categoriesOf(config).keys()].find((name) => agent === `${ROLE.worker.name}-${name}`);
  return category
    ? resolveCategory(config, category)
    : { kind: "agent", name: agent, ...merge(layersOf(config, agent)) };
}

/** Each enabled role, each other agent that has settings, and each category. */
export function resolveAll(config: Settings): Resolved[] {
  const agents = new Set([...ROLES.map(({ name }) => name), ...Object.keys(config.agents)]);
  return [
    ...[...agents].filter((name) => !config.disabled_agents.includes(name)).map((name) => resolveAgent(config, name)),
    ...[...categoriesOf(config).keys()].map((name) => resolveCategory(config, name)),
  ];
}

export interface InstalledAgent extends Preset {
  name: string;
  role: Role;
  description: string;
  prompt: string;
}

/** What a host is given: the enabled roles, and a worker for each category that has settings. */
export function agentsToInstall(config: Settings & Pick<Config, "profile">): InstalledAgent[] {
  if (config.profile === "memory") return [];
  const described = categoriesOf(config);
  const workers = Object.keys(config.categories).map((category) => ({
    role: ROLE.worker,
    name: workerFor(config, category),
    description: `Worker for: ${described.get(category)?.replace(/\s+/g, " ")}`,
  }));
  return [...ROLES.map((role) => ({ role, name: role.name, description: role.description })), ...workers]
    .filter(({ name }) => roleOf(config, name))
    .map((agent) => {
      const resolved = resolveAgent(config, agent.name);
      return {
        ...resolved,
        ...agent,
        prompt: [PROMPTS[agent.role.id], resolved.prompt_append].filter(Boolean).join("\n\n"),
      };
    });
}

/** The name by which a host that talks to one provider knows a model; `undefined` for another provider's. */
export function modelAt(provider: string, model: string | undefined): string | undefined {
  if (model?.startsWith(`${provider}/`)) return model.slice(provider.length + 1);
  return model?.includes("/") ? undefined : model;
}

/** A message for each unknown agent or category in the settings, with the nearest known name. */
export function agentSettingFaults(config: Settings): string[] {
  const roles = ROLES.map(({ name }) => name);
  const categories = [...categoriesOf(config).keys()];
  return [
    ...config.disabled_agents
      .filter((name) => !roles.includes(name))
      .map((name) => `disabled_agents: ${unknownName("agent", name, roles)}`),
    ...Object.entries(config.agents).flatMap(([name, { category, fallback_models, ...rest }]) => [
      ...(category && !categories.includes(category)
        ? [`agents.${name}.category: ${unknownName("category", category, categories)}`]
        : []),
      // For an agent that is not Cortex's, only `fallback_models` has any effect. The rest is set in the host.
      ...(!roles.includes(name) && Object.keys(rest).length > 0
        ? [`agents.${name}: only fallback_models applies to an ${unknownName("agent", name, roles)}`]
        : []),
    ]),
  ];
}
