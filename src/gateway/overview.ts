import { resolvePaths } from "../config/paths.js";
import { CortexError } from "../system/errors.js";
import { type Finding, ok, warn } from "../system/finding.js";
import { unknownName } from "../system/validate.js";
import { launchOf, readCatalog, type Server, type Viewpoint } from "./catalog.js";
import { maskDefinition } from "./mask.js";
import { runningServers } from "./running.js";

/** A server as people may see it: it holds no secret and no variable's value. */
export interface ServerOverview {
  name: string;
  tier: 1 | 2 | 3;
  /** `null` for a built-in. */
  file: string | null;
  skill?: string;
  transport?: "stdio" | "http" | "sse";
  target?: string;
  /** Its `env` or `headers`. */
  values?: Record<string, string>;
  state: "idle" | "running" | "untrusted" | "disabled" | "invalid" | "host";
  reason?: string;
  pids: number[];
}

function obstacle(server: Server, viewpoint: Viewpoint, checkVariables: boolean): Server["withheld"] {
  if (server.withheld || !checkVariables) return server.withheld;
  try {
    launchOf(server, viewpoint);
    return undefined;
  } catch (error) {
    if (!(error instanceof CortexError)) throw error;
    return { state: "invalid", reason: String(error.details.reason) };
  }
}

/** Every server with its state across all Cortex processes. Starts nothing. */
export function overview(
  viewpoint: Viewpoint,
  { checkVariables = true } = {},
): { servers: ServerOverview[]; problems: string[] } {
  const { servers, problems } = readCatalog(viewpoint);
  const running = runningServers(resolvePaths(viewpoint.env));
  const names = servers.flatMap(({ id, name }) => [id, name]);
  const misspelt = viewpoint.config.disabled_mcps.filter((name) => !names.includes(name));
  return {
    servers: servers.map((server) => {
      const { id, tier, file, skill, definition } = server;
      const instances = running.filter((other) => other.id === id && other.file === file);
      return {
        name: id,
        tier,
        file: file ?? null,
        skill,
        transport: definition?.type,
        ...(definition && maskDefinition(definition)),
        ...(instances.length > 0
          ? { state: "running" }
          : (obstacle(server, viewpoint, checkVariables) ?? { state: "idle" })),
        pids: instances.flatMap(({ pid }) => pid ?? []),
      };
    }),
    problems: [...problems, ...misspelt.map((name) => `disabled_mcps: ${unknownName("server", name, names)}`)],
  };
}

/** For `cortex doctor`. */
export function gatewayFindings(viewpoint: Viewpoint): Finding[] {
  const { servers, problems } = overview(viewpoint);
  const invalid = servers.filter(({ state }) => state === "invalid");
  const faults = [
    ...problems,
    ...invalid.map(({ name, file, reason }) => `${name} (${file ?? "built in"}): ${reason}`),
  ];
  if (faults.length === 0) return [ok("mcp", `${servers.length} servers configured`)];
  const fix = 'correct it, then check with "cortex mcp list"';
  return faults.map((message) => warn("mcp", message, fix));
}
