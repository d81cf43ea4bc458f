import { z } from "zod";
import { checkScopeId } from "../../scope/id.js";
import { type Route, requiredScope, route, scopeFields } from "../route.js";

export const mcpRoutes: Route[] = [
  route({
    method: "POST",
    path: "/mcp",
    summary: "MCP over streamable HTTP, fixed to one scope; `tools` is `core`, `agent` or `all`",
    query: z.object({ ...scopeFields, tools: z.string().default("core") }),
    response: z.unknown().describe("A JSON-RPC message, or a stream of them."),
    async handle({ cortex, query, http }) {
      const scopeId = checkScopeId(requiredScope(query));
      const { answerMcpRequest } = await import("../../mcp/server.js");
      return answerMcpRequest({ cortex, scopeId }, query.tools, http.req.raw);
    },
  }),
];
