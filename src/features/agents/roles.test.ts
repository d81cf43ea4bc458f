import { expect, test } from "vitest";
import { configSchema } from "../../config/schema.js";
import { agentSettingFaults, agentsToInstall, resolveAgent, resolveAll, roleOf, workerFor } from "./roles.js";

const config = (settings = {}) => configSchema.parse(settings);

test("nothing has a model until the settings give it one", () => {
  expect(resolveAll(config()).filter(({ model }) => model)).toEqual([]);
  expect(
    agentsToInstall(config())
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["atlas", "explore", "hephaestus", "oracle", "prometheus", "sisyphus", "sisyphus-junior"]);
  expect(workerFor(config(), "quick")).toBe("sisyphus-junior");
});

test("a category goes over the worker, and an agent over the category that it inherits", () => {
  const settings = config({
    agents: {
      "sisyphus-junior": { model: "a/worker", temperature: 0, prompt_append: "Use tabs." },
      oracle: { category: "deep", effort: "max" },
      build: { fallback_models: ["b/spare"] },
    },
    categories: { deep: { model: "a/deep", effort: "high", fallback_models: ["b/deep"], prompt_append: "Think." } },
  });
  expect(resolveAgent(settings, workerFor(settings, "deep"))).toMatchObject({
    kind: "category",
    name: "deep",
    model: "a/deep",
    modelFrom: "categories.deep.model",
    temperature: 0,
    prompt_append: "Use tabs.\nThink.",
  });
  expect(resolveAgent(settings, "oracle")).toMatchObject({
    model: "a/deep",
    effort: "max",
    fallback_models: ["b/deep"],
  });
  expect(resolveAgent(settings, "build").fallback_models).toEqual(["b/spare"]);
  expect(resolveAll(settings).find(({ name }) => name === "quick").modelFrom).toBe("agents.sisyphus-junior.model");
  expect(agentsToInstall(settings).at(-1)).toMatchObject({
    name: "sisyphus-junior-deep",
    model: "a/deep",
    prompt: expect.stringMatching(/Use tabs.\nThink.$/),
  });
});

test("a disabled role is not installed and has no limits", () => {
  const settings = config({ disabled_agents: ["sisyphus-junior"], categories: { quick: { model: "a/b" } } });
  expect(agentsToInstall(settings).filter(({ role }) => role.id === "worker")).toEqual([]);
  expect(roleOf(settings, "sisyphus-junior-quick")).toBeUndefined();
  expect(roleOf(config(), "sisyphus-junior-quick").id).toBe("worker");
  expect(roleOf(config(), "constructor")).toBeUndefined();
});

test("misspelt names and keys are reported", () => {
  const settings = config({
    disabled_agents: ["orakle"],
    agents: { atlass: { model: "a/b" }, oracle: { category: "quik" } },
  });
  expect(agentSettingFaults(settings).map((fault) => /did you mean "(.+)"/.exec(fault)[1])).toEqual([
    "oracle",
    "atlas",
    "quick",
  ]);
  expect(() => config({ agents: { oracle: { modle: "a/b" } } })).toThrow(/modle/);
  expect(() => config({ categories: { "../x": {} } })).toThrow(/the name must be/);
});
