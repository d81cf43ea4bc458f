import type { Config } from "../config/schema.js";
import type { Environment } from "../system/environment.js";

/**
 * The built-in servers (tier 1), written as a user would write them. A key is sent only in a header, and only if set.
 */
export function builtInServers(
  { gateway, websearch, profile }: Config,
  env: Environment,
): Record<string, { url: string; headers?: object }> {
  if (profile === "memory") return {};
  const bearer = (variable: string): object => ({ Authorization: `Bearer \${${variable}}` });
  const header = (name: string, variable: string): object => ({ [name]: `\${${variable}}` });
  return {
    websearch:
      websearch.provider === "tavily"
        ? { url: gateway.websearch_url ?? "https://mcp.tavily.com/mcp/", headers: bearer("TAVILY_API_KEY") }
        : {
            url: gateway.websearch_url ?? "https://mcp.exa.ai/mcp?tools=web_search_exa",
            headers: env.EXA_API_KEY ? header("x-api-key", "EXA_API_KEY") : {},
          },
    context7: {
      url: gateway.context7_url ?? "https://mcp.context7.com/mcp",
      headers: env.CONTEXT7_API_KEY ? bearer("CONTEXT7_API_KEY") : {},
    },
    grep_app: { url: gateway.grep_app_url ?? "https://mcp.grep.app" },
  };
}

export const BUILT_IN_KEYS: readonly string[] = ["EXA_API_KEY", "TAVILY_API_KEY", "CONTEXT7_API_KEY"];
