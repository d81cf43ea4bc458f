// The protocol of hosts that run a command for each event, with JSON in and out: what such a host sends.
import { isAbsolute } from "node:path";
import { z } from "zod";
import type { HostName, Session } from "../../pipeline/events.js";

/** Hosts say "no value" by leaving a field out, by `null` and by an empty string. */
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);

export const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().min(1),
  cwd: z.string().refine(isAbsolute, "must be an absolute path"),
  /** The session's folder, for a host where the `cwd` of a tool event is the call's own. */
  session_cwd: text,
  transcript_path: text,
  permission_mode: text,
  model: text,
  agent_id: text,
  agent_type: text,
  source: text,
  reason: text,
  trigger: text,
  prompt: text,
  prompt_id: text,
  turn_id: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  tool_calls: z.unknown().optional(),
  error: text,
  last_assistant_message: text,
  stop_hook_active: z.boolean().nullish(),
  background_tasks: z.array(z.unknown()).nullish(),
  mcp_server: z.object({ name: text }).nullish(),
  context_window: z.object({ context_window_size: z.number().nullish() }).nullish(),
});

export type Payload = z.output<typeof payloadSchema>;

export function sessionOf(host: HostName, payload: Payload): Session {
  return {
    host,
    id: payload.session_id,
    subagent: payload.agent_id,
    agent: payload.agent_type,
    cwd: payload.session_cwd ?? payload.cwd,
    model: payload.model,
    permissionMode: payload.permission_mode,
    transcriptPath: payload.transcript_path,
  };
}
