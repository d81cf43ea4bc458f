// What the OpenClaw plugin and the runtime say to each other.
import { z } from "zod";

const whereSchema = z.object({
  id: z.string().min(1),
  /** From the host's own context, never from the model or a message. */
  agentId: z.string().optional(),
  cwd: z.string().min(1),
  /** OpenClaw's name for the repository that the session worked in last. */
  projectKey: z.string().optional(),
  model: z.string().optional(),
  /** One person's conversation. Any other gets the guards and no memory. */
  private: z.boolean(),
});

const toolSchema = z.object({
  id: z.string().default(""),
  name: z.string(),
  args: z.record(z.string(), z.unknown()).catch({}),
});

const event = <Name extends string, Fields extends z.ZodRawShape>(name: Name, fields: Fields) =>
  z.object({ event: z.literal(name), session: whereSchema, ...fields });

export const payloadSchema = z.discriminatedUnion("event", [
  event("Message", { text: z.string(), start: z.boolean() }),
  event("PreToolUse", { tool: toolSchema }),
  event("PostToolUse", { tool: toolSchema, output: z.string(), failed: z.boolean(), exitCode: z.number().optional() }),
  event("Stop", { reply: z.string(), aborted: z.boolean() }),
  event("PostCompact", {}),
  event("SessionEnd", { reason: z.string().optional() }),
  /** The model called one of Cortex's own tools. */
  event("Tool", { tool: toolSchema }),
]);

export type Where = z.output<typeof whereSchema>;
export type Payload = z.output<typeof payloadSchema>;

export interface Reply {
  /** For the model, in this turn or after this tool's result. */
  text?: string;
  /** For the model, in every turn of the session. */
  opening?: string;
  block?: string;
  /** A tool's result. */
  output?: string;
  /** For OpenClaw's log. */
  notices?: string[];
  /** `guards.on_failure` is `block`. */
  failClosed?: boolean;
}

/** What setup writes into the plugin, which must know it before it has reached a runtime. */
export interface Installation {
  command: string[];
  tools: { name: string; description: string; parameters: object }[];
  failClosed: boolean;
}
