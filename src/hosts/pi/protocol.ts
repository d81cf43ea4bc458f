// What the pi extension and the runtime say to each other.
import { z } from "zod";

const sessionSchema = z.object({
  id: z.string().min(1),
  cwd: z.string().min(1),
  model: z.string().optional(),
  transcriptPath: z.string().optional(),
  usage: z.object({ tokens: z.number().optional(), limit: z.number().optional() }).optional(),
});

const toolSchema = z.object({ id: z.string(), name: z.string(), args: z.record(z.string(), z.unknown()).catch({}) });

const event = <Name extends string, Fields extends z.ZodRawShape>(type: Name, fields: Fields) =>
  z.object({ type: z.literal(type), session: sessionSchema, ...fields });

export const payloadSchema = z.discriminatedUnion("type", [
  /** `start` is set on the first prompt that this process sends for the session. */
  event("Message", { text: z.string(), synthetic: z.boolean(), start: z.enum(["startup", "resume"]).optional() }),
  event("PreToolUse", { tool: toolSchema }),
  /** A `nested` call was made by a script, which gets the result in the model's place. */
  event("PostToolUse", { tool: toolSchema, output: z.string(), failed: z.boolean(), nested: z.boolean() }),
  event("Stop", { reply: z.string(), aborted: z.boolean(), continued: z.boolean() }),
  event("PreCompact", { trigger: z.enum(["auto", "manual"]) }),
  event("PostCompact", {}),
  event("SessionEnd", { reason: z.string() }),
]);

export type Payload = z.output<typeof payloadSchema>;

export interface Reply {
  /** For the model. */
  text?: string;
  block?: string;
  /** A tool's arguments, and its result. */
  args?: Record<string, unknown>;
  output?: string;
  /** The prompt of another turn. */
  continuation?: string;
  notices?: { message: string; level?: "info" | "warning" | "error" }[];
}
