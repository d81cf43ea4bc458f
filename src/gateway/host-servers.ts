// What each host connects to by itself, so that the gateway does not offer it a second time.
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";
import type { Definition } from "./definition.js";

export type McpHost = "claude-code" | "codex" | "opencode";

export interface HostServer {
  name: string;
  /** Its address or command line. */
  target: string;
}

/** From the `clientInfo.name` that the host gives when it connects. */
export function hostOfClient(name: string | undefined): McpHost | undefined {
  return (["claude-code", "codex", "opencode"] as const).find((host) => name?.startsWith(host));
}

export function claudeStateFile(env: Environment): string {
  return join(env.CLAUDE_CONFIG_DIR || resolvePaths(env).userHome, ".claude.json");
}

export function targetOf(definition: Definition): string {
  return definition.type === "stdio" ? [definition.command, ...definition.args].join(" ") : definition.url;
}

export const recordAt = (tree: unknown, key: string): Record<string, unknown> =>
  isRecord(tree) && isRecord(tree[key]) ? tree[key] : {};

/** A file that cannot be read is the host's to report, and gives the host no server either. */
function read(file: string): unknown {
  try {
    const text = readUserFile(file) ?? "";
    return file.endsWith(".toml") ? parseToml(text) : parseJsonc(text, file);
  } catch {
    return {};
  }
}

function tables(host: McpHost, env: Environment, root: string): Record<string, unknown>[] {
  const { userHome, xdgConfig } = resolvePaths(env);
  if (host === "claude-code") {
    const state = read(claudeStateFile(env));
    const trees = [state, recordAt(state, "projects")[root], read(join(root, ".mcp.json"))];
    return trees.map((tree) => recordAt(tree, "mcpServers"));
  }
  if (host === "codex") {
    const folders = [env.CODEX_HOME || join(userHome, ".codex"), join(root, ".codex")];
    return folders.map((folder) => recordAt(read(join(folder, "config.toml")), "mcp_servers"));
  }
  return [join(xdgConfig, "opencode"), env.OPENCODE_CONFIG_DIR || [], root, join(root, ".opencode")]
    .flat()
    .flatMap((folder) => [join(folder, "opencode.json"), join(folder, "opencode.jsonc")])
    .concat(env.OPENCODE_CONFIG || [])
    .map((file) => recordAt(read(file), "mcp"));
}

/** Includes those that the user switched off in the host, which the gateway must not bring back. */
export function hostServers(host: McpHost, env: Environment, root: string): HostServer[] {
  return tables(host, env, root)
    .flatMap((table) => Object.entries(table))
    .map(([name, entry]) => {
      const { url, command, args } = isRecord(entry) ? entry : {};
      return { name, target: typeof url === "string" ? url : [command, args ?? []].flat().join(" ") };
    });
}
