// Every server of the three tiers, read from disk. Nothing here starts a server.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HostFiles } from "../config/host-folders.js";
import type { Restriction } from "../config/host-permissions.js";
import { recordAt } from "../config/host-settings.js";
import { loadUsableConfig } from "../config/load.js";
import { resolvePaths } from "../config/paths.js";
import type { Config } from "../config/schema.js";
import { isTrusted } from "../config/trust.js";
import { findSkills, type Skill, skillBeside } from "../skills/skills.js";
import type { Environment } from "../system/environment.js";
import { CortexError, messageOf } from "../system/errors.js";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";
import { contains } from "../system/real-path.js";
import { enclosingTree } from "../system/worktree.js";
import { BUILT_IN_KEYS, builtInServers } from "./built-in.js";
import { type Definition, expand, ignoredKeys, type Launch, parseDefinition, variablesOf } from "./definition.js";
import { minimalEnvironment, SESSION_VARIABLES } from "./environment.js";
import { hostServers, targetOf } from "./host-servers.js";
import { Permissions } from "./permissions.js";

/** Whose view of the servers this is. */
export interface Viewpoint {
  env: Environment;
  root: string;
  /** Where in the project the host was started. */
  directory?: string;
  config: Config;
  /** Every host, for the servers and skills in its folders. */
  hosts: readonly HostFiles[];
  /** The one that asks, if it is known. */
  host?: HostFiles;
}

export interface Server {
  /** What `skill_mcp` takes: the name, or `skill/name` for a skill's server whose name is not unique. */
  id: string;
  name: string;
  tier: 1 | 2 | 3;
  /** Absent for a built-in. */
  file?: string;
  skill?: string;
  /** Set when the file is the user's own, and no project's or skill's: where its `headersHelper` runs. */
  ownFolder?: string;
  /** Absent when the entry is invalid. */
  definition?: Definition;
  /** The entry's keys that have no effect. */
  ignored?: string[];
  /** Why the gateway will not start it. */
  withheld?: { state: "untrusted" | "disabled" | "invalid" | "host"; reason: string };
}

export interface Catalog {
  servers: Server[];
  /** Those that a model may load, perhaps after a question to the user. */
  skills: Skill[];
  /** Why it may not load the others, by name. */
  refused: Map<string, Restriction>;
  permissions: Permissions;
  /** Files that could not be read. */
  problems: string[];
}

const UNTRUSTED = {
  state: "untrusted",
  reason: 'this project is not trusted; review it and run "cortex trust"',
} as const;
const FOLDER_VARIABLE = /^(CORTEX_HOME|XDG_\w+_HOME)$/;
const VALID_NAME = /^[^\p{C}]{1,80}$/u;
/** Cortex's own entry, which would make the gateway start itself. */
const CORTEX_ITSELF =
  /(^|[\\/ ])(cortex|cortex[\\/]scripts[\\/](serve|cortex\.cmd)|dist[\\/]cli[\\/]main\.js) mcp( |$)/;

function serverFrom(place: Omit<Server, "id">, entry: unknown, trusted: boolean): Server {
  const server: Server = { id: place.name, ...place };
  if (isRecord(entry) && (entry.disabled === true || entry.enabled === false)) {
    server.withheld = { state: "disabled", reason: "its entry disables it" };
  }
  try {
    if (!VALID_NAME.test(place.name)) throw new CortexError("config", "a name is 1 to 80 printable characters");
    server.definition = parseDefinition(entry);
    server.ignored = ignoredKeys(entry, server.definition);
  } catch (error) {
    server.withheld ??= { state: "invalid", reason: messageOf(error) };
  }
  if (!trusted) server.withheld = UNTRUSTED;
  return server;
}

function isForProject(entry: unknown, root: string): boolean {
  if (!isRecord(entry) || entry.scope !== "local" || typeof entry.projectPath !== "string") return true;
  return contains(entry.projectPath, root);
}

