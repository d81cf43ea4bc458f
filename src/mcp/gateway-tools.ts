import type { ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { sharedViewpoint } from "../gateway/catalog.js";
import { Gateway } from "../gateway/gateway.js";
import { hostOfClient } from "../gateway/host-servers.js";
import type { Call } from "../gateway/leases.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import type { Projects } from "../scope/project.js";
import { asQuestion, statelessAsker } from "./stateless-question.js";
import { type Caller, type ToolGroup, tool } from "./tool.js";

/** The user may take longer over a form than the SDK's default allows. */
const ELICITATION_MS = 10 * 60 * 1000;

/** Over HTTP every request is a new connection, so a runtime's callers share one gateway. */
const overHttp = new WeakMap<Projects, Gateway>();

function gatewayOf({ cortex, stdio }: Caller): Gateway {
  const { env, projects, paths, log, hosts } = cortex;
  if (!stdio) {
    const startedByHost = (): boolean => readRuntimeRecord(paths)?.mode !== "foreground";
    const shared = overHttp.get(projects) ?? new Gateway(() => sharedViewpoint(env, hosts, startedByHost()), log);
    overHttp.set(projects, shared);
    return shared;
  }
  const { root } = stdio.project.checkout;
  const gateway = new Gateway(
    () => ({
      env,
      root,
      directory: process.cwd(),
      config: projects.open(root).config,
      hosts,
      host: hostOfClient(hosts, stdio.client.name),
    }),
    log,
  );
  stdio.onClose(() => gateway.close());
  return gateway;
}

function callOf({ cortex, stdio }: Caller, request: ServerContext): Call {
  const { mcpReq } = request;
  const { signal, _meta: { progressToken } = {} } = mcpReq;
  return {
    signal,
    askFirst: statelessAsker(request),
    onProgress(progress) {
      if (progressToken === undefined) return;
      const notification = { method: "notifications/progress", params: { ...progress, progressToken } };
      mcpReq.notify(notification).catch((error) => cortex.log.failure("gateway", error));
    },
    elicit: stdio?.client.canElicit
      ? (params) => mcpReq.send({ method: "elicitation/create", params }, { signal, timeout: ELICITATION_MS })
      : undefined,
  };
}

export const gatewayTools: ToolGroup = (caller) => {
  // The team server must not run programs for its callers.
  if (caller.cortex.ledger.database.ids === "uuid") return [];
  const gateway = gatewayOf(caller);
  const name = z.string().optional();
  return [
    tool({
      name: "skill",
      profile: "core",
      description: () => `Load a skill or MCP server and see its tools; no name lists all. Has: ${gateway.index()}`,
      input: z.object({ name, tool_name: name }),
      run: (input, request) => gateway.load(input.name, input.tool_name, callOf(caller, request)).catch(asQuestion),
    }),
    tool({
      name: "skill_mcp",
      profile: "core",
      description: "Use one tool, resource (URI) or prompt of a server that skill loaded.",
      input: z.object({
        mcp_name: z.string(),
        tool_name: name,
        resource_name: name,
        prompt_name: name,
        arguments: z.unknown().optional().meta({ type: "object" }),
      }),
      run: (input, request) => gateway.call(input, callOf(caller, request)).catch(asQuestion),
    }),
  ];
};
