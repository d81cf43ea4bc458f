import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { tempHome } from "../../test/support/home.js";
import { configSchema } from "../config/schema.js";
import { parseFrontMatter } from "../skills/front-matter.js";
import { agentFiles as claudeCodeFiles } from "./claude-code/agents.js";
import { agentFiles as codexFiles } from "./codex/agents.js";
import { agentDefinitions } from "./opencode/agents.js";

const description = 'odd: "text"\n---\nmodel: other';
const config = configSchema.parse({
  agents: { oracle: { model: "openai/gpt-x", effort: "max" }, explore: { model: "haiku" } },
  categories: { odd: { model: "anthropic/claude-x", description, prompt_append: '"""\\' } },
  disabled_agents: ["hephaestus"],
});

test("Claude Code gets its own provider's models, and a user's text stays text", () => {
  const files = claudeCodeFiles("plugin", config);
  const head = (name) => parseFrontMatter(files[`plugin/agents/${name}.md`], name).data;
  expect(head("oracle")).toMatchObject({
    model: "inherit",
    effort: "max",
    disallowedTools: "Write, Edit, NotebookEdit, Agent",
  });
  expect(head("explore").model).toBe("haiku");
  expect(head("sisyphus-junior-odd")).toMatchObject({
    model: "claude-x",
    description: 'Worker for: odd: "text" --- model: other',
  });
  expect(Object.keys(files)).toHaveLength(7);
});

test("Codex gets the roles that can be spawned", () => {
  const agents = Object.values(codexFiles({ ...tempHome(), config })).map((text) => parse(text));
  expect(agents.map(({ name, model }) => [name, model])).toEqual([
    ["prometheus", undefined],
    ["sisyphus-junior", undefined],
    ["explore", "haiku"],
    ["oracle", "gpt-x"],
    ["sisyphus-junior-odd", undefined],
  ]);
  expect(agents.at(-1).developer_instructions).toMatch(/"""\\$/);
});

test("Codex gets an effort that the agent's model takes", () => {
  const effortOn = (model) => {
    const config = configSchema.parse({ agents: { oracle: { model, effort: "max" } } });
    return parse(codexFiles({ ...tempHome(), config })["agents/cortex-oracle.toml"]).model_reasoning_effort;
  };
  expect(["openai/gpt-5.5", "openai/gpt-5.1", "openai/gpt-4o"].map(effortOn)).toEqual(["xhigh", "high", undefined]);
});

test("OpenCode gets models with a provider, and no permission to change anything", () => {
  const agents = agentDefinitions(config);
  expect([agents.oracle.model, agents.oracle.variant, agents.explore.model]).toEqual([
    "openai/gpt-x",
    "max",
    undefined,
  ]);
  const rules = Object.values(agents).flatMap(({ permission }) => Object.entries(permission));
  expect(new Set(rules.filter(([, action]) => action !== "deny").map(([tool]) => tool))).toEqual(
    new Set(["question", "todowrite"]),
  );
});
