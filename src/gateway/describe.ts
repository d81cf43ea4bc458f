// What the model reads about skills and servers.

import { dirname } from "node:path";
import type { Client, RequestOptions, Tool } from "@modelcontextprotocol/client";
import { placeholdersOf, withPlaceholders } from "../config/host-folders.js";
import type { Skill } from "../skills/skills.js";
import { unknownName } from "../system/validate.js";
import { clipBytes } from "../text/clip.js";
import type { Catalog, Viewpoint } from "./catalog.js";

/** The index adds under 100 bytes a skill to every prompt. This leaves room for the separator and for JSON escapes. */
const ENTRY_BYTES = 90;
/** Claude Code cuts a tool's description at 2,048 characters. */
const INDEX_BYTES = 1800;
/** Hosts truncate a longer tool result (Codex drops its middle), so past this size the schemas are left out. */
const SCHEMAS_BYTES = 24 * 1024;
const MAX_LISTED = 50;

const offered = ({ servers }: Catalog): Catalog["servers"] => servers.filter((server) => !server.withheld);
const standalone = (catalog: Catalog): string[] => offered(catalog).flatMap(({ id, skill }) => (skill ? [] : id));

/** The index in every prompt: the servers, and the skills that bring a server. Hosts list other skills themselves. */
export function shortIndex(catalog: Catalog): string {
  const skills = catalog.skills.filter(({ name }) => offered(catalog).some(({ skill }) => skill === name));
  const names = standalone(catalog);
  const summary = ({ name, description }: Catalog["skills"][number]): string =>
    clipBytes(description ? `${name}: ${description}`.replace(/["\\\p{C}]/gu, "'") : name, ENTRY_BYTES);
  const described = [...names, ...skills.map(summary)].join("; ");
  if (Buffer.byteLength(described) <= INDEX_BYTES) return described;
  const bare = [...names, ...skills.map(({ name }) => name)].join("; ");
  return Buffer.byteLength(bare) <= INDEX_BYTES ? bare : `${clipBytes(bare, INDEX_BYTES)}…`;
}

export function fullIndex(catalog: Catalog): string {
  const skills = catalog.skills.map(({ name, description, trusted }) =>
    trusted ? `- ${name}: ${clipBytes(description, 300)}` : `- ${clipBytes(name, 80)} (from an untrusted project)`,
  );
  const sections = [
    `MCP servers: ${standalone(catalog).join(", ") || "none"}`,
    ["Skills:", ...(skills.length > 0 ? skills : ["none"])].join("\n"),
    catalog.problems.length > 0 ? ["Could not be read:", ...catalog.problems].join("\n- ") : [],
  ];
  return sections.flat().join("\n\n");
}

export function describeSkill({ name, file, body }: Skill, { hosts, root, directory = root }: Viewpoint): string {
  const values = placeholdersOf(hosts, { project: directory, skill: dirname(file) });
  return `# Skill ${name}\nIts files are in ${dirname(file)}\n\n${withPlaceholders(body, values)}`;
}

function section(title: string, lines: string[], limit = MAX_LISTED): string[] {
  const more = lines.length > limit ? [`… and ${lines.length - limit} more`] : [];
  return lines.length > 0 ? [[`${title}:`, ...lines.slice(0, limit), ...more].join("\n- ")] : [];
}

const entry = (name: string, description?: string): string => (description ? `${name}: ${description}` : name);

const toolEntry = ({ name, description, inputSchema }: Tool): string =>
  `${entry(name, description)}\n  arguments: ${JSON.stringify({ ...inputSchema, $schema: undefined })}`;

function toolSection(tools: Tool[]): string[] {
  const whole = section("Tools (tool_name)", tools.map(toolEntry), tools.length);
  if (Buffer.byteLength(whole.join()) <= SCHEMAS_BYTES) return whole;
  const brief = tools.map(({ name, description = "" }) =>
    entry(name, clipBytes(description.replace(/\s+/g, " "), 100)),
  );
  return section(
    "Tools (tool_name); for the arguments of one, call skill again with its tool_name",
    brief,
    tools.length,
  );
}

type ToolFilter = (name: string) => boolean;

/** One tool in full, for a server whose list is too long to carry the schemas. */
export async function describeTool(
  client: Client,
  options: RequestOptions,
  name: string,
  shows: ToolFilter,
): Promise<string> {
  const tools = (await client.listTools(undefined, options)).tools.filter((tool) => shows(tool.name));
  const tool = tools.find((other) => other.name === name);
  return tool ? toolEntry(tool) : unknownName("tool", name, tools);
}

/** A server's instructions, its tools with their schemas, its resources and its prompts. */
export async function describeServer(client: Client, options: RequestOptions, shows: ToolFilter): Promise<string> {
  const can = client.getServerCapabilities() ?? {};
  // Many servers announce these and then refuse to list them, which is no reason to withhold their tools.
  const optional = <T>(list: Promise<T> | undefined): Promise<T | undefined> | undefined =>
    list?.catch(() => undefined);
  const [tools, resources, templates, prompts] = await Promise.all([
    can.tools && client.listTools(undefined, options),
    optional(can.resources && client.listResources(undefined, options)),
    optional(can.resources && client.listResourceTemplates(undefined, options)),
    optional(can.prompts && client.listPrompts(undefined, options)),
  ]);
  const resourceLines = [
    ...(templates?.resourceTemplates ?? []).map((item) => entry(item.uriTemplate, item.description ?? item.name)),
    ...(resources?.resources ?? []).map((item) => entry(item.uri, item.description ?? item.name)),
  ];
  const promptLines = (prompts?.prompts ?? []).map(({ name, description, arguments: parameters = [] }) =>
    entry(`${name}(${parameters.map((item) => item.name + (item.required ? "" : "?")).join(", ")})`, description),
  );
  const parts = [
    client.getInstructions() ?? [],
    toolSection(tools?.tools.filter(({ name }) => shows(name)) ?? []),
    section("Resources (resource_name)", resourceLines),
    section("Prompts (prompt_name)", promptLines),
  ];
  return parts.flat().join("\n\n") || "It offers nothing.";
}
