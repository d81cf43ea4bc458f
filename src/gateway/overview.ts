import { resolvePaths } from "../config/paths.js";
import { CortexError } from "../system/errors.js";
import { type Finding, ok, warn } from "../system/finding.js";
import { unknownName } from "../system/validate.js";
import { launchOf, readCatalog, type Server, type Viewpoint } from "./catalog.js";
import { lastStart } from "./last-start.js";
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
  state: "idle" | "running" | "failed" | "untrusted" | "disabled" | "invalid" | "host";
  reason?: string;
  failed_at?: string;
  pids: number[];
}

/** Of a server that is not running. */
function stateOf(server: Server, viewpoint: Viewpoint): Pick<ServerOverview, "state" | "reason" | "failed_at"> {
  if (server.withheld) return server.withheld;
  // What happened in a host counts for more than the variables of whoever is looking.
  const last = lastStart(resolvePaths(viewpoint.env), server);
  if (last) return last.failure ? { state: "failed", reason: last.failure, failed_at: last.at } : { state: "idle" };
  try {
    launchOf(server, viewpoint);
    return { state: "idle" };
  } catch (error) {
    if (!(error instanceof CortexError)) throw error;
    return { state: "invalid", reason: String(error.details.reason) };
  }
}

function ignoredBy({ id, file, ignored = [], withheld }: Server): string[] {
  const keys = ignored.map((key) => JSON.stringify(key)).join(", ");
  return keys && !withheld ? [`${id} (${file}): the gateway ignores ${keys}`] : [];
}

/** Every server with its state across all Cortex processes. Starts nothing. */
export function overview(viewpoint: Viewpoint): { servers: ServerOverview[]; problems: string[] } {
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
        ...(instances.length > 0 ? { state: "running" } : stateOf(server, viewpoint)),
        pids: instances.flatMap(({ pid }) => pid ?? []),
      };
    }),
    problems: [
      ...problems,
      ...servers.flatMap(ignoredBy),
      ...misspelt.map((name) => `disabled_mcps: ${unknownName("server", name, names)}`),
    ],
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
  const failures = servers
    .filter(({ state }) => state === "failed")
    .map(({ name, file, reason, failed_at }) =>
      warn(
        "mcp",
        `${name} (${file ?? "built in"}) failed at ${failed_at}: ${reason}`,
        "this clears when it next starts, or when its entry is changed or disabled",
      ),
    );
  if (faults.length + failures.length === 0) return [ok("mcp", `${servers.length} servers configured`)];
  const fix = 'correct it, then check with "cortex mcp list"';
  return [...failures, ...faults.map((message) => warn("mcp", message, fix))];
}
