// One server entry, as Claude Code's files and skills write it, and what it becomes in a caller's environment.

import { resolve } from "node:path";
import { z } from "zod";
import { type HostFiles, placeholdersOf } from "../config/host-folders.js";
import type { Environment } from "../system/environment.js";
import { CortexError } from "../system/errors.js";
import { isRecord } from "../system/files.js";
import { describeIssues } from "../system/validate.js";
import { isBasic, minimalEnvironment, reviewedEnvironment, userEnvironment } from "./environment.js";

/** YAML turns `8080` and `true` into other types, where the writer meant text. */
const text = z.union([z.string(), z.number(), z.boolean()], "must be text").transform(String);
const table = z.record(z.string(), text).nullish();

const oauthSchema = z.object({
  clientId: text.optional(),
  clientSecret: text.optional(),
  scopes: z.union([z.string(), z.array(z.string())]).optional(),
  callbackPort: z.int().min(1).max(65535).optional(),
  callbackHost: z.enum(["localhost", "127.0.0.1"]).optional(),
  authServerMetadataUrl: z.string().min(1).optional(),
});

const entrySchema = z.object({
  type: z.enum(["stdio", "http", "streamable-http", "sse"]).optional(),
  command: z.string().min(1).optional(),
  args: z.array(text).nullish(),
  env: table,
  cwd: z.string().optional(),
  url: z.string().min(1).optional(),
  headers: table,
  headersHelper: z.string().min(1).optional(),
  oauth: z.union([z.boolean(), oauthSchema]).nullish(),
});

export interface OAuthOptions {
  clientId?: string;
  clientSecret?: string;
  /** Separated by spaces. */
  scope?: string;
  callbackPort?: number;
  callbackHost?: "localhost" | "127.0.0.1";
  authServerMetadataUrl?: string;
}

export interface LocalServer {
  type: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export interface RemoteServer {
  type: "http" | "sse";
  url: string;
  headers: Record<string, string>;
  /** A shell command. Its variables are left to the shell. */
  headersHelper?: string;
  /** `false` when the entry turns OAuth off or brings its own `Authorization` header. */
  oauth: OAuthOptions | false;
}

export type Definition = LocalServer | RemoteServer;

export interface HeadersHelper {
  command: string;
  cwd: string;
  env: Record<string, string>;
}

/** A definition that is ready to start: variables expanded, folder absolute, environment complete. */
export type Launch = Definition & {
  /** What the variables held, to be kept out of error messages. */
  secrets: string[];
  helper?: HeadersHelper;
};

export type RemoteLaunch = Launch & RemoteServer;

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Checks an entry and reads no variable. Throws a `config` error that names the field at fault. */
export function parseDefinition(entry: unknown): Definition {
  const result = entrySchema.safeParse(entry);
  if (!result.success) throw new CortexError("config", describeIssues(result.error));
  const { type, command, args, env, cwd, url, headers, headersHelper, oauth } = result.data;
  if (type === "stdio" || (type === undefined && url === undefined)) {
    if (command === undefined) throw new CortexError("config", `it needs a "command"${type ? "" : ' or a "url"'}`);
    return { type: "stdio", command, args: args ?? [], env: env ?? {}, cwd };
  }
  if (url === undefined) throw new CortexError("config", `type "${type}" needs a "url"`);
  const hasOwnKey = Object.keys(headers ?? {}).some((name) => name.toLowerCase() === "authorization");
  const { scopes, ...client } = typeof oauth === "object" && oauth ? oauth : {};
  return {
    type: type === "sse" || (type === undefined && /\/sse\/?(\?|$)/.test(url)) ? "sse" : "http",
    url,
    headers: headers ?? {},
    headersHelper,
    oauth: oauth === false || hasOwnKey ? false : { ...client, scope: [scopes ?? []].flat().join(" ") || undefined },
  };
}

const KEYS = {
  /** The catalog reads all but the first. */
  any: ["type", "disabled", "enabled", "scope", "projectPath"],
  local: ["command", "args", "env", "cwd"],
  remote: ["url", "headers", "headersHelper", "oauth"],
};

/** The keys of an entry that say something and have no effect, such as another host's, or `env` beside a `url`. */
export function ignoredKeys(entry: unknown, { type }: Definition): string[] {
  const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;
  const unknown = (table: unknown, known: string[]): string[] =>
    Object.entries(isRecord(table) ? table : {}).flatMap(([key, value]) =>
      known.includes(key) || isEmpty(value) ? [] : key,
    );
  if (type === "stdio") return unknown(entry, [...KEYS.any, ...KEYS.local]);
  const ofOAuth = unknown(isRecord(entry) && entry.oauth, Object.keys(oauthSchema.shape));
  return [...unknown(entry, [...KEYS.any, ...KEYS.remote]), ...ofOAuth.map((key) => `oauth.${key}`)];
}

function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === "string" ? change(item) : item));
}

