import type { CallToolResult, InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { sharedViewpoint } from "../gateway/catalog.js";
import { Gateway } from "../gateway/gateway.js";
import { hostOfClient } from "../gateway/host-servers.js";
import type { Call } from "../gateway/leases.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import type { Projects } from "../scope/project.js";
import { ELICITATION_MS, isStatelessWithForms, withQuestions } from "./stateless-question.js";
import { type Caller, type ToolGroup, tool } from "./tool.js";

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

/** Runs `work` with the means by which this request's client cancels, hears of progress and answers forms. */
function relay(
  { cortex, stdio }: Caller,
  request: ServerContext,
  work: (call: Call) => Promise<CallToolResult>,
): Promise<CallToolResult | InputRequiredResult> {
  const report = ({ mcpReq }: ServerContext, progress: object): void => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken === undefined) return;
    const notification = { method: "notifications/progress", params: { ...progress, progressToken } };
    mcpReq.notify(notification).catch((error) => cortex.log.failure("gateway", error));
  };
  if (isStatelessWithForms(request)) {
    return withQuestions(request, (exchange) => {
      const { signal, elicit } = exchange;
      return work({ signal, elicit, onProgress: (progress) => exchange.request && report(exchange.request, progress) });
    });
  }
  const { mcpReq } = request;
  const { signal } = mcpReq;
  return work({
    signal,
    onProgress: (progress) => report(request, progress),
    elicit: stdio?.client.canElicit
      ? (params) => mcpReq.send({ method: "elicitation/create", params }, { signal, timeout: ELICITATION_MS })
      : undefined,
  });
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
      run: (input, request) => relay(caller, request, (call) => gateway.load(input.name, input.tool_name, call)),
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
      run: (input, request) => relay(caller, request, (call) => gateway.call(input, call)),
    }),
  ];
};
