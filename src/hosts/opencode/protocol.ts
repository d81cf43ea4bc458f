// What the plugin and the adapter say to each other. The plugin imports only the types.
import { z } from "zod";
import type { HistoryRepair, ModelParams } from "../../pipeline/effects.js";
import type { Image } from "../../pipeline/events.js";
import type { Notice } from "../../plugin-kit/link.js";
import type { AgentDefinition, CommandDefinition, Request, ToolResult } from "./extension.js";

const record = z.record(z.string(), z.unknown());
const model = z.object({ providerID: z.string(), modelID: z.string() });

const where = z.object({
  id: z.string().min(1),
  subagent: z.string().optional(),
  agent: z.string().optional(),
  cwd: z.string().min(1),
  worktree: z.string().optional(),
  model: model.optional(),
  usage: z.object({ tokens: z.number().optional(), limit: z.number().optional() }).optional(),
  /** The tools that the plugin added when it loaded. */
  own: z.array(z.string()).optional(),
});

const tool = z.object({ id: z.string(), name: z.string(), args: record });
/** `servers` names the host's MCP servers, since a tool's name does not say where the server's name ends. */
const toolCall = { tool, servers: z.array(z.string()).optional() };

const part = z.union([
  z.object({ type: z.enum(["text", "other"]) }),
  z.object({ type: z.literal("thinking"), signed: z.boolean() }),
  z.object({ type: z.literal("tool"), callId: z.string(), answered: z.boolean() }),
]);

const inSession = <N extends string, S extends z.ZodRawShape>(event: N, shape: S) =>
  z.object({ event: z.literal(event), session: where, ...shape });

export const payloadSchema = z.discriminatedUnion("event", [
  z.object({ event: z.literal("Ping") }),
  z.object({ event: z.literal("Manifest"), cwd: z.string().min(1) }),
  z.object({ event: z.literal("AtWork"), conversation: z.string() }),
  z.object({ event: z.literal("Jobs"), channel: z.string() }),
  z.object({
    event: z.literal("JobDone"),
    channel: z.string(),
    id: z.string(),
    result: z.unknown().optional(),
    error: z.string().optional(),
  }),
  inSession("Tool", { channel: z.string(), tool }),
  inSession("Message", {
    /** Set at a session's first prompt in this process, which is also its `SessionStart`. */
    start: z.enum(["startup", "resume"]).optional(),
    text: z.string(),
    id: z.string().optional(),
    synthetic: z.boolean().optional(),
    variant: z.string().optional(),
  }),
  inSession("PreToolUse", toolCall),
  inSession("PostToolUse", {
    ...toolCall,
    output: z.string(),
    failed: z.boolean().optional(),
    exitCode: z.number().optional(),
    images: z.array(z.object({ mime: z.string(), base64: z.string() })).optional(),
    subagent: z.string().optional(),
    laterReply: z.string().optional(),
  }),
  inSession("ToolDefinition", { name: z.string(), description: z.string() }),
  inSession("Params", {
    params: z.object({
      effort: z.string().optional(),
      temperature: z.number().optional(),
      topP: z.number().optional(),
      maxOutputTokens: z.number().optional(),
    }),
    turnParams: z.custom<ModelParams>().optional(),
    /** The provider's options for each of the model's levels of effort. */
    variants: z.record(z.string(), record).optional(),
    /** The host's own data on the model, as `model-facts.ts` reads it. */
    model: record.optional(),
  }),
  inSession("Transform", {
    messages: z.array(z.object({ id: z.string(), role: z.enum(["user", "assistant"]), parts: z.array(part) })),
  }),
  inSession("ModelError", {
    error: z.object({
      name: z.string().optional(),
      message: z.string().optional(),
      status: z.number().optional(),
      retryAfterMs: z.number().optional(),
      headers: z.record(z.string(), z.string()).optional(),
    }),
    /** The host's own next attempt. */
    retry: z.object({ attempt: z.number(), delayMs: z.number() }).optional(),
    retrying: z.boolean(),
  }),
  inSession("Attention", { reason: z.enum(["permission", "question"]), message: z.string() }),
  inSession("Stop", {
    reply: z.string(),
    aborted: z.boolean().optional(),
    continued: z.boolean().optional(),
    backgroundTasks: z.number().optional(),
  }),
  inSession("PreCompact", { trigger: z.enum(["auto", "manual"]).optional() }),
  inSession("PostCompact", {}),
  inSession("SessionEnd", { reason: z.string().optional() }),
]);

export type Payload<N = string> = Extract<z.infer<typeof payloadSchema>, { event: N }>;
export type Outline = Payload<"Transform">["messages"][number];
export type Where = z.infer<typeof where>;
export type Model = z.infer<typeof model>;

export interface Manifest {
  agents: Record<string, AgentDefinition>;
  commands: Record<string, CommandDefinition>;
  tools: { name: string; description: string }[];
  /** By tool, for Cortex's and for the host's own. Hooks see any added arguments in `call.args`. */
  schemas: Record<string, object>;
  /** `guards.on_failure` is `block`. */
  failClosed?: boolean;
}

export type Job = Request & { id: string };

/** What the plugin should do. */
export interface Reply {
  notices?: Notice[];
  block?: string;
  /** Text to add for the model. */
  text?: string;
  /** Arguments to change in a tool call. */
  args?: Record<string, unknown>;
  /** A tool's new result or description. */
  output?: string;
  images?: Image[];
  /** A sub-agent's result, to be kept as a passive memory. */
  keep?: string;
  /** The prompt of another turn. */
  prompt?: string;
  model?: Model;
  agent?: string;
  /** To be sent back with each `Params` of this turn. */
  turnParams?: ModelParams;
  /** Changes to a request and to its provider options; `null` removes one. */
  params?: Record<string, unknown>;
  options?: Record<string, unknown>;
  repairs?: HistoryRepair[];
  compact?: boolean;
  alive?: boolean;
  atWork?: boolean;
  manifest?: Manifest;
  jobs?: Job[];
  result?: ToolResult;
}