export function variablesOf(definition: Definition): string[] {
  const helper = (definition.type !== "stdio" && definition.headersHelper) || "";
  const uses = [...JSON.stringify(definition).matchAll(VARIABLE), ...helper.matchAll(/\$([A-Za-z_]\w*)/g)];
  return uses.map(([, name]) => name as string);
}

export interface Surroundings {
  name: string;
  /** Set for a server that the user configured themselves: the folder in which its `headersHelper` runs. */
  ownFolder?: string;
  /** The environment of the host that calls the gateway. */
  env: Environment;
  root: string;
  /** The folder of the skill that declares the server. */
  skillFolder?: string;
  /** They say which variables stand for those two folders. */
  hosts: readonly HostFiles[];
}

/**
 * Fills in `${NAME}` from the caller's environment. Call it only on a trusted definition, which can thereby read any
 * secret. Throws a `config` error that names every variable that is unset.
 */
export function expand(definition: Definition, surroundings: Surroundings): Launch {
  const { env, root, skillFolder, ownFolder, hosts } = surroundings;
  const folders = placeholdersOf(hosts, { project: root, skill: skillFolder });
  const own = (table: Environment, name: string): string | undefined =>
    Object.hasOwn(table, name) ? table[name] : undefined;
  const unset = new Set<string>();
  const secrets: string[] = [];
  const command = definition.type === "stdio" ? undefined : definition.headersHelper;
  const expanded = mapStrings<Definition>({ ...definition, ...(command && { headersHelper: undefined }) }, (value) =>
    value.replace(VARIABLE, (whole, name: string, fallback: string | undefined) => {
      const found = own(env, name);
      if (found !== undefined && !isBasic(name)) secrets.push(found);
      const replacement = own(folders, name) ?? found ?? fallback;
      if (replacement === undefined) unset.add(name);
      return replacement ?? whole;
    }),
  );
  if (unset.size > 0) {
    const names = [...unset].join(", ");
    throw new CortexError("config", `${names} ${unset.size > 1 ? "are" : "is"} not set`, { unset: [...unset] });
  }
  if (expanded.type === "stdio") {
    const cwd = expanded.cwd === undefined ? root : resolve(skillFolder ?? root, expanded.cwd);
    const inherited = ownFolder ? userEnvironment(env) : minimalEnvironment(env);
    return { ...expanded, cwd, env: { ...inherited, ...expanded.env }, secrets };
  }
  if (!URL.canParse(expanded.url) || !/^https?:$/.test(new URL(expanded.url).protocol)) {
    throw new CortexError("config", '"url" must be an http or https address');
  }
  if (!command) return { ...expanded, secrets };
  const helperEnv = ownFolder ? userEnvironment(env) : reviewedEnvironment(env, variablesOf(definition));
  for (const [name, folder] of Object.entries(folders)) if (folder) helperEnv[name] = folder;
  for (const { helperVariables: names } of hosts.map((host) => host.folders)) {
    if (names) Object.assign(helperEnv, { [names.name]: surroundings.name, [names.url]: expanded.url });
  }
  return { ...expanded, secrets, helper: { command, cwd: ownFolder ?? skillFolder ?? root, env: helperEnv } };
}
