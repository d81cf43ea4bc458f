// What other programs depend on. After a change that breaks none of them, run `npm run snapshots`.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { ENTRY } from "../../src/config/package.js";
import { SETTINGS } from "../../src/config/schema.js";
import { openApiDocument } from "../../src/http/openapi.js";
import { teamRoutes } from "../../src/http/team/routes.js";
import { tempCli } from "../support/cli.js";
import { tempServer } from "../support/server.js";
import { ENTRIES, publicDeclarations } from "./declarations.js";

const matches = (name, lines) => expect(`${lines.join("\n")}\n`).toMatchFileSnapshot(`snapshots/${name}.txt`);

/** One line for each part, so that a difference names its part. Wording is no promise, so it is left out. */
function* flat(value, path = "") {
  const isLeaf = (item) => typeof item !== "object" || item === null || Object.keys(item).length === 0;
  const isWording = ([key, item]) => typeof item === "string" && ["description", "summary"].includes(key);
  const entries = isLeaf(value) ? [] : Object.entries(value).filter((entry) => !isWording(entry));
  const shallow = entries.every(([, item]) => isLeaf(item) || (Array.isArray(item) && item.every(isLeaf)));
  if (!shallow) for (const [key, item] of entries) yield* flat(item, `${path} ${key}`);
  else
    yield `${path.trim()} = ${JSON.stringify(isLeaf(value) || Array.isArray(value) ? value : Object.fromEntries(entries))}`;
}

function describeApi({ paths, components, security }) {
  const shorter = (line) => line.replace(" content application/json schema", "").replaceAll(" properties ", ".");
  const lines = [...flat(paths), ...flat({ components, security })].map(shorter);
  // Every route has the same failure.
  return lines.filter((line) => !line.endsWith('responses default = {"$ref":"#/components/schemas/Error"}'));
}

test("the OpenAPI documents of the runtime and of the team server", async () => {
  const { api } = await tempServer();
  const local = describeApi((await api("GET", "/api/openapi.json")).body);
  const team = describeApi(JSON.parse(JSON.stringify(openApiDocument(teamRoutes(undefined)))));
  const [inLocal, inTeam] = [new Set(local), new Set(team)];
  await matches("openapi", [
    ...local.map((line) => (inTeam.has(line) ? line : `local: ${line}`)),
    ...team.filter((line) => !inLocal.has(line)).map((line) => `team: ${line}`),
  ]);
});

function* describeCommand(command, path = command.name()) {
  const details = ({ argChoices, defaultValue, mandatory }) =>
    [
      argChoices?.join("|"),
      defaultValue !== undefined && `default ${JSON.stringify(defaultValue)}`,
      mandatory && "required",
    ]
      .filter(Boolean)
      .map((detail) => ` (${detail})`)
      .join("");
  const operands = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return (argument.required ? `<${name}>` : `[${name}]`) + details(argument);
  });
  yield [path, ...command.aliases().map((alias) => `|${alias}`), ...operands].join(" ");
  for (const option of command.options) yield `${path} ${option.flags}${details(option)}`;
  for (const each of command.commands) yield* describeCommand(each, `${path} ${each.name()}`);
}

test("the commands and their flags", () => matches("cli", [...describeCommand(createProgram())].sort()));

test("the settings", () => matches("settings", SETTINGS.map(({ key, variable }) => `${key} ${variable}`).sort()));

test("the MCP tools of each profile, and their schemas", async () => {
  const { env, home } = tempCli();
  const toolsOf = async (profile) => {
    const client = new Client({ name: "test", version: "1" });
    const args = [ENTRY, "mcp", `--tools=${profile}`];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: home }));
    onTestFinished(() => client.close());
    return (await client.listTools()).tools;
  };
  const [core, agent, all] = await Promise.all(["core", "agent", "all"].map(toolsOf));
  await matches("mcp", [
    ...Object.entries({ core, agent, all }).map(
      ([profile, tools]) => `${profile}: ${tools.map(({ name }) => name).join(" ")}`,
    ),
    ...all.flatMap(({ name, ...tool }) => [...flat(tool, name)]),
  ]);
});

test("the exported types", () =>
  matches(
    "types",
    ENTRIES.map(({ name, file }) => `// ${name}\n${publicDeclarations(file)}\n`),
  ));
