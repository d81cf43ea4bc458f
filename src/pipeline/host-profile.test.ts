import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempHome, writeFiles } from "../../test/support/home.js";
import { ABLE_HOST } from "../../test/support/hooks.js";
import { configSchema } from "../config/schema.js";
import { readInProject } from "../features/hashline/project-files.js";
import { findTemplate } from "../features/modes/templates.js";
import { BUILT_IN_HOOKS } from "../features/registry.js";
import { readCatalog } from "../gateway/catalog.js";
import { hostOfClient } from "../gateway/host-servers.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { whyUnsupported } from "./select.js";

const known = (name) => HOST_PROFILES.find((host) => host.name === name);
const hooksOn = (host) => BUILT_IN_HOOKS.filter((hook) => !whyUnsupported(hook, host)).map(({ name }) => name);

/** A coding host that Cortex has never heard of. */
const acme = {
  ...known("opencode"),
  name: "acme",
  abilities: ABLE_HOST,
  folders: {
    variables: [],
    user: (_env, { userHome }) => ({
      home: join(userHome, ".acme"),
      skills: [join(userHome, ".acme/skills")],
      commands: [join(userHome, ".acme/prompts")],
      mcpFiles: [join(userHome, ".acme/shared.json")],
    }),
    project: {},
    settings: /^\.acme$/,
  },
  mcp: {
    clientName: /^acme-client/,
    serverTables: ({ paths }) => [{ file: join(paths.userHome, ".acme/config.toml"), keys: ["tools", "servers"] }],
  },
};

test("a new host recalls afresh in each turn only if it says that it drops injected text", () => {
  const forgetful = { ...acme, traits: { ...acme.traits, keepsInjectedText: false } };
  expect(hooksOn(acme)).not.toContain("memory-per-turn");
  expect(hooksOn(forgetful).filter((name) => !hooksOn(acme).includes(name))).toEqual(["memory-per-turn"]);
});

test.each(HOST_PROFILES)("the hooks of $name and their limits do not depend on its name", (host) => {
  const verdicts = (profile) => BUILT_IN_HOOKS.map((hook) => [whyUnsupported(hook, profile), hook.limits?.(profile)]);
  expect(verdicts({ ...host, name: "acme" })).toEqual(verdicts(host));
});

test("a new host's skills, commands, servers and settings are known from its profile alone", () => {
  const { env, paths } = tempHome();
  writeFiles(paths.userHome, {
    ".acme/skills/ship/SKILL.md": "---\ndescription: Ships\n---\nShip it.",
    ".acme/prompts/greet.md": "Say hello.",
    ".acme/shared.json": JSON.stringify({ mcpServers: { own: { command: "a" }, lent: { command: "b" } } }),
    ".acme/config.toml": '[tools.servers.own]\ncommand = "a"',
  });
  const root = writeFiles(tempDir(), { ".acme/settings.json": "{}" });
  const hosts = [...HOST_PROFILES, acme];
  const host = hostOfClient(hosts, "acme-client 1.0");
  const { skills, servers } = readCatalog({ env, root, hosts, host, config: configSchema.parse({}) });

  expect(skills.map(({ name }) => name)).toEqual(["ship"]);
  expect(servers.filter(({ tier }) => tier === 2).map(({ name, withheld }) => [name, withheld?.state])).toEqual([
    ["own", "host"],
    ["lent", undefined],
  ]);
  expect(findTemplate("greet", { env, paths, root, directory: root, hosts }).body).toBe("Say hello.");
  const input = { filePath: join(root, ".acme/settings.json"), offset: 1, limit: 1 };
  expect(() => readInProject({ root, hosts }, input)).toThrow(/holds settings/);
});