/** Tiers 1 and 2. A later entry replaces the whole earlier one, unless it is untrusted. */
function standaloneServers({ env, root, config, hosts }: Viewpoint, problems: string[]): Server[] {
  const paths = resolvePaths(env);
  const byName = new Map<string, Server>();
  const add = (
    tier: 1 | 2,
    table: Record<string, unknown>,
    file?: string,
    trusted = true,
    ownFolder?: string,
  ): void => {
    for (const [name, entry] of Object.entries(table)) {
      if (!isForProject(entry, root) || (!trusted && byName.has(name))) continue;
      byName.set(name, serverFrom({ name, tier, file, ownFolder }, entry, trusted));
    }
  };
  const user = hosts.map(({ folders }) => folders.user(env, paths));
  const userFiles = user.flatMap(({ mcpFiles = [] }) => mcpFiles);
  const projectFiles = hosts.flatMap(({ folders }) => folders.project.mcpFiles ?? []).map((name) => join(root, name));

  add(1, builtInServers(config, env));
  const locals: [file: string, entry: Record<string, unknown>][] = [];
  const trees = [enclosingTree(root) ?? [], root].flat();
  for (const file of new Set([...userFiles, ...projectFiles])) {
    try {
      const text = readUserFile(file);
      if (text === undefined) continue;
      const tree = parseJsonc(text, file);
      if (user.some(({ mcpState }) => mcpState === file)) {
        for (const each of trees) locals.push([file, recordAt(tree.projects, each)]);
      } else if (!isRecord(tree.mcpServers) && Object.keys(tree).length > 0) {
        throw new CortexError("config", `${file} must list its servers by name under "mcpServers"`);
      }
      // Not the project's root, where a relative command would be a program that nobody has trusted.
      const home = user.find(({ mcpFiles }) => mcpFiles?.includes(file))?.home;
      const ownFolder = home && (existsSync(home) ? home : dirname(file));
      add(2, recordAt(tree, "mcpServers"), file, home !== undefined || isTrusted(paths, root, file, text), ownFolder);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  for (const [stateFile, local] of locals) {
    add(2, recordAt(local, "mcpServers"), stateFile, true, root);
    for (const name of [local.disabledMcpServers, local.disabledMcpjsonServers].flat()) {
      const server = byName.get(name as string);
      if (server) server.withheld = { state: "disabled", reason: `${stateFile} disables it for this project` };
    }
  }
  return [...byName.values()].filter(({ definition }) => !definition || !CORTEX_ITSELF.test(targetOf(definition)));
}

const isDenial = (restriction?: Restriction): boolean => restriction?.effect === "deny";

export function readCatalog(viewpoint: Viewpoint): Catalog {
  const { env, root, config, host } = viewpoint;
  const { skills, problems } = findSkills(viewpoint);
  const standalone = standaloneServers(viewpoint, problems);
  const ofSkills = skills.flatMap((skill) =>
    Object.entries(skill.servers).map(([name, entry]) =>
      serverFrom({ name, tier: 3, file: skill.serversFile, skill: skill.name }, entry, skill.trusted),
    ),
  );
  const servers = [...standalone, ...ofSkills];
  const own = host ? hostServers(host, { env, root, paths: resolvePaths(env) }) : [];
  const permissions = new Permissions(viewpoint);
  for (const server of servers) {
    const { name, skill, definition } = server;
    if (skill && servers.some((other) => other !== server && other.name === name)) server.id = `${skill}/${name}`;
    const twin = own.find((other) => other.name === name || (definition && other.target === targetOf(definition)));
    if (config.disabled_mcps.includes(name) || config.disabled_mcps.includes(server.id)) {
      server.withheld = { state: "disabled", reason: "it is in disabled_mcps" };
    } else if (twin && !skill) {
      server.withheld = { state: "host", reason: `${host?.name} has it as "${twin.name}"; use the host's own tools` };
    }
    const denial = [permissions.server(server), permissions.ofSkill(server)].find(isDenial);
    if (denial) server.withheld ??= { state: "disabled", reason: `it is denied by ${denial.source}` };
  }
  const refused = new Map<string, Restriction>();
  for (const skill of skills) {
    const restriction = permissions.skill(skill);
    if (restriction && isDenial(restriction)) refused.set(skill.name, restriction);
  }
  return { servers, skills: skills.filter(({ name }) => !refused.has(name)), refused, permissions, problems };
}

export type Restrictions = Pick<Catalog, "permissions" | "refused">;

/** What restricts one server now. Each call asks, so it reads no skill but the server's own. */
export function restrictionsOn({ skill, file }: Server, viewpoint: Viewpoint): Restrictions {
  const permissions = new Permissions(viewpoint);
  const own = skill && file ? skillBeside(file) : undefined;
  const restriction = own && permissions.skill(own);
  return { permissions, refused: new Map(skill && restriction && isDenial(restriction) ? [[skill, restriction]] : []) };
}

/** The only way from an entry to something that can be started, and the only place that expands variables. */
export function launchOf(server: Server, { env, root, host, hosts }: Viewpoint): Launch {
  const fault = (reason: string): CortexError =>
    new CortexError("config", `MCP server "${server.id}" (${server.file ?? "built in"}): ${reason}`, { reason });
  if (server.withheld || !server.definition) throw fault(server.withheld?.reason ?? "it is invalid");
  try {
    const { name, ownFolder, skill, file } = server;
    const skillFolder = skill && dirname(file as string);
    return expand(server.definition, { name, env, root, hosts, ownFolder, skillFolder });
  } catch (error) {
    const unset = error instanceof CortexError && error.details.unset;
    const hint = unset && host?.mcp ? host.mcp.unsetVariableHint : undefined;
    throw fault(messageOf(error) + (hint ? `; ${hint}` : ""));
  }
}

/**
 * For callers over HTTP, which bring neither a folder nor an environment: the user's own servers. They get the
 * variables of a runtime that the user started, but not those of whichever host happened to start it.
 */
export function sharedViewpoint(env: Environment, hosts: readonly HostFiles[], startedByHost: boolean): Viewpoint {
  const folders = Object.entries(env).filter(
    ([name]) => FOLDER_VARIABLE.test(name) || hosts.some((host) => host.folders.variables.includes(name)),
  );
  return {
    env: startedByHost ? { ...minimalEnvironment(env), ...Object.fromEntries(folders) } : env,
    root: resolvePaths(env).userHome,
    config: loadUsableConfig(env).config,
    hosts,
  };
}

/** The variables that trusted entries name or inherit, for a host that must be told which ones to pass on. */
export function neededVariables(viewpoint: Viewpoint): string[] {
  const named = readCatalog(viewpoint).servers.flatMap(({ definition, withheld, ownFolder }) =>
    definition && !withheld ? [...variablesOf(definition), ...(ownFolder ? SESSION_VARIABLES : [])] : [],
  );
  return [...new Set([...BUILT_IN_KEYS, ...named])].sort();
}
