// A program that follows a release's docs keeps working. Additions pass. A promise ends only by deleting it from its
// snapshot by hand, with the upgrade step in CHANGELOG.md. At a release, `npm run snapshots` adds what its docs show.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
import { ENTRIES, publicNames } from "./declarations.js";
import { broken, documentedCode, fieldsOf, parse, print } from "./promises.js";

const PAGES = documentedCode();
const pagesWith = (text) => PAGES.filter((page) => page.includes(text));

/** The facts whose every name stands in one of these pages, or is one that a caller must give. */
function shownIn(pages, facts) {
  const demands = facts.filter((fact) => fact.startsWith("!"));
  const words = new Set([...pages, ...demands].join("\n").match(/[\w-]+/g));
  const namesOf = (fact) => fact.replace(/^(body|query|reply|input)\b|:\w+$/g, "").match(/[\w-]+/g) ?? [];
  return facts.filter((fact) => demands.includes(fact) || namesOf(fact).every((name) => words.has(name)));
}

/** `documented` gives the facts of a subject that today's docs show, or nothing when they do not show the subject. */
function keepsPromises(name, offered, documented) {
  const file = join(import.meta.dirname, "snapshots", `${name}.txt`);
  const promised = parse(readFileSync(file, "utf8"));
  expect(broken(promised, offered)).toEqual([]);
  if (!process.env.ADD_PROMISES) return expect(promised).not.toEqual({});
  for (const [subject, facts] of Object.entries(offered)) {
    const shown = documented(subject, facts);
    if (shown) promised[subject] = [...(promised[subject] ?? []), ...shown];
  }
  writeFileSync(file, print(promised));
}

test("an addition breaks no promise; a removal, a change and a new demand do", () => {
  const promised = parse("POST /a: !body.x body.x:string reply.y:integer\nGET /b:\n");
  const after = (text) => broken(promised, parse(text));
  expect(after("POST /a: body.x:string body.z:string reply.y:integer\nGET /b: query.n:integer\nGET /c:")).toEqual([]);
  expect(after("POST /a: !body.z body.x:string reply.y:string")).toEqual([
    "POST /a lost reply.y:integer",
    "POST /a now needs body.z",
    "GET /b is gone",
  ]);
  const choices = parse("a: x:string x=one x=two");
  expect(broken(choices, parse("a: x:string"))).toEqual([]);
  expect(broken(choices, parse("a: x:string x=one"))).toEqual(["a lost x=two"]);
});

function routesOf({ paths, components }) {
  const resolve = (schema) => (schema.$ref ? components.schemas[schema.$ref.split("/").at(-1)] : schema);
  const schemaOf = (part) => resolve(part?.content?.["application/json"]?.schema ?? {});
  const factsOf = ({ parameters = [], requestBody, responses }) => [
    ...parameters
      .filter((each) => each.in === "query")
      .flatMap(({ name, schema, required }) => [
        ...fieldsOf(schema, `query.${name}`),
        ...(required ? [`!query.${name}`] : []),
      ]),
    ...fieldsOf(schemaOf(requestBody), "body", resolve),
    ...(schemaOf(requestBody).required ?? []).map((name) => `!body.${name}`),
    ...Object.entries(responses).flatMap(([status, reply]) =>
      status < "300" ? [...fieldsOf(schemaOf(reply), "reply", resolve)] : [],
    ),
  ];
  return Object.fromEntries(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, factsOf(operation)]),
    ),
  );
}

/** Only Cortex's own plugins, dashboard and sync call these. */
const OWN_PROTOCOLS = /^\/api\/(hooks|project|dashboard|traces|sync\/(pull|push))/;

test("routes and their fields", async () => {
  const local = routesOf((await (await tempServer()).api("GET", "/api/openapi.json")).body);
  const team = Object.entries(routesOf(JSON.parse(JSON.stringify(openApiDocument(teamRoutes(undefined))))));
  const teamOnly = team.filter(([route]) => !(route in local)).map(([route, facts]) => [`team ${route}`, facts]);
  for (const [route] of team) local[route]?.push("@team");
  keepsPromises("routes", { ...local, ...Object.fromEntries(teamOnly) }, (route, facts) => {
    // The docs name a family of routes, such as /api/observations, by its first two segments.
    const path = route.split(" ").at(-1);
    if (OWN_PROTOCOLS.test(path) || pagesWith(path.split("/").slice(0, 3).join("/")).length === 0) return undefined;
    return [...shownIn(PAGES, facts), ...facts.filter((fact) => fact === "@team")];
  });
});

function* commandsOf(command, path = command.name()) {
  const choices = (name, { argChoices = [] }) => argChoices.map((choice) => `${name}=${choice}`);
  const operands = command.registeredArguments.flatMap((operand, index) => [
    `#${index + 1}`,
    ...choices(`#${index + 1}`, operand),
    ...(operand.required ? [`!#${index + 1}`] : []),
  ]);
  const flags = command.options.flatMap((option) => [
    ...[option.long, option.short].filter(Boolean).map((flag) => flag + (option.required ? ":value" : "")),
    ...choices(option.long, option),
    ...(option.mandatory ? [`!${option.long}`] : []),
  ]);
  yield [path, [...operands, ...flags]];
  for (const each of command.commands) {
    for (const name of [each.name(), ...each.aliases()]) yield* commandsOf(each, `${path} ${name}`);
  }
}

test("commands, their operands and their flags", () =>
  keepsPromises("cli", Object.fromEntries(commandsOf(createProgram())), (command, facts) => {
    // After one whole command, a page may name its siblings by their last word.
    const [, first = "", last = first] = command.split(" ");
    const pages = PAGES.filter(
      (page) => new RegExp(`cortex .*\\b${first}|\`${first}\``).test(page) && page.includes(last),
    );
    return pages.length > 0 && [...facts.filter((fact) => /^#\d$/.test(fact)), ...shownIn(pages, facts)];
  }));

test("settings and their variables", () =>
  keepsPromises(
    "settings",
    Object.fromEntries(SETTINGS.map(({ key, variable }) => [key, [variable]])),
    (key, facts) => pagesWith(key).length > 0 && facts,
  ));

test("the MCP tools of each profile, and their arguments", async () => {
  const { env, home } = tempCli();
  const offered = {};
  for (const profile of ["core", "agent", "all"]) {
    const client = new Client({ name: "test", version: "1" });
    const args = [ENTRY, "mcp", `--tools=${profile}`];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: home }));
    onTestFinished(() => client.close());
    const { tools } = await client.listTools();
    offered[`profile ${profile}`] = tools.map(({ name }) => name);
    for (const { name, inputSchema } of tools) {
      offered[name] = [
        ...fieldsOf(inputSchema, "input"),
        ...(inputSchema.required ?? []).map((field) => `!input.${field}`),
      ];
    }
  }
  keepsPromises("mcp", offered, (_subject, facts) => shownIn(PAGES, facts));
});

test("exported names, and the members of the types behind them", () =>
  keepsPromises(
    "exports",
    Object.fromEntries(ENTRIES.map(({ name, file }) => [name, publicNames(file)])),
    (name, facts) => shownIn(pagesWith(name), facts),
  ));
