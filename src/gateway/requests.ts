// The three things that `skill_mcp` can ask of a server, each answered as a tool's result.
import type {
  CallToolResult,
  Client,
  ContentBlock,
  ReadResourceResult,
  RequestOptions,
} from "@modelcontextprotocol/client";
import { attempt, CortexError } from "../system/errors.js";
import { isRecord } from "../system/files.js";

export interface ServerRequest {
  mcp_name: string;
  tool_name?: string;
  resource_name?: string;
  prompt_name?: string;
  /** Models often send the object as JSON text. */
  arguments?: unknown;
}

function argumentsOf(given: unknown): Record<string, unknown> {
  const value: unknown = given && typeof given === "string" ? attempt(() => JSON.parse(given)) : given || {};
  if (isRecord(value)) return value;
  throw new CortexError("validation", "arguments must be a JSON object");
}

/** Hosts show text and images to the model, but not all of them show an embedded resource. */
function asContent(resource: ReadResourceResult["contents"][number]): ContentBlock {
  if ("text" in resource) return { type: "text", text: resource.text };
  const { mimeType, blob } = resource;
  return mimeType?.startsWith("image/") ? { type: "image", mimeType, data: blob } : { type: "resource", resource };
}

/** Checks the request before any server is started for it, and returns the work to do there. */
export function workFor(request: ServerRequest): (client: Client, options: RequestOptions) => Promise<CallToolResult> {
  const { tool_name, resource_name, prompt_name } = request;
  if ([tool_name, resource_name, prompt_name].filter(Boolean).length !== 1) {
    throw new CortexError("validation", "give exactly one of tool_name, resource_name and prompt_name");
  }
  const args = argumentsOf(request.arguments);
  return async (client, options) => {
    if (tool_name) {
      const { content, structuredContent, isError } = await client.callTool(
        { name: tool_name, arguments: args },
        options,
      );
      return { content, structuredContent, isError };
    }
    if (resource_name) {
      return { content: (await client.readResource({ uri: resource_name }, options)).contents.map(asContent) };
    }
    const texts = Object.entries(args).map(([key, value]) => [
      key,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    const prompt = await client.getPrompt(
      { name: prompt_name as string, arguments: Object.fromEntries(texts) },
      options,
    );
    return {
      content: prompt.messages.flatMap(({ role, content }): ContentBlock[] =>
        content.type === "text" ? [{ type: "text", text: `${role}: ${content.text}` }] : [content],
      ),
    };
  };
}
