import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  type Implementation,
  type InputRequiredResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { z } from "zod";
import { VERSION } from "../config/package.js";
import { maskedInScope } from "../pipeline/session/masked.js";
import { CortexError, messageOf } from "../system/errors.js";
import { unknownName, validate } from "../system/validate.js";
import { maskingNote, redactingWith } from "../text/redact.js";
import { forgetTools } from "./forget-tools.js";
import { gatewayTools } from "./gateway-tools.js";
import { graphTools } from "./graph-tools.js";
import { hashlineTools } from "./hashline-tools.js";
import { hookRelayTools } from "./hook-relay.js";
import { memoryTools } from "./memory-tools.js";
import { sessionTools } from "./session-tools.js";
import { type Caller, TOOL_PROFILES, type Tool, type ToolProfile } from "./tool.js";
import { workTools } from "./work-tools.js";

const TOOL_GROUPS = [
  memoryTools,
  forgetTools,
  sessionTools,
  graphTools,
  workTools,
  gatewayTools,
  hashlineTools,
  hookRelayTools,
];

/** `selection` is a comma-separated list of profiles and tool names, with or without their prefix. */
export function selectTools(caller: Caller, selection: string): Tool[] {
  const tools = TOOL_GROUPS.flatMap((group) => group(caller));
  const chosen = selection.split(",").flatMap((entry) => {
    const name = entry.trim();
    const level = TOOL_PROFILES.indexOf(name as ToolProfile);
    const matches = tools.filter((tool) =>
      level >= 0
        ? TOOL_PROFILES.indexOf(tool.profile as ToolProfile) <= level
        : [name, `cortex_${name}`].includes(tool.name),
    );
    if (matches.length > 0) return matches;
    throw new CortexError(
      "invalid_request",
      unknownName("profile or tool", name, [...TOOL_PROFILES, ...tools.map((tool) => tool.name)]),
    );
  });
  return tools.filter((tool) => tool.profile === "hidden" || chosen.includes(tool));
}

function listing({ name, description, input, readOnly }: Tool): ListedTool {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input, {
    io: "input",
    // Zod spells out the range of every integer, which tells a model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  const text = typeof description === "string" ? description : description();
  return {
    name,
    description: text,
    inputSchema,
    ...(readOnly && { annotations: { readOnlyHint: true } }),
  } as ListedTool;
}

const SAVES = /save|update|handoff|propose|summary|relate/;
const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);

const textResult = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

/** By default a server loads the validator at once, though it needs one only for some questions to the user. */
export const emptyServer = (): Server =>
  new Server(
    { name: "cortex", version: VERSION },
    {
      capabilities: { tools: {} },
      jsonSchemaValidator: { getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema) },
    },
  );

export interface Connection {
  caller: Caller;
  tools: readonly Tool[];
}

/** Runs before each call. It may replace the connection's caller and tools, ask the client first, or throw to refuse. */
export type Settle = (tool: Tool, server: Server, request: ServerContext) => Promise<InputRequiredResult | undefined>;

export function createMcpServer(connection: Connection, settle?: Settle): Server {
  const { cortex } = connection.caller;
  const server = emptyServer();
  const listed = (): Tool[] => connection.tools.filter((tool) => tool.profile !== "hidden");
  // A stateless client names itself in each request, and cannot be sent one.
  const noteClient = ({ mcpReq: { envelope } }: ServerContext): void => {
    const { stdio } = connection.caller;
    if (!stdio) return;
    const stateless = (envelope as Record<string, Implementation> | undefined)?.[CLIENT_INFO_META_KEY];
    const canElicit = !envelope && server.getClientCapabilities()?.elicitation !== undefined;
    stdio.client = { name: (stateless ?? server.getClientVersion())?.name, canElicit };
  };
  server.setRequestHandler("tools/list", (_message, request) => {
    noteClient(request);
    return { tools: listed().map(listing) };
  });
  server.setRequestHandler("tools/call", async ({ params }, request) => {
    noteClient(request);
    const named = (): Tool => {
      const found = connection.tools.find(({ name }) => name === params.name);
      if (found) return found;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, unknownName("tool", params.name, listed()));
    };
    let tool = named();
    try {
      const question = await settle?.(tool, server, request);
      if (question) return question;
      tool = named();
      const stores = tool.name.startsWith("cortex_") && !tool.readOnly && tool.profile !== "hidden";
      const masked = stores ? await maskedInScope(cortex, connection.caller.scopeId) : undefined;
      const result = await redactingWith(masked, async () => {
        const answer = await tool.run(validate(tool.input, params.arguments ?? {}), request);
        const note = stores && SAVES.test(tool.name) && maskingNote(...textsIn(params.arguments));
        return note && typeof answer === "string" && !answer.includes(note) ? `${answer} ${note}` : answer;
      });
      return typeof result === "string" ? textResult(result) : result;
    } catch (error) {
      if (!(error instanceof CortexError)) cortex.log.failure(`mcp ${tool.name}`, error);
      return { ...textResult(messageOf(error)), isError: true };
    }
  });
  return server;
}

/** Keeps nothing between requests, so any replica can answer any of them. */
export function answerMcpRequest(caller: Caller, selection: string, request: Request): Promise<Response> {
  const tools = selectTools(caller, selection);
  return createMcpHandler(() => createMcpServer({ caller, tools })).fetch(request);
}
