// Where a host keeps its files. Each host's profile fills this in, and the layers below the hosts are handed the list.

import { dirname, join } from "node:path";
import type { Environment } from "../system/environment.js";
import { contains } from "../system/real-path.js";
import { enclosingTree } from "../system/worktree.js";
import type { HostPermissions } from "./host-permissions.js";
import type { Paths } from "./paths.js";

/** Whose files are meant: this user's, and those of the project at `root`. */
export interface Place {
  env: Environment;
  paths: Paths;
  root: string;
  /** Where in the project the host was started, if that is known. */
  directory?: string;
}

/** The folders in which a host may find the project's settings, outermost first. */
export function projectLevels({ root, directory = root }: Place): string[] {
  const below: string[] = [];
  for (let at = directory; at !== root && contains(root, at); at = dirname(at)) below.unshift(at);
  return [enclosingTree(root) ?? [], root, below].flat();
}

/** What Cortex reads from a host's folders and offers on every host. In each list, the first wins a clash of names. */
interface Contents {
  skills?: readonly string[];
  commands?: readonly string[];
  rules?: readonly string[];
}

interface McpFiles {
  /** JSON files that list servers under `mcpServers`, for the gateway. A later entry replaces an earlier one. */
  mcpFiles?: readonly string[];
}

interface Remembered {
  /** The user's instructions for all projects. The host loads the first of these files that exists. */
  instructions?: readonly string[];
  /** A folder with the notes that the host keeps on each project, as `PROJECT/memory/NAME.md`. */
  notes?: string;
}

export interface Placeholders {
  project: string;
  skill?: string;
  session?: string;
}

export interface HostFolders {
  /** The variables that move the user's folders. */
  variables: readonly string[];
  /** Absolute paths. `mcpState` is one of `mcpFiles` that also has servers for single projects, under `projects`. */
  user(env: Environment, paths: Paths): Contents & McpFiles & Remembered & { home: string; mcpState?: string };
  /**
   * Paths from a project's root. `hookFiles` are settings whose commands Cortex runs, once they are trusted.
   * `generalRules` are rule files that apply to every path without saying so.
   */
  project: Contents & McpFiles & { hookFiles?: readonly string[]; generalRules?: readonly string[] };
  /** The names of the files and folders in a project that configure the host. Cortex's own edit tool refuses them. */
  settings: RegExp;
  /** When two hosts' folders have a skill or a command of one name, the higher number wins. The default is 0. */
  precedence?: number;
  /** The variables by which the host's files name the project's folder, a skill's own folder and the session. */
  placeholders?: Record<keyof Placeholders, string>;
  /** In its command files the first argument is `$0`, not `$1`. */
  argumentsFromZero?: boolean;
  /** A file in its rule folders that names no paths applies always, from the start of a session. */
  standingRules?: boolean;
  /** The variables that tell a `headersHelper` which server it is run for. */
  helperVariables?: { name: string; url: string };
}

export interface McpClient {
  /** Matches the name that the host gives when it connects to `cortex mcp`. */
  clientName: RegExp;
  /** Where the host lists the servers that it starts itself: a JSON or TOML file, and the keys that lead to the table. */
  serverTables(place: Place): { file: string; keys: readonly string[] }[];
  /** What to tell the user when a server's variable is not set, on a host that filters the environment. */
  unsetVariableHint?: string;
}

/** The part of a host's profile that skills and the gateway need. */
export interface HostFiles {
  name: string;
  folders: HostFolders;
  /** `false` for a host that does not connect to `cortex mcp`. */
  mcp: McpClient | false;
  /** Reads what the user's settings forbid, for the gateway. With `agent`, that agent's own rules too. */
  permissions?(place: Place, agent?: string): HostPermissions;
}

const byPrecedence = (hosts: readonly HostFiles[]): HostFolders[] =>
  hosts.map(({ folders }) => folders).sort((a, b) => (b.precedence ?? 0) - (a.precedence ?? 0));

/** The user's folders of one kind in all hosts. The first wins a clash of names. */
export const userFolders = (hosts: readonly HostFiles[], kind: keyof Contents, { env, paths }: Place): string[] =>
  byPrecedence(hosts).flatMap((folders) => folders.user(env, paths)[kind] ?? []);

/** The same in the project, or the folder of a project, at `root`. */
export const projectFolders = (
  hosts: readonly HostFiles[],
  kind: keyof HostFolders["project"],
  root: string,
): string[] => byPrecedence(hosts).flatMap(({ project }) => (project[kind] ?? []).map((name) => join(root, name)));

/** The values under every host's names for them. */
export const placeholdersOf = (hosts: readonly HostFiles[], values: Placeholders): Environment =>
  Object.fromEntries(
    hosts.flatMap(({ folders }) =>
      Object.entries(folders.placeholders ?? {}).map(([key, name]) => [name, values[key as keyof Placeholders]]),
    ),
  );

/** Fills each `${NAME}` that `values` has, and leaves the others. */
export const withPlaceholders = (text: string, values: Environment): string =>
  text.replace(/\$\{([A-Z_]+)\}/g, (whole, name: string) => values[name] ?? whole);
